import static org.junit.jupiter.api.Assertions.*;

import org.junit.jupiter.api.Test;

class PayTest {
    final Pay.Staff[] staff = {
        new Pay.Staff(Pay.Team.SALES, 30, 4000_00),
        new Pay.Staff(Pay.Team.SALES, 45, 5000_00),
        new Pay.Staff(Pay.Team.FINANCE, 50, 9000_00),
        new Pay.Staff(Pay.Team.SALES, 60, 6000_50),
    };

    @Test
    void averagesOneTeam() {
        assertEquals(new Pay.Summary(3, 5000_16), Pay.summarise(staff, Pay.Team.SALES, 30));
    }

    @Test
    void refusesASmallGroup() {
        assertThrows(IllegalArgumentException.class, () -> Pay.summarise(staff, Pay.Team.SALES, 31));
    }
}
