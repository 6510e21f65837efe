// The integer methods of Math that are not one instruction.
class Math<T> {
    static T floorDiv(T x, T y) {
        T quotient = x / y;
        return quotient - ((x ^ y) < 0 & x % y != 0 ? 1 : 0);
    }

    static T floorMod(T x, T y) {
        T rest = x % y;
        return (rest ^ y) < 0 & rest != 0 ? rest + y : rest;
    }

    static int floorMod(long x, int y) {
        return (int) Math.floorMod(x, (long) y);
    }

    static T ceilDiv(T x, T y) {
        T quotient = x / y;
        return quotient + ((x ^ y) >= 0 & x % y != 0 ? 1 : 0);
    }

    static T ceilMod(T x, T y) {
        T rest = x % y;
        return (rest ^ y) >= 0 & rest != 0 ? rest - y : rest;
    }

    static int ceilMod(long x, int y) {
        return (int) Math.ceilMod(x, (long) y);
    }

    static T addExact(T x, T y) {
        if (Math.addOverflows(x, y)) overflow();
        return x + y;
    }

    static T subtractExact(T x, T y) {
        if (Math.subtractOverflows(x, y)) overflow();
        return x - y;
    }

    static T multiplyExact(T x, T y) {
        if (Math.multiplyOverflows(x, y)) overflow();
        return x * y;
    }

    static T incrementExact(T x) {
        if (x == T.MAX_VALUE) overflow();
        return x + 1;
    }

    static T decrementExact(T x) {
        if (x == T.MIN_VALUE) overflow();
        return x - 1;
    }

    static T negateExact(T x) {
        if (x == T.MIN_VALUE) overflow();
        return -x;
    }

    static T absExact(T x) {
        if (x == T.MIN_VALUE) {
            throw new ArithmeticException(T.SIZE > Integer.SIZE
                    ? "Overflow to represent absolute value of Long.MIN_VALUE"
                    : "Overflow to represent absolute value of Integer.MIN_VALUE");
        }
        return Math.abs(x);
    }

    static int toIntExact(long x) {
        if (x < Integer.MIN_VALUE | x > Integer.MAX_VALUE) throw new ArithmeticException("integer overflow");
        return (int) x;
    }

    static long multiplyFull(int x, int y) {
        return (long) x * y;
    }

    static T clamp(T x, T min, T max) {
        if (min > max) throw new IllegalArgumentException();
        return Math.min(max, Math.max(x, min));
    }

    static int clamp(long x, int min, int max) {
        return (int) Math.clamp(x, (long) min, (long) max);
    }

    private static void overflow() {
        throw new ArithmeticException(T.SIZE > Integer.SIZE ? "long overflow" : "integer overflow");
    }
}
