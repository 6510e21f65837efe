//! The Java that programs are made of.
//!
//! In a template, `#{int}` is any expression of that type and `#{=int}` any variable, field or element of it. `T` is a
//! type that the template is written for, `N` any type of number, and `I` one no wider than `int`. The holes `index`, `rounds`
//! and `divisor` are numbers that suit those uses, and `#{!T[]}` is an array whose length is public.

/// Every program has these, beside its own `Pair` and the classes of `Shape`.
pub const CLASSES: &str = "\
enum Colour { RED, GREEN, BLUE }
record Bag(int[] items, Pair pair) {}
interface Shape { int area(int x); default int sides() { return 4; } }
static class Node {
int value;
long wide;
Node next = this;
int[] cells = {1, 2, 3};
Node(int value) { this.value = value; }
Node(int value, Node next, int[] cells) { this(value); this.next = next; this.cells = cells; }
int bump(int by) { return value += by; }
}
static long trace;
static int key;";

/// The type that a template is for, about its work, and the template.
pub type Form = (&'static str, i64, &'static str);

pub const EXPRESSIONS: &[Form] = &[
    ("T", 2, "(#{boolean} ? #{T} : #{T})"),
    ("T", 2, "(#{boolean} ? #{T} : #{T})"),
    ("T", 1, "(#{=T} = #{T})"),
    ("N", 1, "((N) #{N})"),
    ("N", 2, "((N) (#{boolean} ? #{N} : #{N}))"),
    ("N", 2, "(#{=T} #{+}= #{N})"),
    ("N", 2, "(#{=T}#{++})"),
    ("N", 2, "(#{++}#{=T})"),
    ("int", 1, "(#{I} #{+} #{I})"),
    ("int", 1, "(#{I} #{+} #{I})"),
    ("int", 1, "(#{I} #{+} #{I})"),
    ("int", 2, "(#{I} #{<<} #{N})"),
    ("int", 1, "(#{I} #{<<} #{count})"),
    ("int", 1, "(#{-} #{I})"),
    ("int", 8, "(#{I} * #{I})"),
    ("int", 2, "(#{I} * #{count})"),
    ("int", 20, "(#{I} #{/} #{divisor})"),
    ("int", 1, "#{T[]}.length"),
    ("int", 1, "#{Colour}.ordinal()"),
    ("int", 1, "#{Box}.w()"),
    ("int", 3, "#{Node}.bump(#{I})"),
    ("int", 2, "Math.#{min}(#{I}, #{I})"),
    ("int", 2, "Math.abs(#{I})"),
    ("int", 25, "Math.#{floorDiv}((int) #{I}, #{divisor})"),
    ("int", 3, "Integer.#{bitCount}(#{I})"),
    ("int", 4, "Long.#{bitCount}(#{N})"),
    ("int", 3, "Integer.#{reverse}(#{I})"),
    ("int", 2, "Integer.#{rotateLeft}(#{I}, #{I})"),
    ("int", 3, "Integer.#{compare}(#{I}, #{I})"),
    ("int", 3, "Long.#{compare}(#{N}, #{N})"),
    ("int", 12, "Arrays.#{mismatch}(#{int[]}, #{int[]})"),
    ("int", 12, "Arrays.hashCode(#{byte[]})"),
    ("int", 15, "Arrays.binarySearch(#{!int[]}, #{I})"),
    ("long", 2, "(#{long} #{+} #{N})"),
    ("long", 2, "(#{N} #{+} #{long})"),
    ("long", 2, "(#{long} #{<<} #{N})"),
    ("long", 1, "(#{long} #{<<} #{count})"),
    ("long", 1, "(#{-} #{long})"),
    ("long", 20, "(#{long} * #{N})"),
    ("long", 60, "(#{long} #{/} #{divisor})"),
    ("long", 2, "Math.#{min}(#{long}, #{N})"),
    ("long", 2, "Math.abs(#{long})"),
    ("long", 4, "Long.#{reverse}(#{N})"),
    ("long", 2, "Long.#{rotateLeft}(#{N}, #{I})"),
    ("long", 1, "Integer.toUnsignedLong(#{I})"),
    ("boolean", 1, "(#{N} #{<} #{N})"),
    ("boolean", 1, "(#{N} #{<} #{N})"),
    ("boolean", 1, "(#{N} #{<} #{count})"),
    ("boolean", 1, "((#{N} & 1) == 0)"),
    ("boolean", 1, "((#{N} & 2) != 0)"),
    ("boolean", 1, "(#{boolean} #{&&} #{boolean})"),
    ("boolean", 1, "(#{boolean} #{&&} #{boolean})"),
    ("boolean", 1, "(!#{boolean})"),
    ("boolean", 1, "(#{=boolean} ^= #{boolean})"),
    ("boolean", 1, "(#{Colour} #{==} #{Colour})"),
    ("boolean", 2, "(#{Node} #{==} #{Node})"),
    ("boolean", 2, "(#{int[]} #{==} #{int[]})"),
    ("boolean", 1, "(#{Node} #{==} null)"),
    ("boolean", 2, "(#{Shape} instanceof #{Disc})"),
    ("boolean", 5, "#{Pair}.equals(#{Pair})"),
    ("boolean", 8, "Arrays.equals(#{int[]}, #{int[]})"),
    ("Colour", 2, "Colour.values()[#{index}]"),
    ("Pair", 1, "#{Bag}.pair()"),
    ("int[]", 1, "#{Bag}.items()"),
    ("int[]", 3, "#{!int[]}.clone()"),
    ("int[]", 4, "Arrays.copyOf(#{int[]}, 4)"),
    ("int[]", 6, "Arrays.copyOfRange(#{int[]}, 1, 4)"),
];

