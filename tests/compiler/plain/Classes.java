import java.util.Arrays;

// Records, enums, interfaces, nested classes and patterns.
public class Classes {
    sealed interface Shape permits Square, Oblong, Unit {
        int SIDES = 4;
        long area();
        default int corners() { return SIDES; }
        static Shape of(int a, int b) { return a == b ? Unit.ONE : a < b ? new Square(a) : new Oblong(a, b); }
    }

    interface Named { default int code() { return 1; } }
    interface Renamed extends Named { default int code() { return Named.class == null ? 0 : 2; } }
    interface Coded extends Named { default int code() { return 3; } }

    record Square(int side) implements Shape, Named {
        public long area() { return (long) side * side; }
    }

    static final class Between {}

    record Oblong(int width, int height) implements Shape, Named, Coded {
        Oblong {
            if (width == Integer.MAX_VALUE) throw new IllegalArgumentException("too wide");
            height = Math.abs(height);
        }
        Oblong(int both) { this(both, both); }
        public long area() { return (long) width * height; }
    }

    enum Unit implements Shape {
        ONE;
        public long area() { return 1; }
        public int corners() { return 0; }
    }

    record Pair(Shape first, Coin second) {}

    enum Coin {
        PENNY(1), NICKEL(5), DIME(10) { @Override int worth(int count) { return -super.worth(count); } };

        static final Coin[] ALL = values();
        private final int cents;

        Coin(int cents) { this.cents = cents + ordinal(); }
        int worth(int count) { return this == PENNY ? count : cents * count; }
        Coin next() { return ALL[(ordinal() + 1) % values().length]; }
    }

    enum Step {
        UP { int from(int x) { return x + 1; } }, DOWN { final int by = 2; int from(int x) { return x - by; } };
        abstract int from(int x);
    }

    static class Base { int value = 1; public int code() { return value; } }
    static class Derived extends Base implements Coded { static class Node { int depth = 2; } }
    static class Node { int depth = 3; }

    static int square = 99;

    public static long[] interfaces(int a, int b) {
        Shape shape = Shape.of(a, b);
        Named named = a < 0 ? new Square(1) : b < 0 ? new Oblong(2) : new Derived();
        return new long[] {shape.area(), shape.corners(), named.code(), shape instanceof Named ? 1 : 0, shape == Unit.ONE ? 1 : 0};
    }

    public static long[] patterns(int a, int b) {
        Object shape = Shape.of(a, b);
        long side = shape instanceof Square square && square.side() > 0 ? square.side() : square;
        if (shape instanceof Unit square) side += square.ordinal();
        if (!(shape instanceof Oblong oblong) || oblong.height() == 1) return new long[] {side, square};
        return new long[] {side, oblong.height()};
    }

    public static long[] downcasts(int a, int b) {
        Shape shape = Shape.of(a, b);
        return new long[] {(Unit) (a == b ? shape : null) == null ? 0 : 1, ((Square) shape).side()};
    }

    public static long[] enums(int a, int b) {
        Coin coin = Coin.values()[Math.floorMod(a, 3)];
        int rank = switch (coin) { case PENNY -> 7; case NICKEL, DIME -> coin.cents; };
        switch (coin.next()) {
            case DIME: rank += 100;
            default: rank++;
        }
        Step step = a < b ? Step.UP : Step.DOWN;
        return new long[] {rank, coin.worth(b), coin.compareTo(Coin.NICKEL), coin.equals(Coin.DIME) ? 1 : 0, step.from(b)};
    }

    public static long[] nulls(int a, int b) {
        Coin[] coins = {Coin.DIME, null};
        return new long[] {coins[a & 1] == null ? 1 : 0, coins[b & 1].ordinal()};
    }

    public static long[] equality(int a, int b) {
        record Local(int x, int[] all) {}
        Pair pair = new Pair(Shape.of(a, b), Coin.DIME), other = new Pair(a < 0 ? null : new Square(3), Coin.DIME);
        boolean[] all = {
            pair.equals(other), other.equals(pair), pair.equals(null), new Base().equals(new Base()),
            new Local(a, null).equals(new Local(b, null)), Arrays.equals(new Pair[] {pair}, new Pair[] {other}),
        };
        return new long[] {Arrays.hashCode(all), new Node().depth, new Classes.Derived.Node().depth};
    }
}
