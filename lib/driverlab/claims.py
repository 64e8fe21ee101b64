"""The claims ledger: each published number, what we measured, and the verdict."""

import csv
import math
import operator
import re
from functools import cache
from pathlib import Path

import pandas as pd

from driverlab.paths import DATA

LEDGER_COLUMNS = ["id", "paper", "source", "quantity", "published", "measured", "data", "verdict", "note"]
VERDICTS = ["reproduced", "consistent", "differs", "not testable"]
PAPERS = {
    "nbdriver": "NBDriver (Banerjee et al. 2021)",
    "drive": "DRIVE (Akbar et al.)",
    "somatic_svm": "Somatic SVM (Feizi et al. 2022)",
    "youn_simon": "Driver-gene test (Youn and Simon 2011)",
}
UNEXPLAINED = "No cause is on record."
_COMPARISONS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}


def read_ledger(path: Path | str) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False)


@cache
def published() -> pd.DataFrame:
    """By id: paper, source, quantity, published, tolerance and stand_in_rule. See data/README.md."""
    table = pd.read_csv(DATA / "published.tsv", sep="\t", dtype=str, na_filter=False, quoting=csv.QUOTE_NONE)
    return table.set_index("id", verify_integrity=True)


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


def judge(
    claim: str, measured: float | str | None, data: str, note: str = "", cause: str = ""
) -> dict[str, str]:
    """The ledger row of a claim. `measured` is None if it cannot be tested, and `note` then says why.

    `cause` is the likely reason for a difference, and is shown only if there is one.
    """
    row = published().loc[claim]
    rule = row.published if row.stand_in_rule in ("", "tolerance") else row.stand_in_rule
    if measured is None:
        verdict = "not testable"
    elif holds(measured, rule, row.tolerance):
        verdict = "consistent" if row.stand_in_rule else "reproduced"
    else:
        verdict, note = "differs", f"{note} {cause or UNEXPLAINED}"
    if measured is not None and row.stand_in_rule:
        margin = f" within {row.tolerance or 0}" if row.stand_in_rule == "tolerance" else ""
        note = f"{note} Rule for stand-in data: {rule}{margin}."
    values = [claim, row.paper, row.source, row.quantity, row.published, _text(measured), data, verdict]
    return dict(zip(LEDGER_COLUMNS, [*values, " ".join(note.split())], strict=True))


def scoreboard(ledger: pd.DataFrame) -> pd.DataFrame:
    """By paper, the number of claims with each verdict."""
    papers = [paper for paper in PAPERS if paper in set(ledger.paper)]
    return pd.crosstab(ledger.paper, ledger.verdict).reindex(index=papers, columns=VERDICTS, fill_value=0)


def _text(measured: float | str | None) -> str:
    if measured is None or isinstance(measured, str):
        return measured or ""
    return str(int(measured)) if float(measured).is_integer() and abs(measured) < 1e15 else f"{measured:.4g}"
