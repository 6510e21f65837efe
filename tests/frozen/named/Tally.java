import juliet.*;

public class Tally {
    enum Colour { RED, GREEN }

    record Vote(Colour colour, @Decimals(1) @Range(min = -300, max = 300) int weight) {}

    @Decimals(1)
    public static int add(@Secret @Kept @Decimals(1) short[] totals, @Secret Vote[] votes) {
        for (Vote vote : votes) totals[vote.colour().ordinal()] += vote.weight();
        if (totals[0] < 0) throw new IllegalStateException("below zero");
        return totals[0] - totals[1];
    }
}
