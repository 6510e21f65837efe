import static java.lang.Long.*;
import static java.lang.Math.floorMod;

import java.util.Arrays;
import java.util.Objects;

// Each built-in method, on the edges of its type.
public class Library {
    static long wide(int a, int b) { return (long) a << 32 | b & 0xffffffffL; }
    static int[] mixed(int a, int b) { return new int[] {a, 3, b, -a, 3, a ^ b, 0}; }

    static long[] widened(int[]... arrays) {
        long[] all = new long[40];
        int length = 0;
        for (int[] array : arrays) for (int element : array) all[length++] = element;
        return Arrays.copyOf(all, length);
    }

    public static long[] pickedAmongLengths(int a, int b) {
        int[] two = {b, a}, five = {3, a, -1, b, 0}, picked = a < b ? two : five;
        Arrays.sort(picked);
        long found = Arrays.binarySearch(picked, b), hash = Arrays.hashCode(picked);
        System.arraycopy(five, 1, picked, 0, 2);
        Arrays.fill(picked, 1, picked.length, 9);
        return new long[] {found, hash, Arrays.hashCode(two), Arrays.hashCode(five), Arrays.equals(picked, two) ? 1 : 0};
    }

    public static long[] ofInteger(int a, int b) {
        return new long[] {
            Integer.bitCount(a), Integer.reverse(a), Integer.reverseBytes(a), Integer.rotateLeft(a, b), Integer.rotateRight(a, b),
            Integer.highestOneBit(a), Integer.lowestOneBit(a), Integer.numberOfLeadingZeros(a), Integer.numberOfTrailingZeros(a),
            Integer.signum(a), Integer.compare(a, b), Integer.compareUnsigned(a, b), Integer.toUnsignedLong(a), Integer.sum(a, b),
            Integer.min(a, b), Integer.max(a, b), Integer.hashCode(a), Integer.divideUnsigned(a, b | 2), Integer.remainderUnsigned(a, b | 2),
        };
    }

    public static long[] ofLong(int a, int b) {
        long x = wide(a, b), y = wide(b, a) >> (a & 32) | 2;
        return new long[] {
            bitCount(x), bitCount(a), reverse(x), reverseBytes(x), rotateLeft(x, b), rotateRight(a, b), highestOneBit(x), lowestOneBit(x),
            numberOfLeadingZeros(x), numberOfTrailingZeros(a), signum(x), compare(x, y), compareUnsigned(x, y), Long.hashCode(x),
            divideUnsigned(x, y), remainderUnsigned(x, y), MAX_VALUE,
        };
    }

    public static long[] ofNarrowTypes(int a, int b) {
        return new long[] {
            Byte.toUnsignedInt((byte) a), Short.toUnsignedLong((short) a), Byte.compare((byte) a, (byte) b),
            Short.compareUnsigned((short) a, (short) b), Character.compare((char) a, (char) b), Short.reverseBytes((short) a),
            Character.reverseBytes((char) a), Boolean.compare(a > 0, b > 0), Boolean.hashCode(a > b),
        };
    }

    public static long[] ofMath(int a, int b) {
        long x = wide(a, b);
        return new long[] {
            Math.abs(a), Math.abs(x), Math.min(a, x), Math.max((byte) a, (char) b), Math.floorDiv(a, b | 1), floorMod(a, b | 1),
            Math.floorDiv(x, -7), floorMod(x, -7), Math.multiplyHigh(x, a), Math.multiplyHigh(a, b), Math.multiplyFull(a, b),
        };
    }

    public static long[] added(int a, int b) { return new long[] {Math.addExact(a, b), Math.incrementExact(a)}; }
    public static long[] subtracted(int a, int b) { return new long[] {Math.subtractExact(b, a), Math.decrementExact(a)}; }
    public static long[] multiplied(int a, int b) { return new long[] {Math.multiplyExact(a, b), Math.negateExact(a)}; }
    public static long[] multipliedWide(int a, int b) { return new long[] {Math.multiplyExact(wide(a, b), 9)}; }
    public static long[] narrowed(int a, int b) { return new long[] {Math.toIntExact(-2L * b), Math.absExact(a)}; }

    public static long[] sorted(int a, int b) {
        int[] all = mixed(a, b), part = all.clone();
        Arrays.sort(all);
        Arrays.sort(part, a & 3, 4 + (b & 3));
        char[] letters = {(char) a, 'm', (char) b};
        Arrays.sort(letters);
        return widened(all, part, new int[] {letters[0], letters[2], Arrays.binarySearch(all, 3), Arrays.binarySearch(all, 1, 5, b + 1)});
    }

    public static long[] copied(int a, int b) {
        int[] all = mixed(a, b), filled = new int[5];
        System.arraycopy(all, a & 3, all, b & 3, 3 + (a >> 1 & 3));
        Arrays.fill(filled, a);
        Arrays.fill(filled, 1, 2 + (b & 3), b);
        return widened(all, filled, Arrays.copyOfRange(all, 5, 9), java.util.Arrays.copyOf(all, 2));
    }

    public static long[] compared(int a, int b) {
        int[] x = mixed(a, b), y = mixed(a, 10);
        int[][] rows = {x, null};
        int[] row = Objects.requireNonNull(rows.clone()[a >>> 31], "no row");
        return new long[] {
            Arrays.equals(x, y) ? 1 : 0, Arrays.mismatch(x, y), Arrays.compare(x, y), Arrays.compareUnsigned(x, y), Arrays.hashCode(x),
            Arrays.equals(x, 0, 2, y, 0, 2) ? 1 : 0, Arrays.hashCode(new boolean[] {a < b}), row[Objects.checkIndex(b & 7, 7)],
        };
    }
}
