"""A trained model as a reader hands it over, whatever library it came from."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from .network import Network
from .rows import Features, Floats
from .trees import Ensemble


@dataclass(frozen=True)
class Original:
    """What a model computes, and how to ask it for its own predictions."""

    name: str
    features: Features
    body: Network | Ensemble
    # The classes, or none for a regression.
    labels: Any
    # The values of a regression, or the index of each row's class.
    predict: Callable[[Floats], NDArray[Any]]
    # Whether a regression gives each row one number, and not a list.
    is_scalar: bool
    # The rows as the last step of a pipeline gets them.
    transform: Callable[[Floats], Floats] = lambda rows: rows


def comes_from(thing: type[Any], package: str) -> bool:
    """Whether a class or a parent of it is in `package`, which need not be installed to ask."""
    return any(f"{parent.__module__}.".startswith(f"{package}.") for parent in thing.__mro__)
