//! Vectors of four doubles, with the instruction set chosen at run time.

pub(crate) type Four = [f64; 4];

/// Adding and then subtracting this rounds any double under 2^51 to an integer.
pub(crate) const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;

/// An instruction set. Every method must inline into the function that [`dispatch`] compiles for it.
pub(crate) trait Simd: Copy {
    type Vector: Copy;

    fn load(self, four: Four) -> Self::Vector;
    fn store(self, vector: Self::Vector) -> Four;
    fn add(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn sub(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn mul(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// `c + a * b`.
    fn add_product(self, c: Self::Vector, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// `c - a * b`.
    fn sub_product(self, c: Self::Vector, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn round(self, a: Self::Vector) -> Self::Vector;
    fn transpose(self, rows: [Self::Vector; 4]) -> [Self::Vector; 4];
    /// Asks for a cache line that will be read soon.
    fn prefetch<T>(self, _line: &T) {}

    #[inline(always)]
    fn splat(self, value: f64) -> Self::Vector {
        self.load([value; 4])
    }

    /// `a` modulo 1, from -1/2 to 1/2.
    #[inline(always)]
    fn fraction(self, a: Self::Vector) -> Self::Vector {
        self.sub(a, self.round(a))
    }
}

/// Work that is written once for every instruction set. `run` must be `#[inline(always)]`.
pub(crate) trait Vectorised {
    fn run<S: Simd>(self, simd: S);
}

pub(crate) fn dispatch(work: impl Vectorised) {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = pulp::x86::V3::try_new() {
        return avx2.vectorize(
            #[inline(always)]
            || work.run(avx2),
        );
    }
    work.run(Portable);
}

/// Compiles plain loops for the widest vectors at hand. `loops` must be `#[inline(always)]`.
#[inline(always)]
pub(crate) fn widened<T>(loops: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(loops)
}

/// Plain arrays, which the compiler vectorises for the target's baseline.
#[derive(Clone, Copy)]
pub(crate) struct Portable;

impl Simd for Portable {
    type Vector = Four;

    #[inline(always)]
    fn load(self, four: Four) -> Four {
        four
    }

    #[inline(always)]
    fn store(self, vector: Four) -> Four {
        vector
    }

    #[inline(always)]
    fn add(self, a: Four, b: Four) -> Four {
        [a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]]
    }

    #[inline(always)]
    fn sub(self, a: Four, b: Four) -> Four {
        [a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3]]
    }

    #[inline(always)]
    fn mul(self, a: Four, b: Four) -> Four {
        [a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3]]
    }

    #[inline(always)]
    fn add_product(self, c: Four, a: Four, b: Four) -> Four {
        self.add(c, self.mul(a, b))
    }

    #[inline(always)]
    fn sub_product(self, c: Four, a: Four, b: Four) -> Four {
        self.sub(c, self.mul(a, b))
    }

    #[inline(always)]
    fn round(self, a: Four) -> Four {
        self.sub(self.add(a, [ROUNDER; 4]), [ROUNDER; 4])
    }

    #[inline(always)]
    fn transpose(self, [a, b, c, d]: [Four; 4]) -> [Four; 4] {
        [
            [a[0], b[0], c[0], d[0]],
            [a[1], b[1], c[1], d[1]],
            [a[2], b[2], c[2], d[2]],
            [a[3], b[3], c[3], d[3]],
        ]
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use super::{Four, Simd};
    use std::arch::x86_64::{__m256d, _MM_FROUND_NO_EXC, _MM_FROUND_TO_NEAREST_INT, _MM_HINT_T1};

    impl Simd for pulp::x86::V3 {
        type Vector = __m256d;

        #[inline(always)]
        fn load(self, four: Four) -> __m256d {
            bytemuck::cast(four)
        }

        #[inline(always)]
        fn store(self, vector: __m256d) -> Four {
            bytemuck::cast(vector)
        }

        #[inline(always)]
        fn splat(self, value: f64) -> __m256d {
            self.avx._mm256_set1_pd(value)
        }

        #[inline(always)]
        fn add(self, a: __m256d, b: __m256d) -> __m256d {
            self.avx._mm256_add_pd(a, b)
        }

        #[inline(always)]
        fn sub(self, a: __m256d, b: __m256d) -> __m256d {
            self.avx._mm256_sub_pd(a, b)
        }

        #[inline(always)]
        fn mul(self, a: __m256d, b: __m256d) -> __m256d {
            self.avx._mm256_mul_pd(a, b)
        }

        #[inline(always)]
        fn add_product(self, c: __m256d, a: __m256d, b: __m256d) -> __m256d {
            self.fma._mm256_fmadd_pd(a, b, c)
        }

        #[inline(always)]
        fn sub_product(self, c: __m256d, a: __m256d, b: __m256d) -> __m256d {
            self.fma._mm256_fnmadd_pd(a, b, c)
        }

        #[inline(always)]
        fn round(self, a: __m256d) -> __m256d {
            self.avx._mm256_round_pd::<{ _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC }>(a)
        }

        #[inline(always)]
        fn transpose(self, [a, b, c, d]: [__m256d; 4]) -> [__m256d; 4] {
            let avx = self.avx;
            let (low_ac, low_bd) =
                (avx._mm256_permute2f128_pd::<0x20>(a, c), avx._mm256_permute2f128_pd::<0x20>(b, d));
            let (high_ac, high_bd) =
                (avx._mm256_permute2f128_pd::<0x31>(a, c), avx._mm256_permute2f128_pd::<0x31>(b, d));
            [
                avx._mm256_unpacklo_pd(low_ac, low_bd),
                avx._mm256_unpackhi_pd(low_ac, low_bd),
                avx._mm256_unpacklo_pd(high_ac, high_bd),
                avx._mm256_unpackhi_pd(high_ac, high_bd),
            ]
        }

        #[inline(always)]
        fn prefetch<T>(self, line: &T) {
            self.sse._mm_prefetch::<_MM_HINT_T1>(std::ptr::from_ref(line).cast());
        }
    }
}
