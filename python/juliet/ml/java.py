"""Writes a quantised model as Java. The source has the model's structure, and every number is a public input.

No text of the user's goes into it: the class labels are a public input too.
"""

from dataclasses import dataclass
from string import Template
from textwrap import dedent, indent
from typing import Any

from numpy.typing import NDArray

from .answers import Answer
from .quantised import Quantised
from .scaling import Scaling

CLASS_NAME = "Model"


@dataclass(frozen=True)
class Method:
    """A step's Java: the type of its public input, its records, and its methods. `$sum` is the type of sums."""

    takes: str
    records: str
    code: tuple[str, ...]


WEIGH = """
    static $sum weigh($sum bias, $sum[] weights, int[] x) {
        $sum sum = bias;
        for (int i = 0; i < x.length; i++) sum += weights[i] * x[i];
        return sum;
    }"""
ACTIVATE = """
    /**
     * A scaled ReLU, which clamps sum >> shift between 0 and $top. Choosing each bit makes it a selector, which
     * all the sums of the next layer then share.
     */
    static int activate($sum sum, int shift) {
        $sum x = sum >> shift;
        int y = 0;
        for (int bit = 1; bit <= $top; bit <<= 1) {
            // A bit is set if x is positive, and has that bit or is too great.
            if ((x & (bit | ~$top)) > 0) y |= bit;
        }
        return y;
    }"""
SELECT = """
    /** The values at these places. The place -1 is padding. */
    static int[] select(int[] x, int[] places) {
        int[] values = new int[places.length];
        for (int i = 0; i < places.length; i++) values[i] = places[i] < 0 ? 0 : x[places[i]];
        return values;
    }"""
DENSE = """
    static int[] dense(Neuron[] layer, int[] x) {
        int[] y = new int[layer.length];
        for (int i = 0; i < y.length; i++) {
            y[i] = activate(weigh(layer[i].bias(), layer[i].weights(), x), layer[i].shift());
        }
        return y;
    }"""
CONVOLVE = """
    /** The outputs are by group, then by filter, then by patch. */
    static int[] convolve(Group[] layer, int[] x) {
        int[] y = new int[layer.length * layer[0].filters().length * layer[0].patches().length];
        int next = 0;
        for (Group group : layer) {
            int[][] patches = new int[group.patches().length][];
            for (int i = 0; i < patches.length; i++) patches[i] = select(x, group.patches()[i]);
            for (Filter filter : group.filters()) {
                for (int i = 0; i < patches.length; i++) {
                    y[next++] = activate(weigh(filter.biases()[i], filter.weights(), patches[i]), filter.shift());
                }
            }
        }
        return y;
    }"""
MAX_POOL = """
    static int[] maxPool(int[][] patches, int[] x) {
        int[] y = new int[patches.length];
        for (int i = 0; i < y.length; i++) {
            for (int value : select(x, patches[i])) y[i] = Math.max(y[i], value);
        }
        return y;
    }"""
SCORE = """
    static $sum[] score(Output[] outputs, int[] x) {
        $sum[] scores = new $sum[outputs.length];
        for (int i = 0; i < scores.length; i++) scores[i] = weigh(outputs[i].bias(), outputs[i].weights(), x);
        return scores;
    }"""
SUM_TREES = """
    static $sum[] sumTrees(Output[] outputs, int[] x) {
        $sum[] scores = new $sum[outputs.length];
        for (int i = 0; i < scores.length; i++) {
            scores[i] = outputs[i].bias();
            for (Node[] tree : outputs[i].trees()) scores[i] += leaf(tree, tree[tree.length - 1], x);
        }
        return scores;
    }

    static $sum leaf(Node[] tree, Node node, int[] x) {
        if (node.feature() < 0) return node.value();
        return x[node.feature()] <= node.threshold()
                ? leaf(tree, tree[node.left()], x)
                : leaf(tree, tree[node.right()], x);
    }"""
ARGMAX = """
    static int argmax($sum[] scores) {
        int best = 0;
        for (int i = 1; i < scores.length; i++) {
            if (scores[i] > scores[best]) best = i;
        }
        return best;
    }"""
IS_POSITIVE = """
    /** This needs only the sign of a sum, where a test against zero would read all its digits. */
    static boolean isPositive($sum score) {
        return score - 1 >= 0;
    }"""
IN_DECIMALS = """
    /** Each score counts in a unit of its own, which is a power of two in the result's last decimal place. */
    static long[] inDecimals($sum[] scores, int[] shifts) {
        long[] values = new long[scores.length];
        for (int i = 0; i < values.length; i++) values[i] = (long) scores[i] << shifts[i];
        return values;
    }"""