pub const SWITCHES: &[Form] = &[
    (
        "T",
        4,
        "((T) switch (#{I} & 3) { case 0 -> #{T}; case 1, 3 -> { yield key < 0 ? #{T} : #{T}; } default -> #{T}; })",
    ),
    ("T", 4, "((T) switch (#{Colour}) { case RED -> #{T}; case GREEN -> #{T}; case BLUE -> #{T}; })"),
];

/// These are likely to throw.
pub const RISKY_EXPRESSIONS: &[Form] = &[
    ("int", 3, "Math.#{addExact}((int) #{I}, (int) #{I})"),
    ("int", 10, "Math.multiplyExact((int) #{I}, (int) #{I})"),
    ("int", 2, "Math.toIntExact(#{N})"),
    ("int", 2, "((Disc) #{Shape}).r"),
    ("int", 25, "Integer.#{divideUnsigned}(#{I}, #{I})"),
    ("long", 3, "Math.#{addExact}(#{long}, (long) #{N})"),
    ("long", 2, "((Ring) #{Shape}).gap"),
    ("T", 2, "((T) switch (#{I} & 7) { case 5 -> throw new IllegalStateException(); default -> #{T}; })"),
];

pub const STATEMENTS: &[Form] = &[
    ("T", 1, "#{=T} = #{T};"),
    ("T", 1, "#{=T} = #{T};"),
    ("T", 1, "#{=T} = #{T};"),
    ("T", 2, "if (#{boolean}) #{=T} = #{T};"),
    ("N", 1, "#{=T} #{+}= #{N};"),
    ("N", 1, "#{=T} #{+}= #{N};"),
    ("N", 2, "#{=T} #{<<}= #{N};"),
    ("N", 1, "#{=T}#{++};"),
    ("byte", 4, "#{=T} *= #{I};"),
    ("short", 15, "#{=T} #{/}= #{divisor};"),
    ("int[]", 4, "Arrays.fill(#{int[]}, #{I});"),
    ("int[]", 6, "Arrays.fill(#{int[]}, #{index}, 3, #{I});"),
    ("int[]", 15, "Arrays.sort(#{!int[]});"),
    ("byte[]", 10, "Arrays.sort(#{byte[]});"),
    ("int[]", 15, "System.arraycopy(#{int[]}, #{I} & 1, #{int[]}, #{I} & 1, 2);"),
];

pub const THROWS: &[&str] = &[
    "throw new IllegalArgumentException(\"constant text\");",
    "throw new IllegalStateException(\"saw \" + key + '!');",
    "throw new ArithmeticException();",
];

/// A hole that is named as the first of some words is any one of them.
pub const WORDS: &[&[&str]] = &[
    &["+", "+", "-", "-", "&", "|", "^"],
    &["<<", ">>", ">>>"],
    &["-", "~", "+"],
    &["/", "%"],
    &["++", "--"],
    &["<", "<=", ">", ">=", "==", "!="],
    &["==", "!="],
    &["&&", "&&", "||", "||", "&", "|", "^", "=="],
    &["min", "max"],
    &["floorDiv", "floorMod"],
    &["addExact", "subtractExact"],
    &["divideUnsigned", "remainderUnsigned"],
    &["bitCount", "numberOfLeadingZeros", "numberOfTrailingZeros", "signum", "hashCode"],
    &["reverse", "reverseBytes", "highestOneBit", "lowestOneBit"],
    &["rotateLeft", "rotateRight"],
    &["compare", "compareUnsigned"],
    &["mismatch", "compare"],
    &["Disc", "Ring", "Box"],
];
