import juliet.*;

public class Main {
    interface Shape {}
    record Chain(int value, Chain next) {}
    record Reading(@Range(min = 5, max = 4) int level, String label) {}
    enum Colour { RED, GREEN }

    @MaxRounds(-1)
    public static Shape run(
            @Secret @Kept int count,
            @Range(max = 200) byte small,
            @Range(min = 1) int open,
            @Range(max = 1) boolean flag,
            @Hashed short tiny,
            @Hashed @Decimals(2) long both,
            @Decimals(19) long fine,
            @Text(8) char[] letters,
            Chain chain,
            Reading reading,
            Colour colour) {
        int some = switch (colour) { case RED -> 1; };
        int none = switch (count) { default: count++; };
        return null;
    }
}
