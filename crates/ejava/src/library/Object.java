// What every object can do, and the methods of Objects.
interface Object {
    default boolean equals(Object other) {
        return this == other;
    }
}

class Objects<T> {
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
