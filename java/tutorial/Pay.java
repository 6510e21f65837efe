import juliet.*;

public class Pay {
    enum Team { ENGINEERING, FINANCE, SALES }

    record Staff(Team team, @Range(max = 120) int age, @Decimals(2) @Range(max = 2_000_000) int monthlyPay) {}

    record Summary(int count, @Decimals(2) long mean) {}

    public static Summary summarise(@Secret Staff[] staff, Team team, int leastAge) {
        int count = 0;
        long total = 0;
        for (Staff person : staff) {
            if (person.team() != team || person.age() < leastAge) continue;
            count++;
            total += person.monthlyPay();
        }
        if (count < 3) throw new IllegalArgumentException("too few people for a mean");
        return new Summary(count, total / count);
    }
}
