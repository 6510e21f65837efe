"""A model in integers, as the quantisers give it to the Java writer, and the proof that its sums fit their type."""

from dataclasses import dataclass
from typing import Any

from .answers import Units
from .errors import ConversionError
from .rows import Floats

JAVA_TYPES = {"int": 31, "long": 63}


@dataclass(frozen=True)
class Step:
    """One call in the entry: `method(parameter, x)`, where the parameter is a public input."""

    method: str
    parameter: str
    value: Any


@dataclass(frozen=True)
class Quantised:
    """Steps that take the sample's codes to integer scores."""

    steps: list[Step]
    units: Units
    # No sum's magnitude passes these, on the way or at its end, for any input in the declared range.
    hidden_bound: float
    score_bounds: Floats
    # The scores of the sample, in `units`.
    scores: Floats
    activation_top: int = 0
    # Whether the one score is the index of a class already.
    is_decided: bool = False

    def sum_type(self) -> str:
        """The narrowest Java type in which no sum overflows. The shifted result must fit a `long` too."""
        shifted = [bound * 2.0**shift for bound, shift in zip(self.score_bounds, self.units.shifts, strict=False)]
        _narrowest(max(shifted, default=0))
        return _narrowest(max(self.hidden_bound, self.score_bounds.max() + 1))


def _narrowest(bound: float) -> str:
    for name, bits in JAVA_TYPES.items():
        # The bound is a float, whose rounding this margin covers.
        if bound * (1 + 1e-9) < 2.0**bits:
            return name
    raise ConversionError(f"a sum could reach {bound:.3g}, which overflows a long; use fewer bits, or scale the target")
