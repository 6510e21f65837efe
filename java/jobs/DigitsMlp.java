import juliet.*;

/** A perceptron with one hidden layer names the digit in a secret 8x8 image. It was quantised for sums of 16 bits. */
public class DigitsMlp {
    record Neuron(short bias, int[] weights) {}

    public static int digit(@Secret @Range(max = 16) short[] image, Neuron[] hidden, int shift, Neuron[] output) {
        short[] active = apply(hidden, image);
        for (int i = 0; i < active.length; i++) active[i] = (short) (Math.max(active[i], 0) >> shift);
        return argmax(apply(output, active));
    }

    static short[] apply(Neuron[] layer, short[] x) {
        short[] y = new short[layer.length];
        for (int i = 0; i < y.length; i++) {
            y[i] = layer[i].bias();
            for (int j = 0; j < x.length; j++) y[i] += layer[i].weights()[j] * x[j];
        }
        return y;
    }

    static int argmax(short[] scores) {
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
