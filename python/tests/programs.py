"""Small programs that several tests serve or run."""

ADD = """import juliet.*;
public class Add {
    public static int of(@Secret @Range(max = 1000) int[] values, int offset) {
        int sum = offset;
        for (int value : values) sum += value;
        return sum;
    }
}"""

TALLY = """import juliet.*;
public class Tally {
    public static int add(@Secret @Kept @Range(max = 63) int[] total, @Secret int amount, int rounds) {
        int churned = amount;
        for (int i = 0; i < rounds; i++) churned = churned * churned + i;
        total[0] += amount;
        return rounds > 0 ? churned : total[0];
    }
}"""

CHURN = """import juliet.*;
public class Churn {
    public static int of(@Secret int x, int rounds) {
        for (int i = 0; i < rounds; i++) x = x * x + i;
        return x;
    }
}"""

# Rounds that take long enough for a test to cancel them.
LONG = 200
