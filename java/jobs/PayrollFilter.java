// flags: --input staff=@staff.csv
import juliet.*;

/** SELECT COUNT(*), SUM(pay), AVG(pay) FROM staff WHERE department = ? AND age >= ? */
public class PayrollFilter {
    enum Department { DESIGN, ENGINEERING, FINANCE, LEGAL, MARKETING, OPERATIONS, SALES, SUPPORT }

    record Staff(
            Department department,
            @Range(max = 120) int age,
            @Decimals(2) @Range(max = 2_000_000) int pay) {}

    record Summary(int count, @Decimals(2) long total, @Decimals(2) long mean) {}

    public static Summary query(@Secret Staff[] staff, Department wanted, int leastAge) {
        int count = 0;
        long total = 0;
        for (Staff person : staff) {
            if (person.department() == wanted && person.age() >= leastAge) {
                count++;
                total += person.pay();
            }
        }
        return new Summary(count, total, count == 0 ? 0 : total / count);
    }
}
