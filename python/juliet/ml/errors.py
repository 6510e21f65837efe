"""What a conversion raises and warns of."""

import juliet


class ConversionError(juliet.Error, ValueError):
    """A model, or a step of it, cannot be converted."""


class AgreementWarning(UserWarning):
    """The converted model often differs from the original on the sample."""


def unconvertible(step: str, reason: str) -> ConversionError:
    return ConversionError(f"cannot convert {step}: {reason}")
