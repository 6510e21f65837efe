// The stages of a lift. Each mirrors its namesake in juliet-kernel, which explains the arithmetic.

#define MASK_WORDS (RANK * DEGREE)
#define BIT_WORDS (MASK_WORDS + 1)
#define SLOTS (SELECTOR_LEVELS + 1)
#define SELECTOR_ROWS (COMPONENTS * SELECTOR_LEVELS)
#define KEY_MATRIX(index) (key + (index) * KEY_ROWS * GLWE_POINTS)

// One group for each row of the key: copies it from the CPU's order to the one that `multiply` reads.
KERNEL arrange_key(INPUT(double) host, OUTPUT(Complex) key) {
    INPUT(double) matrix = host + GROUP / KEY_ROWS * KEY_ROWS * GLWE_POINTS * 2;
    EACH(m) {
        uint from = host_place(KEY_ROWS, GROUP % KEY_ROWS, m);
        key[GROUP * GLWE_POINTS + place(m)] = COMPLEX(matrix[from], matrix[from + 8]);
    }
}

#define EXPONENT_SHIFT 5
#define EXPONENT_STEP (SLOTS << EXPONENT_SHIFT)
#define BODY_THREAD (SMALL_DIMENSION / 4)

// One group for each bit. A thread sums four 16-bit words of every row; only the low half of a sum matters.
KERNEL switch_key(INPUT(uint2) key, INPUT(uint) bits, OUTPUT(uint) exponents) {
    DECLARE_SHARED int drifts[BODY_THREAD];
    INPUT(uint) bit = bits + GROUP * BIT_WORDS;
    OUTPUT(uint) switched = exponents + GROUP * (SMALL_DIMENSION + 1);
    uint sums[4] = {0, 0, 0, 0};
    if (THREAD <= BODY_THREAD) {
        _Pragma("unroll 2") for (uint index = 0; index < MASK_WORDS; index++) {
            int value = (int)(bit[index] + (1u << (31 - SWITCH_LEVELS))) >> (32 - SWITCH_LEVELS);
            uint ones = (uint)(3 * value & ~value) >> 1, minus_ones = (uint)(~(3 * value) & value) >> 1;
            // No two adjacent digits are both set. One load for each pair, with no branch, keeps many in flight.
            UNROLLED for (uint pair = 0; pair < SWITCH_LEVELS; pair += 2) {
                uint level = pair + ((ones | minus_ones) >> (pair + 1) & 1);
                uint factor = (minus_ones >> level & 1) - (ones >> level & 1);
                uint2 words = key[(index * SWITCH_LEVELS + level) * (SWITCH_ROW_WORDS / 4) + THREAD];
                sums[0] += factor * words.x;
                sums[1] += factor * (words.x >> 16);
                sums[2] += factor * words.y;
                sums[3] += factor * (words.y >> 16);
            }
        }
    }
    if (THREAD < BODY_THREAD) {
        int drift = 0;
        UNROLLED for (uint i = 0; i < 4; i++) {
            uint nearest = (sums[i] + EXPONENT_STEP / 2) / EXPONENT_STEP * EXPONENT_STEP;
            drift += (int)(nearest - sums[i]);
            switched[4 * THREAD + i] = (nearest & 0xffff) >> EXPONENT_SHIFT;
        }
        drifts[THREAD] = drift;
    }
    BARRIER();
    if (THREAD == BODY_THREAD) {
        int drift = 0;
        for (uint i = 0; i < BODY_THREAD; i++) drift += drifts[i];
        uint body = sums[0] + ((bit[MASK_WORDS] + (1u << 15)) >> 16) + (uint)(drift / 2) + (1u << 14);
        switched[SMALL_DIMENSION] = (body & 0xffff) / EXPONENT_STEP * EXPONENT_STEP >> EXPONENT_SHIFT;
    }
}

FUNCTION double half_weight(uint slot) {
    return slot == SELECTOR_LEVELS ? 0.25 : 0.5 / (double)(1u << SELECTOR_BASE_LOG * (slot + 1));
}

// One group for each bit. The accumulator never leaves the multiprocessor.
KERNEL rotate_table(INPUT(Complex) twiddles, INPUT(Complex) key, INPUT(uint) exponents, OUTPUT(Complex) rotated) {
    DECLARE_SHARED Complex board[CELLS];
    INPUT(uint) switched = exponents + GROUP * (SMALL_DIMENSION + 1);
    Complex sum[8];
    EACH(m) {
        uint exponent = m * COLUMNS + COLUMN + switched[SMALL_DIMENSION];
        double entry = COMPONENT == RANK ? -half_weight(exponent % SLOTS) : 0.0;
        sum[m] = wrapped(COMPLEX(entry, entry), exponent);
    }
    for (uint step = 0; step < SMALL_DIMENSION; step++) {
        Complex change[8];
        uint exponent = switched[step];
        post(board, sum, 0);
        EACH(m) change[m] = minus(posted(board, m * COLUMNS + COLUMN - exponent), sum[m]);
        BARRIER();
        multiply(board, twiddles, KEY_MATRIX(step), change, COMPONENTS, ROTATION_LEVELS, ROTATION_BASE_LOG);
        EACH(m) sum[m] = plus(sum[m], change[m]);
    }
    EACH(m) rotated[GROUP * GLWE_POINTS + place(m)] = sum[m];
}

