"""The exceptions and warnings, which the native half raises too."""

import json
import re
import sys
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Diagnostic:
    """One error or warning. `str()` gives it in full, with its source line and its hint."""

    is_error: bool
    message: str
    file: str | None
    line: int | None
    hint: str | None
    text: str

    def __str__(self) -> str:
        return self.text


class Error(Exception):
    """Anything that Juliet refuses. `diagnostics` has each cause, with its file and line."""

    def __init__(self, message: str, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__(message)
        self.diagnostics = list(diagnostics) or [Diagnostic(True, message, None, None, None, f"error: {message}")]


class UsageError(Error, ValueError):
    """The call asks for what cannot be, such as a run on inputs that are not encrypted."""


class CompileError(Error):
    """The program does not compile."""


class InputError(Error, ValueError):
    """A value or a file cannot be read or written, or does not suit the program or the key."""


class Fault(Error):
    """The program went wrong or reached a limit. `outputs` has what a simulation had printed."""

    outputs: list[int]


class Thrown(Error):
    """The Java method threw. It is raised by a simulation or a decryption, as a server cannot know."""

    java_class: str
    java_message: str | None
    file: str
    line: int


class ServiceError(Error):
    """A service gave no result. `code` is its reason, "cancelled", or None if it could not be reached."""

    code: str | None
    name: str | None = None
    """That of the call, under which it can be repeated and counts only once."""


class JulietWarning(UserWarning):
    """A likely mistake, such as a sum that wrapped or a run that will take days."""


def check_type(name: str, value: object, kind: Any) -> None:
    if not isinstance(value, kind):
        wanted = re.sub(r"juliet\._\w+", "juliet", kind.__name__ if isinstance(kind, type) else str(kind))
        raise TypeError(f"{name} must be {wanted}, and not {type(value).__name__}")


def make_error(name: str, diagnostics: str, details: str) -> Error:
    parts = [Diagnostic(**fields) for fields in json.loads(diagnostics)]
    error: Error = globals()[name]("\n".join(map(str, parts)).removeprefix("error: "), parts)
    vars(error).update(json.loads(details))
    return error


def warn(text: str) -> None:
    """Warns at the user's line, which is the first outside this package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and Path(__file__).parent in Path(frame.f_code.co_filename).parents:
        frame, level = frame.f_back, level + 1
    warnings.warn(text.removeprefix("warning: "), JulietWarning, stacklevel=level)
