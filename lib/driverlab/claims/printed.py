"""The numbers that the papers print. Each is written once, in data/published.tsv."""

import csv
import re
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import urlencode

import pandas as pd

from driverlab.paths import DATA

PAPERS = {
    "nbdriver": "NBDriver (Banerjee et al. 2021)",
    "drive": "DRIVE (Akbar et al.)",
    "somatic_svm": "Somatic SVM (Feizi et al. 2022)",
    "youn_simon": "Driver-gene test (Youn and Simon 2011)",
}


class About(NamedTuple):
    summary: str
    address: str


def _found_by_title(title: str) -> str:
    return "https://scholar.google.com/scholar?" + urlencode({"q": f'"{title}"'})


ABOUT = {
    "nbdriver": About(
        "It predicts whether a mutation drives cancer from the DNA on either side of it.",
        "https://doi.org/10.1101/2021.02.09.430460",
    ),
    "drive": About(
        "It joins how often a mutation recurs with how much it harms its protein, on labels made by a rule.",
        _found_by_title("DRIVE: Machine Learning to Identify Drivers of Cancer"),
    ),
    "somatic_svm": About(
        "It learns from recurrent mutations, and ties its predictions to survival in young breast cancer.",
        _found_by_title(
            "Computational Prediction of the Pathogenic Status of Cancer-Specific Somatic Variants"
        ),
    ),
    "youn_simon": About(
        "It finds genes that are mutated more than chance allows, given each tumour's own mutation rate.",
        _found_by_title("Identifying cancer driver genes in tumor genome sequencing studies"),
    ),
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
