// The methods of Arrays, and System.arraycopy.
class Arrays<T> {
    static void fill(T[] a, T value) {
        for (int i = 0; i < a.length; i++) a[i] = value;
    }

    static void fill(T[] a, int from, int to, T value) {
        checkRange(a, from, to);
        for (int i = 0; i < a.length && i < to; i++) {
            if (i >= from) a[i] = value;
        }
    }

    static T[] clone(T[] a) {
        T[] copy = new T[a.length];
        for (int i = 0; i < copy.length; i++) copy[i] = a[i];
        return copy;
    }

    static T[] copyOf(T[] a, int length) {
        T[] copy = new T[length];
        int common = Math.min(a.length, length);
        for (int i = 0; i < length && i < common; i++) copy[i] = a[i];
        return copy;
    }

    static T[] copyOfRange(T[] a, int from, int to) {
        int length = to - from;
        if (length < 0) throw new IllegalArgumentException();
        if (from > a.length | from < 0) throw new ArrayIndexOutOfBoundsException();
        T[] copy = new T[length];
        for (int i = 0; i < length && i < a.length - from; i++) copy[i] = a[from + i];
        return copy;
    }

    static void arraycopy(T[] source, int from, T[] target, int to, int length) {
        if (length > source.length - from | length > target.length - to | (from | to | length) < 0) {
            throw new ArrayIndexOutOfBoundsException();
        }
        int most = Math.min(Arrays.capacity(source), Arrays.capacity(target));
        if (source == target && from < to) {
            for (int i = 0; i < most && i < length; i++) target[to + length - 1 - i] = source[from + length - 1 - i];
        } else {
            for (int i = 0; i < most && i < length; i++) target[to + i] = source[from + i];
        }
    }

    static boolean equals(T[] a, T[] b) {
        if (a == null | b == null) return a == b;
        if (a.length != b.length) return false;
        boolean same = true;
        for (int i = 0; i < a.length; i++) same &= Objects.equals(a[i], b[i]);
        return same;
    }

    static boolean equals(T[] a, int aFrom, int aTo, T[] b, int bFrom, int bTo) {
        return mismatch(a, aFrom, aTo, b, bFrom, bTo) < 0;
    }

    static int mismatch(T[] a, T[] b) {
        return mismatch(a, 0, a.length, b, 0, b.length);
    }

    static int mismatch(T[] a, int aFrom, int aTo, T[] b, int bFrom, int bTo) {
        checkRange(a, aFrom, aTo);
        checkRange(b, bFrom, bTo);
        int common = Math.min(aTo - aFrom, bTo - bFrom);
        for (int i = 0; i < a.length && i < common; i++) {
            if (!Objects.equals(a[aFrom + i], b[bFrom + i])) return i;
        }
        return aTo - aFrom == bTo - bFrom ? -1 : common;
    }

    static int compare(T[] a, T[] b) {
        if (a == null | b == null) return a == b ? 0 : a == null ? -1 : 1;
        return compare(a, 0, a.length, b, 0, b.length);
    }

    static int compare(T[] a, int aFrom, int aTo, T[] b, int bFrom, int bTo) {
        checkRange(a, aFrom, aTo);
        checkRange(b, bFrom, bTo);
        int common = Math.min(aTo - aFrom, bTo - bFrom);
        for (int i = 0; i < a.length && i < common; i++) {
            T x = a[aFrom + i], y = b[bFrom + i];
            if (x != y) return T.compare(x, y);
        }
        return (aTo - aFrom) - (bTo - bFrom);
    }

    static int compareUnsigned(T[] a, T[] b) {
        if (a == null | b == null) return a == b ? 0 : a == null ? -1 : 1;
        for (int i = 0; i < a.length && i < b.length; i++) {
            if (a[i] != b[i]) return T.compareUnsigned(a[i], b[i]);
        }
        return a.length - b.length;
    }

    static int hashCode(T[] a) {
        if (a == null) return 0;
        int hash = 1;
        for (T element : a) hash = 31 * hash + T.hashCode(element);
        return hash;
    }

    static int binarySearch(T[] a, T key) {
        return binarySearch(a, 0, a.length, key);
    }

    // It probes where Java does, so it finds the same one of equal elements.
    static int binarySearch(T[] a, int from, int to, T key) {
        checkRange(a, from, to);
        int low = from, high = to - 1, rounds = Integer.SIZE - Integer.numberOfLeadingZeros(Arrays.capacity(a));
        for (int round = 0; round < rounds && low <= high; round++) {
            int middle = low + high >>> 1;
            T found = a[middle];
            if (found == key) return middle;
            if (found < key) low = middle + 1;
            else high = middle - 1;
        }
        return ~low;
    }

    static void sort(T[] a) {
        sort(a, 0, a.length);
    }

    // Batcher's merge exchange (Knuth, algorithm 5.2.2 M). Comparisons that reach outside the range are left out,
    // as they would move nothing if all before it were least and all after it greatest.
    static void sort(T[] a, int from, int to) {
        checkRange(a, from, to);
        if (Arrays.capacity(a) < 2) return;
        int levels = Integer.SIZE - Integer.numberOfLeadingZeros(Arrays.capacity(a) - 1);
        for (int level = levels - 1; level >= 0; level--) {
            int p = 1 << level;
            exchange(a, from, to, p, 0, p);
            for (int above = levels - 1; above > level; above--) exchange(a, from, to, p, p, (1 << above) - p);
        }
    }

    private static void exchange(T[] a, int from, int to, int bit, int wanted, int distance) {
        for (int i = 0, end = Arrays.capacity(a) - distance; i < end; i++) {
            if ((i & bit) == wanted && i >= from & i + distance < to) {
                T x = a[i], y = a[i + distance];
                a[i] = (T) Math.min(x, y);
                a[i + distance] = (T) Math.max(x, y);
            }
        }
    }

    // An enum's `values()`.
    private static int[] constants(int count) {
        int[] all = new int[count];
        for (int i = 0; i < count; i++) all[i] = i + 1;
        return all;
    }

    // What printing `Arrays.toString(a)` shows.
    private static void show(T[] a) {
        if (a == null) return;
        for (T element : a) System.out.print(element);
    }

    private static void checkRange(T[] a, int from, int to) {
        int length = a.length;
        if (from > to) throw new IllegalArgumentException();
        if (from < 0 | to > length) throw new ArrayIndexOutOfBoundsException();
    }
}
