"""Python's values to and from the JSON of named inputs and results. No digit is lost either way.

NumPy and pandas are known by their attributes, so the package needs neither.
"""

import dataclasses
import json
import math
import numbers
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from enum import Enum
from typing import Any

from juliet._errors import InputError

Declaration = Mapping[str, Any]
"""A parameter or a field, as an interface's JSON describes it."""

# Far more than any name or `long` has, and few enough for Python to print.
MOST_BITS = 4096
TRUTHS = {"0": "false", "no": "false", "false": "false", "1": "true", "yes": "true", "true": "true"}


def from_json(text: str) -> Any:
    return json.loads(text, parse_float=_fraction)


def _fraction(text: str) -> float | Decimal:
    """A float, unless that would lose digits."""
    return float(text) if Decimal(repr(float(text))) == Decimal(text) else Decimal(text)


def to_json(value: object, declared: Declaration | None) -> str:
    """A wrong number or text, or a name that nothing declares, is passed on: Juliet's reader tells its place best."""
    return _encode(value, declared, _depth(declared)) if declared else "null"


def _depth(declared: Declaration) -> int:
    """The arrays around its numbers, texts or records."""
    return str(declared["type"]).count("[]") - ("text" in declared)


def _encode(value: Any, declared: Declaration, depth: int) -> str:
    """`depth` arrays are left to go through."""
    if hasattr(value, "columns") and hasattr(value, "dtypes"):
        return _frame(value, declared, depth)
    if depth > 0:
        return _array(value, declared, depth)
    if "fields" in declared:
        return _record(value, declared)
    return _scalar(value, declared)


def _joined(elements: Iterable[str]) -> str:
    return f"[{','.join(elements)}]"


def _array(value: Any, declared: Declaration, depth: int) -> str:
    if isinstance(value, bytes | bytearray):
        value = memoryview(value).cast("b" if declared["type"].startswith("byte") else "B").tolist()
    if hasattr(value, "to_numpy"):
        # A pandas column of float32 yields doubles, with digits that it never had.
        value = value.to_numpy()
    if isinstance(value, str):
        raise InputError(f"`{declared['name']}` is an array, and not a text; give a file as a pathlib.Path")
    if isinstance(value, Mapping | set | frozenset) or not isinstance(value, Iterable) or _is_0d(value):
        return _scalar(value, declared)
    is_plain = "hashed" not in declared and "text" not in declared and not declared["type"].startswith("boolean")
    if is_plain and getattr(getattr(value, "dtype", None), "kind", None) in ("i", "u"):
        return json.dumps(value.tolist())  # type: ignore[attr-defined]
    if depth == 1 and "fields" not in declared:
        return _joined(_scalar(element, declared) for element in value)
    return _joined(_encode(element, declared, depth - 1) for element in value)


def _is_0d(value: object) -> bool:
    return getattr(value, "ndim", None) == 0


def _record(value: Any, declared: Declaration) -> str:
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    elif getattr(getattr(value, "dtype", None), "names", None):
        value = {name: value[name] for name in value.dtype.names}
    if not hasattr(value, "items"):
        return _scalar(value, declared)
    fields = declared["fields"]
    by_name = {_folded(field["name"]): field for field in fields} | {field["name"]: field for field in fields}

    def entry(name: str, part: object) -> str:
        return f"{json.dumps(name)}:{to_json(part, by_name.get(name) or by_name.get(_folded(name)))}"

    return f"{{{','.join(entry(str(name), part) for name, part in value.items())}}}"


def _scalar(value: Any, declared: Declaration) -> str:
    kind = type(value)
    takes_text = "hashed" in declared or "text" in declared
    if isinstance(value, Enum):
        value = value.name if "constants" in declared else value.value
    elif kind is not int and kind is not str:
        value = _plain(value)
    if declared["type"].startswith("boolean") and (truth := TRUTHS.get(str(value).strip().lower())):
        return truth
    if value is None or isinstance(value, str | bool):
        return json.dumps(value)
    if isinstance(value, int) and value.bit_length() <= MOST_BITS:
        return f'"{value}"' if takes_text else str(value)
    if isinstance(value, int):
        raise InputError(f"`{declared['name']}` has a number of {value.bit_length()} bits")
    if isinstance(value, Decimal):
        return str(value) if value.is_finite() else "null" if takes_text or "constants" in declared else f'"{value}"'
    if isinstance(value, bytes) and takes_text:
        # Bytes that are not UTF-8 become lone surrogates, which the reader refuses.
        return json.dumps(value.decode(errors="surrogateescape"))
    raise InputError(f"`{declared['name']}` is of type `{declared['type']}`, and has a {kind.__name__} out of place")


def _plain(value: Any) -> Any:
    """A number as an int or a Decimal, a truth as a bool, and a missing value as None."""
    if _is_0d(value) and hasattr(value, "dtype"):
        if value.dtype.kind in "mM":
            return value
        value = value[()] if value.dtype.kind == "f" else value.item()
    if isinstance(value, bool) or type(value).__name__ in ("NAType", "NaTType"):
        return value if isinstance(value, bool) else None
    if not isinstance(value, numbers.Real):
        return value
    if isinstance(value, numbers.Rational):
        return int(value.numerator) if value.denominator == 1 else value
    # A fraction is the shortest text that gives this float, which is what its user wrote.
    return math.trunc(float(value)) if float(value).is_integer() and float(value) == value else Decimal(str(value))


def _frame(frame: Any, declared: Declaration, depth: int) -> str:
    """Columns are matched as those of a CSV file are."""
    columns = [frame.iloc[:, place] for place in range(len(frame.columns))]

    def find(*names: str) -> Any:
        exact = [column for column in columns if column.name == names[0]]
        found = exact or [column for column in columns if _folded(str(column.name)) in map(_folded, names)]
        if len(found) != 1:
            problem = "several columns" if found else "no column"
            raise InputError(f"`{declared['name']}`: the frame has {problem} `{names[0]}`, among {list(frame.columns)}")
        return found[0]

    def cells(column: Any, of: Declaration, depth: int) -> list[str]:
        # As an empty cell in a file is, which pandas reads as missing.
        column = column.astype(object).where(column.notna(), "") if "text" in of else column
        return [_encode(cell, of, depth) for cell in column.to_numpy()]

    if depth == 1 and "fields" in declared:
        fields = declared["fields"]
        row = "{{" + ",".join(f"{json.dumps(field['name'])}:{{}}" for field in fields) + "}}"
        return _joined(map(row.format, *(cells(find(field["name"]), field, _depth(field)) for field in fields)))
    if depth == 2 and "fields" not in declared:
        return _joined(map(_joined, zip(*(cells(column, declared, 0) for column in columns), strict=True)))
    if depth != 1:
        raise InputError(f"`{declared['name']}`: a frame cannot be a `{declared['type']}`")
    name = declared["name"]
    is_named = any(_folded(str(column.name)) in (_folded(name), _folded(name).removesuffix("s")) for column in columns)
    if not is_named and len(frame) == 1:
        return _joined(cells(column, declared, 0)[0] for column in columns)
    return _joined(cells(columns[0] if len(columns) == 1 else find(name, name.removesuffix("s")), declared, 0))


def _folded(name: str) -> str:
    return re.sub(r"[\s_\-\ufeff]", "", name).lower()
