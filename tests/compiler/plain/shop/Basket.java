package shop;

import shop.tax.*;

public record Basket(int net) {
    public long total() { return Rates.add(net, Rates.STANDARD) + Postage.FLAT; }

    public static int share(int total, int people) {
        return total / people;
    }
}
