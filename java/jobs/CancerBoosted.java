import juliet.*;

/** Gradient-boosted trees on the Wisconsin breast cancer data. */
public class CancerBoosted {
    /** A leaf has feature -1. */
    record Node(int feature, int threshold, int left, int right, int value) {}

    public static boolean isBenign(@Secret @Range(max = 255) int[] sample, int bias, Node[][] trees) {
        int score = bias;
        for (Node[] tree : trees) score += predict(sample, tree, tree[0]);
        return score > 0;
    }

    static int predict(int[] sample, Node[] tree, Node node) {
        if (node.feature() < 0) return node.value();
        return sample[node.feature()] <= node.threshold()
                ? predict(sample, tree, tree[node.left()])
                : predict(sample, tree, tree[node.right()]);
    }
}
