package shop.tax;

public class Rates {
    public static final int STANDARD = 20;

    public static long add(long net, int percent) { return net + net * percent / 100; }

    public static String describe() { return "%d%%".formatted(STANDARD); }
}
