import java.lang.reflect.*;
import java.net.*;
import java.nio.file.*;
import java.util.*;
import juliet.*;

/** Makes the calls in calls.txt, and prints for each its outcome and then the kept parameters. */
public class Driver {
    static class MaxRounds extends RuntimeException {}

    /** Loads a program again, so that its static fields start anew. */
    static class Afresh extends URLClassLoader {
        Afresh() throws Exception {
            super(new URL[] {Path.of("classes").toUri().toURL()});
        }

        @Override
        public Class<?> loadClass(String name) throws ClassNotFoundException {
            return name.startsWith("P") ? findClass(name) : super.loadClass(name);
        }
    }

    public static int below(int round) {
        if (round > 4) throw new MaxRounds();
        return round;
    }

    public static void main(String[] args) throws Exception {
        for (String line : Files.readAllLines(Path.of("calls.txt"))) {
            List<String> words = List.of(line.split(" "));
            try (var loader = new Afresh()) {
                var methods = Arrays.stream(loader.loadClass(words.get(0)).getMethods());
                call(methods.filter(method -> method.getName().equals("run")).findAny().get(), words);
            }
        }
    }

    static void call(Method entry, List<String> words) throws Exception {
        Object[] arguments = arguments(entry, words), before = arguments(entry, words);
        Parameter[] parameters = entry.getParameters();
        String outcome;
        try {
            outcome = json(entry.invoke(null, arguments));
            for (int i = 0; i < parameters.length; i++) {
                boolean isKept = parameters[i].isAnnotationPresent(Kept.class);
                if (isKept && !canBeKept(arguments[i], before[i], parameters[i].getAnnotation(Range.class))) {
                    outcome = "throws IllegalStateException for its kept state";
                }
            }
        } catch (InvocationTargetException failure) {
            Throwable thrown = failure.getCause();
            var frames = Arrays.stream(thrown.getStackTrace());
            int line = frames.filter(frame -> frame.getClassName().startsWith(words.get(0))).findFirst().get().getLineNumber();
            String message = String.valueOf(thrown.getMessage());
            outcome = "throws " + thrown.getClass().getSimpleName() + " at " + line;
            if (message.startsWith("constant")) outcome += ": " + message;
        }
        var kept = new StringJoiner(",", "{", "}");
        for (int i = 0; i < parameters.length; i++) {
            if (!parameters[i].isAnnotationPresent(Kept.class)) continue;
            kept.add('"' + parameters[i].getName() + "\":" + json(outcome.startsWith("throws") ? before[i] : arguments[i]));
        }
        System.out.println(outcome + " keeps " + kept);
    }

    static Object[] arguments(Method entry, List<String> words) throws Exception {
        return readAll(entry.getParameterTypes(), words.stream().skip(1).map(Long::valueOf).iterator());
    }

    static Object[] readAll(Class<?>[] types, Iterator<Long> numbers) throws Exception {
        Object[] values = new Object[types.length];
        for (int i = 0; i < values.length; i++) values[i] = read(types[i], numbers);
        return values;
    }

    static Object read(Class<?> type, Iterator<Long> numbers) throws Exception {
        if (type.isRecord()) {
            Constructor<?> constructor = type.getDeclaredConstructors()[0];
            constructor.setAccessible(true);
            return constructor.newInstance(readAll(constructor.getParameterTypes(), numbers));
        }
        long number = numbers.next();
        if (type.isArray()) {
            Object array = Array.newInstance(type.getComponentType(), (int) number);
            for (int i = 0; i < number; i++) Array.set(array, i, read(type.getComponentType(), numbers));
            return array;
        }
        if (type.isEnum()) return type.getEnumConstants()[(int) number];
        if (type == boolean.class) return number != 0;
        if (type == byte.class) return (byte) number;
        if (type == short.class) return (short) number;
        if (type == char.class) return (char) number;
        if (type == int.class) return (int) number;
        return number;
    }

    static Object component(Object record, RecordComponent component) throws Exception {
        Method accessor = component.getAccessor();
        accessor.setAccessible(true);
        return accessor.invoke(record);
    }

    static boolean canBeKept(Object value, Object old, Range range) throws Exception {
        if (value == null) return false;
        boolean can = true;
        if (value.getClass().isArray()) {
            can = Array.getLength(value) == Array.getLength(old);
            for (int i = 0; can && i < Array.getLength(old); i++) can = canBeKept(Array.get(value, i), Array.get(old, i), range);
        } else if (value instanceof Record) {
            for (RecordComponent part : value.getClass().getRecordComponents()) {
                can &= canBeKept(component(value, part), component(old, part), part.getAnnotation(Range.class));
            }
        } else if (range != null) {
            long number = Long.parseLong(json(value));
            can = range.min() <= number && number <= range.max();
        }
        return can;
    }

    static String json(Object value) throws Exception {
        if (value instanceof Character letter) return String.valueOf((int) letter);
        if (value instanceof Enum<?> constant) return '"' + constant.name() + '"';
        if (value instanceof Record) {
            var entries = new StringJoiner(",", "{", "}");
            for (RecordComponent part : value.getClass().getRecordComponents()) {
                entries.add('"' + part.getName() + "\":" + json(component(value, part)));
            }
            return entries.toString();
        }
        if (value == null || !value.getClass().isArray()) return String.valueOf(value);
        var elements = new StringJoiner(",", "[", "]");
        for (int i = 0; i < Array.getLength(value); i++) elements.add(json(Array.get(value, i)));
        return elements.toString();
    }
}
