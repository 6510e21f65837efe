import java.time.Instant;
import java.util.*;
import juliet.*;

public class Main {
    static final List<Integer> SEEN = new ArrayList<>();
    static int total;
    static { total = (int) Math.random(); }

    public static int run(@Secret int x) {
        String name = "x" + x;
        int length = ("" + x).length();
        double half = x * 0.5;
        Integer boxed = Integer.valueOf(x);
        int root = (int) Math.sqrt(x) + Instant.now() + java.nio.ByteBuffer.allocate(4);
        int wide = 1L + 3000000000;
        EncInt old = PrivateTape.read();
        Arrays.sort(new boolean[2]);
        System.out.println(new Main());
        if (x == 1) throw problem();
        if (x == 2) throw new Main();
        return SEEN.size() + total + outer(x) + scaled(x) + Missing.value();
    }

    static RuntimeException problem() { return new RuntimeException(); }
    static int scaled(float x) { return 0; }
    static int outer(@Secret int x) { return lambda() + caught() + matched(null); }
    static int lambda() { Runnable run = () -> {}; return 0; }
    static int caught() { try { return 1; } finally {} }
    static int matched(Object any) { return switch (any) { case Main main -> 1; default -> 0; }; }
}
