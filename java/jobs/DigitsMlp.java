import juliet.*;

/** A perceptron with one hidden layer names the digit in a secret 8x8 image. */
public class DigitsMlp {
    record Neuron(int bias, int[] weights) {}

    public static int digit(@Secret @Range(max = 16) int[] image, Neuron[] hidden, int shift, Neuron[] output) {
        int[] active = apply(hidden, image);
        for (int i = 0; i < active.length; i++) active[i] = Math.max(active[i], 0) >> shift;
        return argmax(apply(output, active));
    }

    static int[] apply(Neuron[] layer, int[] x) {
        int[] y = new int[layer.length];
        for (int i = 0; i < y.length; i++) {
            y[i] = layer[i].bias();
            for (int j = 0; j < x.length; j++) y[i] += layer[i].weights()[j] * x[j];
        }
        return y;
    }

    static int argmax(int[] scores) {
        int best = scores[0], index = 0;
        for (int i = 1; i < scores.length; i++) {
            if (scores[i] > best) {
                best = scores[i];
                index = i;
            }
        }
        return index;
    }
}
