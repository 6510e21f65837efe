import juliet.*;

/** A quantised model, written by juliet.ml. The sample is one row, as the client has scaled it. */
public class Model {
    /** The root of a tree is its last node. */
    record Output(int bias, Node[][] trees) {}

    /** A leaf has feature -1. */
    record Node(int feature, int threshold, int left, int right, int value) {}

    /** Its name has a hash of the scaling, so that a client with another one is refused. */
    public static @Text(5) byte[] predict_4f349e1f(
            @Secret @Range(max = 15) int[] sample,
            Output[] outputs,
            @Text(5) byte[][] labels) {
        int[] scores = sumTrees(outputs, sample);
        return labels[scores[0]];
    }

    static int[] sumTrees(Output[] outputs, int[] x) {
        int[] scores = new int[outputs.length];
        for (int i = 0; i < scores.length; i++) {
            scores[i] = outputs[i].bias();
            for (Node[] tree : outputs[i].trees()) scores[i] += leaf(tree, tree[tree.length - 1], x);
        }
        return scores;
    }

    static int leaf(Node[] tree, Node node, int[] x) {
        if (node.feature() < 0) return node.value();
        return x[node.feature()] <= node.threshold()
                ? leaf(tree, tree[node.left()], x)
                : leaf(tree, tree[node.right()], x);
    }
}
