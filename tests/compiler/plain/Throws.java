import java.util.Arrays;

// The first exception is reported with its line, and with its message if that is constant.
public class Throws {
    static final int MOST = 9;
    private static final String TOO_MANY = "at most " + MOST + ',' + true;

    static class Overdrawn extends IllegalStateException {
        final long missing;
        Overdrawn(long missing) { this("overdrawn", missing); }
        Overdrawn(String why, long missing) { super("account: " + why); this.missing = missing; }
    }

    static class Frozen extends Overdrawn { Frozen() { super("frozen", 0); } }

    public static long[] constant(int a, int b) throws java.io.IOException {
        if (a < 0) throw new java.io.IOException("a \"b\"\té: # c");
        if (b > MOST) throw new IllegalArgumentException(TOO_MANY + "!");
        if (a > b) throw new UnsupportedOperationException();
        assert a < 0 : "left out";
        return new long[] {a};
    }

    public static long[] dropped(int a, int b) {
        int[] all = {1, 2, 3, 4};
        if (a < 0) throw new Error("dropped " + a / 2.0 + String.format("%d", b) + Arrays.toString(all) + new StringBuilder());
        throw new IllegalStateException("dropped " + all[a]);
    }

    public static long[] own(int a, int b) {
        return new long[] {switch (Integer.compare(a, b)) {
            case -1 -> throw new Overdrawn((long) b - a);
            case 0 -> throw new Frozen();
            default -> a;
        }};
    }

    public static long[] implicit(int a, int b) {
        System.out.printf("");
        int[][] rows = {{1, 2}, null, {}};
        rows[a & 3][1] = 10 / (b + 1);
        return new long[] {new int[0][MOST - 10].length};
    }
}