// This thread's m-th number of a rotated table whose slot has been moved to the front, and made 0 or its weight.
FUNCTION Complex slot_in_front(INPUT(Complex) glwe, uint slot, uint m) {
    uint number = m * COLUMNS + COLUMN;
    Complex value = wrapped(glwe[COMPONENT * POINTS + (number + slot) % POINTS], number + slot);
    return COMPLEX(value.x + (COMPONENT == RANK && number == 0 ? half_weight(slot) : 0.0), value.y);
}

// One group for each level of each selector.
KERNEL keep_constants(INPUT(Complex) twiddles, INPUT(Complex) key, INPUT(Complex) rotated, OUTPUT(Complex) traced) {
    DECLARE_SHARED Complex board[CELLS];
    Complex value[8];
    EACH(m) value[m] = slot_in_front(rotated + GROUP / SELECTOR_LEVELS * GLWE_POINTS, GROUP % SELECTOR_LEVELS, m);
    for (uint step = 0; step < TRACE_STEPS; step++) {
        // An odd number is its own inverse modulo 8, and each of Newton's steps doubles the bits that are right.
        uint power = (2u << step) + 1, inverse = power * (2 - power * power);
        inverse *= 2 - power * inverse;
        Complex image[8];
        EACH(m) value[m] = scaled(fraction(value[m]), 0.5);
        post(board, value, 0);
        EACH(m) {
            Complex source = posted(board, (m * COLUMNS + COLUMN) * inverse);
            image[m] = COMPLEX(source.x, inverse % 4 == 1 ? source.y : -source.y);
            value[m] = plus(value[m], scaled(image[m], COMPONENT == RANK ? 1.0 : 0.0));
        }
        BARRIER();
        multiply(board, twiddles, KEY_MATRIX(SMALL_DIMENSION + step), image, RANK, TRACE_LEVELS, TRACE_BASE_LOG);
        EACH(m) value[m] = plus(value[m], image[m]);
    }
    EACH(m) traced[GROUP * GLWE_POINTS + place(m)] = value[m];
}

// One group for each row of each selector, which it leaves in the CPU's order. The body's rows need no product,
// but making one and dropping it keeps every barrier out of a branch.
KERNEL build_rows(INPUT(Complex) twiddles, INPUT(Complex) key, INPUT(Complex) traced, OUTPUT(double) selectors) {
    DECLARE_SHARED Complex board[CELLS];
    uint lift = GROUP / SELECTOR_ROWS, row = GROUP % SELECTOR_ROWS, mask = row / SELECTOR_LEVELS;
    INPUT(Complex) glwe = traced + (lift * SELECTOR_LEVELS + row % SELECTOR_LEVELS) * GLWE_POINTS;
    Complex value[8];
    EACH(m) value[m] = glwe[place(m)];
    multiply(board, twiddles, KEY_MATRIX(SMALL_DIMENSION + TRACE_STEPS + mask % RANK), value, RANK,
             SCHEME_SWITCH_LEVELS, SCHEME_SWITCH_BASE_LOG);
    EACH(m) {
        Complex body = scaled(glwe[RANK * POINTS + m * COLUMNS + COLUMN], COMPONENT == mask ? 1.0 : 0.0);
        value[m] = scaled(fraction(mask == RANK ? glwe[place(m)] : plus(value[m], body)), 1.0 / POINTS);
    }
    forward(board, twiddles, value);
    OUTPUT(double) matrix = selectors + lift * SELECTOR_ROWS * GLWE_POINTS * 2;
    EACH(m) {
        matrix[host_place(SELECTOR_ROWS, row, m)] = value[m].x;
        matrix[host_place(SELECTOR_ROWS, row, m) + 8] = value[m].y;
    }
}

// One group for each bit: the last slot of its rotated table, out of 2^32.
KERNEL extract_bit(INPUT(Complex) rotated, OUTPUT(uint) bits) {
    OUTPUT(uint) bit = bits + GROUP * BIT_WORDS;
    EACH(m) {
        Complex value = fraction(slot_in_front(rotated + GROUP * GLWE_POINTS, SELECTOR_LEVELS, m));
        Complex words = rounded(scaled(value, 4294967296.0));
        uint index = COMPONENT * DEGREE + m * COLUMNS + COLUMN;
        if (index < BIT_WORDS) bit[index] = (uint)(i64)words.x;
        if (COMPONENT < RANK) bit[index + POINTS] = (uint)(i64)words.y;
    }
}
