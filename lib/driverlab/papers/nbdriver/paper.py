"""What Banerjee et al. (2021) chose, and what they printed."""

import re

import pandas as pd

from driverlab.claims import printed
from driverlab.features.context import Encoding
from driverlab.models.nbdriver.neighbourhood import BEST_ENCODING

SETTING = {"window": BEST_ENCODING.window, "encoding": BEST_ENCODING.kind, "classifier": "kde"}
_TABLE3_KINDS = "tfidf2 one-hot count2 tfidf3 count3 tfidf4 count2 tfidf3 tfidf3 tfidf4"
TABLE3_ENCODINGS = [Encoding(window, kind) for window, kind in enumerate(_TABLE3_KINDS.split(), start=1)]
MOST_SENSITIVE_WINDOWS = [1, 5, 6, 9]
FEATURE_COUNTS = (20, 30, 40, 50, 60)
TABLE4_METRICS = ["accuracy", "sensitivity", "specificity", "ppv", "npv", "composite", "mcc"]
VOTES = {
    "five tools": ["NBDriver", "Mutation Taster", "Condel", "CHASMplus", "FATHMM cancer"],
    "without NBDriver": ["Mutation Taster", "Condel", "CHASMplus", "FATHMM cancer"],
    "three tools": ["NBDriver", "Mutation Taster", "Condel"],
    "most sensitive": ["Mutation Taster", "Condel", "FATHMM cancer"],
    "most specific": ["NBDriver", "Mutation Taster", "Condel", "CHASMplus"],
}
FIGURE7_SCORES = ["PredRSAE", "PredBFactorS", "GERP", "HMMPHC"]
FIGURE7_FLAGS = ["UniprotDOM_PostModEnz", "UniprotREGIONS"]


def key(*names: object) -> str:
    """Names as they are written in the ids of data/published.tsv, such as `table4a.polyphen_2.mcc`."""
    return ".".join(re.sub(r"[^a-z0-9.]+", "_", str(name).lower()).strip("_") for name in names)


def _value(*names: object) -> float:
    return printed(key("nbdriver", *names))


def table3() -> pd.DataFrame:
    """By window, the median statistic for true and for random labels."""
    windows = [encoding.window for encoding in TABLE3_ENCODINGS]
    contrasts = ["true labels", "random labels"]
    return pd.DataFrame({name: [_value("table3", w, name) for w in windows] for name in contrasts}, windows)


def figure5() -> dict[str, tuple[list[int], float]]:
    """By metric, the windows of the best median, and that median."""
    return {
        metric: (MOST_SENSITIVE_WINDOWS if metric == "sensitivity" else [BEST_ENCODING.window], median)
        for metric, median in printed("nbdriver.figure5.{metric}.median").items()
    }


def figure6() -> tuple[float, float]:
    """NBDriver's threshold, and its balanced accuracy there."""
    row = table4a().loc["nbdriver"]
    return _value("figure6", "threshold"), (row.sensitivity + row.specificity) / 2


def table4a() -> pd.DataFrame:
    """By the `key` of each tool, its `TABLE4_METRICS`."""
    table = printed("nbdriver.table4a.{tool}.{metric}").unstack()[TABLE4_METRICS]
    return table[~table.index.str.endswith("retrained")]


def mcc(tool: str) -> float:
    """Of a tool of Table 4a, or of one of the first three `VOTES`."""
    return _value("table4b" if tool in VOTES else "table4a", tool, "mcc")


def table4b() -> dict[int, float]:
    """By its number of tools, the composite score of each vote of Table 4b."""
    names = ["three tools", "without NBDriver", "five tools"]
    return {len(VOTES[name]): _value("table4b", name, "composite") for name in names}


def figure7() -> pd.DataFrame:
    """By flag, the share of drivers and of passengers that have it."""
    classes = ["driver", "passenger"]
    shares = {name: [_value("figure7", flag, name) for flag in FIGURE7_FLAGS] for name in classes}
    return pd.DataFrame(shares, FIGURE7_FLAGS)
