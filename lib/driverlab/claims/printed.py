"""The numbers that the papers print. Each is written once, in data/published.tsv."""

import csv
import re
from functools import cache
from typing import Any

import pandas as pd

from driverlab.paths import DATA

PAPERS = {
    "nbdriver": "NBDriver (Banerjee et al. 2021)",
    "drive": "DRIVE (Akbar et al.)",
    "somatic_svm": "Somatic SVM (Feizi et al. 2022)",
    "youn_simon": "Driver-gene test (Youn and Simon 2011)",
}


@cache
def published() -> pd.DataFrame:
    """By id: paper, source, quantity, published, tolerance and stand_in_rule. See data/README.md."""
    table = pd.read_csv(DATA / "published.tsv", sep="\t", dtype=str, na_filter=False, quoting=csv.QUOTE_NONE)
    return table.set_index("id", verify_integrity=True)


def printed(pattern: str, column: str = "published") -> Any:
    """What a paper prints for a claim: a number, or a text such as `<0.05`.

    An id with fields, such as `drive.table1.msk.{model}.{metric}`, gives a Series indexed by those fields.
    """
    values = published()[column].map(_as_number)
    if "{" not in pattern:
        return values[pattern]
    expression = re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>[^.]+)", re.escape(pattern))
    fields = values.index.str.extract(f"^{expression}$").set_axis(values.index).dropna()
    if fields.empty:
        raise KeyError(pattern)
    return fields.assign(**{column: values[fields.index].infer_objects()}).set_index(list(fields))[column]


def _as_number(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text
