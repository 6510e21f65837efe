"""Queries a table that the server never sees."""

import juliet

SOURCE = """
import juliet.*;

public class Pay {
    enum Team { LEGAL, SALES }
    record Staff(Team team, @Decimals(2) @Range(max = 2_000_000) int monthlyPay) {}
    record Summary(int count, @Decimals(2) int mean) {}

    public static Summary summarise(@Secret Staff[] staff, Team team) {
        int count = 0, total = 0;
        for (Staff member : staff) {
            if (member.team() == team) {
                count++;
                total += member.monthlyPay();
            }
        }
        return new Summary(count, total / count);
    }
}
"""

# A pandas frame with these columns does as well.
STAFF = [
    {"team": "sales", "monthly_pay": 5210.50},
    {"team": "legal", "monthly_pay": 7300.00},
    {"team": "sales", "monthly_pay": 6400.10},
]

program = juliet.compile(SOURCE, "Pay.java")
print("simulated:", program.simulate(staff=STAFF, team="SALES"))

keys = juliet.keygen()
sealed = keys.secret.encrypt(program.interface, staff=STAFF)  # The client.
result = program.run(keys.evaluation, sealed, team="SALES")  # The server, which holds no secret.
print("encrypted:", keys.secret.decrypt(result))  # The client.
