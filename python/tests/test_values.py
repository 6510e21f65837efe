"""Python's values go in and come out as the command's JSON and CSV do."""

import dataclasses
import enum
import json
from collections import namedtuple
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import juliet


def echo(declaration, returns=None, annotation=""):
    returns = returns or declaration.split()[-1]
    return juliet.compile(f"""import juliet.*;
        public class Echo {{
            enum Team {{ SALES, LEGAL }}
            record Row(@Decimals(2) int monthlyPay, Team team, boolean isNew, @Text(4) byte[] tag) {{}}
            {annotation} public static {returns} of(@Secret {declaration} values) {{ return values; }}
        }}""")


class Team(enum.Enum):
    SALES = 1


@pytest.mark.parametrize(
    ("declaration", "given", "expected"),
    [
        ("long", -(2**63), -(2**63)),
        ("long", np.int64(2**62 + 1), 2**62 + 1),
        ("int", 3.0, 3),
        ("long[]", [np.float32(123456792), np.float16(4112), 2.0**60, Fraction(4)], [123456792, 4112, 2**60, 4]),
        ("int", np.array(4), 4),
        ("boolean", np.True_, True),
        ("boolean[]", np.array([0, 1]), [False, True]),
        ("Team", Team.SALES, "SALES"),
        ("Team[]", np.array(["legal"]), ["LEGAL"]),
        ("byte[]", b"\x01\xff", [1, -1]),
        ("int[]", range(3), [0, 1, 2]),
        ("int[]", (n for n in (5, 6)), [5, 6]),
        ("int[]", pd.Series([1, 2], dtype="Int64"), [1, 2]),
        ("int[]", pd.DataFrame({"id": [7, 8], "Value": [1, 2]}), [1, 2]),
        ("int[]", pd.DataFrame({"a": [7], "b": [8]}), [7, 8]),
        ("int[][]", np.arange(4, dtype=np.uint8).reshape(2, 2).T, [[0, 2], [1, 3]]),
        ("int[][]", pd.DataFrame([[1, 2.0], [3, 4.0]]), [[1, 2], [3, 4]]),
        ("int[][]", [[1], [], np.array([2.0, 3.0])], [[1], [], [2, 3]]),
    ],
)
def test_a_value_comes_back_as_it_went_in(declaration, given, expected):
    returned = echo(declaration).simulate(values=given)
    assert json.dumps(returned) == json.dumps(expected)


def test_decimals_lose_no_digit():
    program = echo("@Decimals(2) long[]", annotation="@Decimals(2)")
    for given in ([52.1, 1e3], np.array([52.1, 1e3], np.float32), pd.Series([52.1, 1e3], dtype="float32")):
        assert program.simulate(values=given) == [52.1, 1000.0]
    assert program.simulate(values=[Decimal("92233720368547758.07")]) == [Decimal("92233720368547758.07")]


def test_records_come_from_dicts_classes_and_frames():
    program = echo("Row[]")
    fields = {"monthly_pay": 52.1, "team": "sales", "is_new": True, "tag": "né"}
    expected = [{"monthlyPay": 52.1, "team": "SALES", "isNew": True, "tag": "né"}]
    frame = pd.DataFrame({"Tag": ["né"], "note": [None], "Is New": ["yes"], "TEAM": ["Sales"], "monthly-pay": [52.1]})
    for rows in (
        [fields],
        [dataclasses.make_dataclass("Row", fields)(**fields)],
        [namedtuple("Row", fields)(**fields)],
        pd.DataFrame([fields]).to_records(index=False),
        frame,
        frame.astype({"TEAM": "category", "monthly-pay": "float32"}).set_index(pd.Index([9])),
    ):
        assert program.simulate(values=rows) == expected
    assert program.simulate(values=frame.assign(Tag=np.nan))[0]["tag"] == ""
    assert program.simulate(values=frame[:0]) == []


def test_a_numeric_name_is_hashed_as_in_a_file(tmp_path):
    program = echo("@Hashed long[]")
    (tmp_path / "ids.csv").write_text("values\n12\n")
    assert program.simulate(values=np.array([12])) == program.simulate(values=tmp_path / "ids.csv") != [12]


@pytest.mark.parametrize(
    ("declaration", "given", "cause"),
    [
        ("int[]", [1, float("nan")], r"`values\[1\]`: .*NaN.* is not a number"),
        ("long", np.datetime64(5, "ns"), "has a datetime64"),
        pytest.param("long", 10**5000, "16610 bits", id="huge"),
        ("long", Decimal("sNaN"), "is not a number"),
        ("@Hashed long", float("nan"), "is not a text"),
        ("int[]", np.array([np.inf]), r"`values\[0\]`"),
        ("int[]", pd.Series([1, None], dtype="Int64"), r"`values\[1\]`"),
        ("int[]", np.ma.array([1, 2], mask=[0, 1]), r"`values\[1\]`"),
        ("int[]", {1, 2}, "`values` is of type `int.+`, and has a set out of place"),
        ("int[]", "12", "an array"),
        ("int[]", 12, "an array"),
        ("int", 0.1 + 0.2, "has decimals"),
        ("int", 2**31, "outside the range"),
        ("int", True, "is not a number"),
        ("int", [1], "has a list"),
        ("int", pd.DataFrame([[1]]), "a frame cannot be"),
        ("boolean", 2, "true or false"),
        ("Team", 1, "is not the name"),
        ("@Hashed long", object(), "out of place"),
        ("@Hashed long", None, "is not a text"),
        ("Row[]", pd.DataFrame({"team": ["sales"]}), "no column `monthlyPay`"),
        ("Row[]", pd.DataFrame({"monthly pay": [1], "monthly_pay": [2]}), "several columns `monthlyPay`"),
        ("Row[]", [{"pay": [1]}], "no field `pay`"),
        ("Row", {"tag": b"\xff"}, "not Unicode"),
    ],
)
def test_what_does_not_fit_is_refused_by_its_place(declaration, given, cause):
    with pytest.raises(juliet.InputError, match=cause):
        echo(declaration).simulate(values=given)


def test_a_parameter_may_have_any_name():
    source = "import juliet.*; class A { public static int f(@Secret int self, int in, int key) { return self + in; } }"
    assert juliet.compile(source).simulate({"in": 2}, self=1, key=0) == 3
