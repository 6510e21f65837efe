// The static methods of Integer, Long, Short, Byte and Character that are not one instruction.
class Integral<T> {
    static T min(T x, T y) {
        return (T) Math.min(x, y);
    }

    static T max(T x, T y) {
        return (T) Math.max(x, y);
    }

    static T sum(T x, T y) {
        return (T) (x + y);
    }

    static int signum(T x) {
        return (int) (x >> T.SIZE - 1) | (x != 0 ? 1 : 0);
    }

    // The narrow types give the difference.
    static int compare(T x, T y) {
        if (T.SIZE < Integer.SIZE) return (int) (x - y);
        return (x < y ? -1 : 0) | (x != y ? 1 : 0);
    }

    static int compareUnsigned(T x, T y) {
        return compare((T) (x ^ T.MIN_VALUE), (T) (y ^ T.MIN_VALUE));
    }

    static int hashCode(T x) {
        return (int) (T.SIZE > Integer.SIZE ? x ^ x >>> Integer.SIZE : x);
    }

    static int toUnsignedInt(T x) {
        return (int) x & (1 << T.SIZE) - 1;
    }

    static long toUnsignedLong(T x) {
        return x & -1L >>> 64 - T.SIZE;
    }

    static int numberOfLeadingZeros(T x) {
        return T.bitCount(~smear(x));
    }

    static int numberOfTrailingZeros(T x) {
        return T.bitCount(~x & x - 1);
    }

    static T highestOneBit(T x) {
        T ones = smear(x);
        return ones ^ ones >>> 1;
    }

    static T reverseBytes(T x) {
        return (T) (Integer.reverseBytes(x) >> Integer.SIZE - T.SIZE);
    }

    static T lowestOneBit(T x) {
        return x & -x;
    }

    // Hacker's Delight, 9-3: twice the quotient of half the dividend is right, or one short.
    static T divideUnsigned(T x, T y) {
        T quotient = y < 0 ? 0 : (x >>> 1) / y << 1;
        return quotient | (isBelow(x - quotient * y, y) ? 0 : 1);
    }

    static T remainderUnsigned(T x, T y) {
        T rest = y < 0 ? x : (x >>> 1) % y << 1 | x & 1;
        return isBelow(rest, y) ? rest : rest - y;
    }

    private static boolean isBelow(T x, T y) {
        return (x ^ T.MIN_VALUE) < (y ^ T.MIN_VALUE);
    }

    // Sets every bit below the highest one.
    private static T smear(T x) {
        for (int step = 1; step < T.SIZE; step += step) x |= x >>> step;
        return x;
    }
}

class Boolean {
    static int compare(boolean x, boolean y) {
        return (x ? 1 : 0) - (y ? 1 : 0);
    }

    static int hashCode(boolean x) {
        return x ? 1231 : 1237;
    }
}
