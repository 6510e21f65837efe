// What every object can do, and the methods of Objects.
interface Object {
    default boolean equals(Object other) {
        return this == other;
    }
}

class Objects<T> {
    static T requireNonNull(T object) {
        if (object == null) throw new NullPointerException();
        return object;
    }

    static boolean isNull(T object) {
        return object == null;
    }

    static boolean nonNull(T object) {
        return object != null;
    }

    static T checkIndex(T index, T length) {
        if (index < 0 | index >= length) throw new IndexOutOfBoundsException();
        return index;
    }
}
