"""The verdict on one published number."""

import math
import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from driverlab.claims.printed import published

Kind = Literal["size", "authors' output", "recomputed"]
LEDGER_COLUMNS = [
    "id",
    "paper",
    "source",
    "quantity",
    "published",
    "measured",
    "data",
    "verdict",
    "note",
    "kind",
    "rule",
]
VERDICTS = ["reproduced", "consistent", "uninformative", "differs", "not testable", "not run"]
UNEXPLAINED = "No cause is on record."
CHANCE = 0.05  # a rule is evidence only if at most this share of a null model's draws pass it
_COMPARISONS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}


@dataclass(frozen=True)
class Control:
    """A null model, such as `a forest that knows only the gene`, and its value or its random draws."""

    name: str
    values: float | str | Sequence[float] | Sequence[str] | np.ndarray | pd.Series


@dataclass(frozen=True)
class Measured:
    """Our value for a claim. NaN makes it not testable, and `note` then says why.

    `cause` is a reason for a difference that an experiment in the run bears out, and `guess` one that
    nothing has tested. They are shown only if the value differs. `kind` overrides that of its group.
    """

    claim: str
    value: float | str
    note: str = ""
    control: Control | None = None
    cause: str = ""
    guess: str = ""
    kind: Kind | None = None


@dataclass(frozen=True)
class NotTestable:
    """A claim that needs an input that cannot be had. `note` names it."""

    claim: str
    note: str


@dataclass(frozen=True)
class NotRun:
    """A claim that this profile leaves out. `note` says what would run it."""

    claim: str
    note: str


Result = Measured | NotTestable | NotRun


def read_ledger(path: Path | str) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False)


def holds(measured: float | str, rule: str, tolerance: str = "") -> bool:
    """Whether a value meets a rule: a bound (`<0.05`), a range (`0.7..0.9`), a number or a text.

    A number's tolerance is absolute (`0.02`), relative (`10%`) or a factor (`x10`).
    """
    if isinstance(measured, str):
        return measured == rule
    if bound := re.fullmatch(r"([<>]=?)(.+)", rule):
        return bool(_COMPARISONS[bound[1]](measured, float(bound[2])))
    if ".." in rule:
        low, high = map(float, rule.split(".."))
        return low <= measured <= high
    value = float(rule)
    if tolerance.startswith("x"):
        return value / float(tolerance[1:]) <= measured <= value * float(tolerance[1:])
    margin = abs(value) * float(tolerance[:-1]) / 100 if tolerance.endswith("%") else float(tolerance or 0)
    gap = abs(measured - value)
    return gap <= margin or math.isclose(gap, margin)  # 0.85 - 0.84 is a hair over 0.01 in binary


def blank_row(claim: str, data: str, kind: Kind) -> dict[str, str]:
    """The ledger row of a claim, with no measurement and no verdict."""
    row = published().loc[claim]
    described = {"id": claim, **row[["paper", "source", "quantity", "published"]]}
    return (
        dict.fromkeys(LEDGER_COLUMNS, "") | described | {"data": data, "kind": kind, "rule": _in_words(row)}
    )


def judge(claim: str, result: Result, data: str, kind: Kind) -> dict[str, str]:
    """The ledger row of a claim, with its verdict."""
    if isinstance(result, NotTestable):
        return blank_row(claim, "none", kind) | {"verdict": "not testable", "note": result.note}
    if isinstance(result, NotRun):
        return blank_row(claim, data, kind) | {"verdict": "not run", "note": result.note}
    entry = blank_row(claim, data, result.kind or kind)
    if pd.isna(result.value):
        return entry | {"verdict": "not testable", "note": result.note or "These data leave it undefined."}

    row, notes = published().loc[claim], [result.note]
    control_passes = False
    if result.control:
        control_passes, sentence = _try_control(result.control, row)
        notes.append(sentence)
    if not holds(result.value, _rule(row), row.tolerance):
        verdict = "differs"
        notes.append(_explanation(result))
    elif control_passes:
        verdict = "uninformative"
    else:
        verdict = "consistent" if row.stand_in_rule else "reproduced"
    return entry | {
        "measured": _text(result.value),
        "verdict": verdict,
        "note": " ".join(filter(None, notes)),
    }


def _rule(row: pd.Series) -> str:
    return row.published if row.stand_in_rule in ("", "tolerance") else row.stand_in_rule


def _in_words(row: pd.Series) -> str:
    rule = _rule(row)
    if bound := re.fullmatch(r"([<>]=?)(.+)", rule):
        words = {"<": "under", "<=": "at most", ">": "over", ">=": "at least"}
        return f"{words[bound[1]]} {bound[2]}"
    if ".." in rule:
        return rule.replace("..", " to ")
    if not row.tolerance:
        return f"exactly {rule}"
    return f"{rule} within {row.tolerance.replace('x', 'a factor of ')}"


def _try_control(control: Control, row: pd.Series) -> tuple[bool, str]:
    """Whether the null model meets the claim's rule too, and a sentence that says so."""
    values = np.atleast_1d(control.values).tolist()
    passed = sum(holds(value, _rule(row), row.tolerance) for value in values)
    if len(values) == 1:
        outcome = f"gives {_text(values[0])} and {'passes' if passed else 'fails'} the rule"
    else:
        outcome = f"passes the rule in {passed} of {len(values)} draws"
    return passed > CHANCE * len(values), f"Control: {control.name} {outcome}."


def _explanation(result: Measured) -> str:
    sentences = []
    if result.cause:
        sentences.append(f"Tested cause: {result.cause}")
    if result.guess:
        sentences.append(f"Guessed cause: {result.guess}")
    return " ".join(sentences) or UNEXPLAINED


def _text(value: float | str) -> str:
    if isinstance(value, str):
        return value
    return str(int(value)) if float(value).is_integer() and abs(value) < 1e15 else f"{value:.4g}"