METHODS = {
    "dense": Method("Neuron[]", "record Neuron($sum bias, $sum[] weights, int shift) {}", (DENSE, WEIGH, ACTIVATE)),
    "convolve": Method(
        "Group[]",
        """
        /** Filters that share patches. A patch lists places in the layer's input. */
        record Group(int[][] patches, Filter[] filters) {}

        /** It has a bias for each patch, as padding differs among them. */
        record Filter($sum[] biases, $sum[] weights, int shift) {}""",
        (CONVOLVE, SELECT, WEIGH, ACTIVATE),
    ),
    "maxPool": Method("int[][]", "", (MAX_POOL, SELECT)),
    "score": Method("Output[]", "record Output($sum bias, $sum[] weights) {}", (SCORE, WEIGH)),
    "sumTrees": Method(
        "Output[]",
        """
        /** The root of a tree is its last node. */
        record Output($sum bias, Node[][] trees) {}

        /** A leaf has feature -1. */
        record Node(int feature, int threshold, int left, int right, $sum value) {}""",
        (SUM_TREES,),
    ),
}


@dataclass(frozen=True)
class Ending:
    """How the entry turns its scores into the result."""

    returns: str
    expression: str
    # By name: each one's type and value.
    inputs: dict[str, tuple[str, Any]]
    code: tuple[str, ...] = ()
    records: str = ""


def write(quantised: Quantised, answer: Answer, scaling: Scaling) -> tuple[str, dict[str, Any]]:
    """The source, and its public inputs."""
    methods, ending = [METHODS[step.method] for step in quantised.steps], _ending(quantised, answer)
    inputs = {step.parameter: (METHODS[step.method].takes, step.value) for step in quantised.steps} | ending.inputs
    parameters = [f"@Secret @Range(max = {scaling.top}) int[] sample"]
    parameters += [f"{kind} {name}" for name, (kind, _) in inputs.items()]
    *hidden, last = quantised.steps
    body, tensor = [], "sample"
    for number, step in enumerate(hidden, 1):
        body.append(f"int[] x{number} = {step.method}({step.parameter}, {tensor});")
        tensor = f"x{number}"
    body += [f"$sum[] scores = {last.method}({last.parameter}, {tensor});", f"return {ending.expression};"]
    header = "/** Its name has a hash of the scaling, so that a client with another one is refused. */\n"
    header += f"public static {ending.returns} predict_{scaling.fingerprint}(\n"
    header += indent(",\n".join(parameters), " " * 8) + ") {\n"
    entry = header + indent("\n".join(body), " " * 4) + "\n}"

    records = [method.records for method in methods] + [ending.records]
    code = [text for method in methods for text in method.code] + list(ending.code)
    members = dict.fromkeys(dedent(text).strip() for text in [*records, entry, *code] if text)
    source = (
        "import juliet.*;\n\n"
        "/** A quantised model, written by juliet.ml. The sample is one row, as the client has scaled it. */\n"
        f"public class {CLASS_NAME} {{\n" + indent("\n\n".join(members), " " * 4) + "\n}\n"
    )
    source = Template(source).substitute(sum=quantised.sum_type(), top=quantised.activation_top)
    return source, {name: value for name, (_, value) in inputs.items()}


def _ending(quantised: Quantised, answer: Answer) -> Ending:
    number = f"@Decimals({quantised.units.decimals}) long" + ("" if answer.is_scalar else "[]")
    values = "inDecimals(scores, shifts)" + ("[0]" if answer.is_scalar else "")
    shifts = {"shifts": ("int[]", quantised.units.shifts)}
    if answer.labels is None:
        return Ending(number, values, shifts, (IN_DECIMALS,))
    label = _label_type(answer.labels)
    labels = {"labels": (f"{label}[]", answer.labels.tolist())}
    if answer.shows_scores:
        record = f"public record Scores({number} scores, {label}[] labels) {{}}"
        return Ending("Scores", f"new Scores({values}, labels)", shifts | labels, (IN_DECIMALS,), record)
    if answer.is_scalar:
        return Ending(label, "isPositive(scores[0]) ? labels[1] : labels[0]", labels, (IS_POSITIVE,))
    if quantised.is_decided:
        return Ending(label, "labels[scores[0]]", labels)
    return Ending(label, "labels[argmax(scores)]", labels, (ARGMAX,))


def _label_type(labels: NDArray[Any]) -> str:
    if labels.dtype.kind == "U":
        return f"@Text({max(1, *(len(label.encode()) for label in labels))}) byte[]"
    if labels.dtype.kind == "i":
        return "int" if -(2**31) <= labels.min() and labels.max() < 2**31 else "long"
    # A decimal place brings a label back as the float that it was.
    return "boolean" if labels.dtype.kind == "b" else "@Decimals(1) long"
