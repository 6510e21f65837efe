import static shop.tax.Rates.STANDARD;

import java.util.*;
import java.util.function.*;
import shop.Basket;

// What no entry reaches may be any Java, here and in other files.
@SuppressWarnings({"unchecked", "serial"})
public final class Unreached<T extends Comparable<? super T>> extends Thread implements Runnable, Comparable<T> {
    @interface Note { String[] value() default {"}"}; }

    private static final Map<String, List<int[]>> CACHE = new HashMap<String, List<int[]>>(), SPARE = null;
    static final double HALF = 1 / 2e-0f;
    static final IntBinaryOperator ADD = (int x, int y) -> { return x + y; };
    static final int[] SQUARES = new int[8], ALIAS = SQUARES;
    static volatile int calls = 5;

    static { CACHE.put("""
        "}" \""" """, null); }
    static { fill(); }

    private Unreached() { throw new AssertionError("no " + getClass().getName()); }

    static void fill() { for (int i = 0; i < 8; i++) ALIAS[i] = i * i; }

    @Override public int compareTo(T other) { return other.hashCode(); }

    @Note("(")
    static synchronized <U> U[] any(U... all) throws Exception {
        class Local { char brace = '{'; }
        try (var in = new Scanner(System.in)) {
            new Object() { void run() {} }.run();
        } catch (IllegalStateException | Error e) {
            Arrays.stream(all).map(Object::toString).forEach(System.out::println);
        } finally {
            Unreached.<String>any(int[].class.getName());
        }
        return all;
    }

    interface Priced { int price(); }
    static class Whole implements Priced {
        String label;
        public int price() { return 3; }
        @Override public String toString() { return label + 0.5; }
    }
    static class NeverMade implements Priced { public int price() { return (int) Math.sqrt(HALF); } }

    enum Size { SMALL("s"), LARGE("l".repeat(2)); Size(String label) {} }

    public static long[] statics(int a, int b) {
        Priced priced = new Whole();
        return new long[] {SQUARES[a & 7], calls++, priced.price(), Size.values()[b & 1].ordinal()};
    }

    public static long[] files(int a, int b) {
        return new long[] {new Basket(a).total(), shop.tax.Rates.add(b, STANDARD), Basket.share(a, b + 1)};
    }
}
