// Promotion, narrowing, shifts, constants, overloads and the order of evaluation.
public class Integers {
    static final long BIG = 1L << 40;
    static final int WRAPPED = Integer.MAX_VALUE + 1, LATER = Integers.LAST * 2;
    static final byte LAST = 'a' + 1;

    public static long[] arithmetic(int a, int b) {
        long wide = a;
        return new long[] {a + b, a - b, a * b, -a, ~a, wide * b, wide + b, -wide, a / (b | 1), a % (b | 1), a / -1, +a};
    }

    public static long[] shifts(int a, int b) {
        long wide = (long) a * 0x1_0000_0001L;
        byte small = (byte) a;
        return new long[] {a << b, a >> b, a >>> b, wide << b, wide >> b, wide >>> b, 1 << wide, small >>> 4, a >>> 32, a << -1};
    }

    public static long[] casts(int a, int b) {
        long wide = (long) a << 20 ^ b;
        char letter = (char) a;
        return new long[] {(byte) a, (short) a, letter, (byte) letter, (short) letter, (char) (byte) b, (int) wide, (byte) wide};
    }

    public static long[] compound(int a, int b) {
        byte small = (byte) a;
        short medium = (short) b;
        char letter = (char) b;
        small += 200;
        small >>>= 1;
        medium *= a;
        letter -= a;
        letter++;
        a += BIG + b;
        b /= -1L;
        byte[] bytes = {127, -128};
        bytes[b & 1]++;
        bytes[1] -= a;
        return new long[] {small, medium, letter, a, b, bytes[0], bytes[1]};
    }

    public static long[] constants(int a, int b) {
        final int seven = 7;
        byte small = seven;
        return new long[] {
            WRAPPED, LATER, small, 0xffffffff, 0xffffffffL, -0x8000_0000_0000_0000L, 0777, '\377', -'a', (char) -1,
            Long.MIN_VALUE / -1, Character.MAX_VALUE, Short.MIN_VALUE, Long.BYTES, Byte.SIZE, (a < b & b > a) ? 1 : 0,
        };
    }

    static int kind(byte x) { return 1; }
    static int kind(char x) { return 2; }
    static int kind(int x) { return 3; }
    static int kind(long x) { return 4; }
    static int kind(double x) { return 5; }
    static int kind(int first, int... rest) { return 10 + rest.length; }
    static int kind(double... all) { return 20; }

    public static long[] overloads(int a, int b) {
        byte small = (byte) a;
        boolean less = a < b;
        return new long[] {
            kind(small), kind((short) a), kind('a'), kind(small + small), kind(a + 1L), kind(less ? 'a' : 0), kind(less ? 'a' : b),
            kind(less ? small : 300), kind(less ? small : 3), kind(-small), kind(a << 1L), kind(a, b, small), kind(a, new int[5]),
        };
    }

    public static long[] order(int a, int b) {
        int[] all = new int[4];
        int i = 0;
        all[i++] = i++ + a;
        all[i] += i = 3;
        a += a++ * --a;
        b = b-- - (b = a) + b;
        int c = a + switch (a & 1) { case 0 -> a = 5; default -> { a++; yield 2; } } + a;
        return new long[] {all[0], all[2], all[3], a, b, c};
    }

    public static long[] switches(int a, int b) {
        long sum = 0;
        for (int i = 0; i < 4; i++) {
            switch ((char) (a + i & 3)) {
                case 0: sum += 1;
                case 1: sum += 10; break;
                case '\2': continue;
                default: sum *= 3;
            }
            sum += switch (b + i & 3) {
                case 0, 1:
                    for (int j = 0; j < 3; j++) if (j == (a & 3)) yield j;
                case 2: yield BIG;
                default: yield switch (i) { case 1 -> 'x'; default -> (byte) b; };
            };
        }
        return new long[] {sum};
    }
}
