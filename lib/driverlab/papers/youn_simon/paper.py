"""What Youn and Simon printed."""

import pandas as pd

from driverlab.claims import printed
from driverlab.datasets.tumours import STUDIES
from driverlab.errors import InputError
from driverlab.genes.youn_simon.statistic import SCORINGS

SETTING = {"study": "LUAD_firehose", "fdr": 0.05, "scores": "impact", "separate_rates": False}
REPLICATES = 200
SMALLEST_P = 1e-6  # its Monte Carlo stops here, and it prints 0
# Section 3.2 names the genes in which scores matter, and those too often mutated for that.
HELPED_BY_SCORES = ["NF1", "RB1", "APC", "INHBA", "ERBB4", "FGFR4", "PTEN", "NRAS"]
UNDISPUTED = ["EGFR", "CDKN2A", "KRAS", "STK11", "TP53"]


def check_parameters(study: object, fdr: object, scores: object, separate_rates: object) -> None:
    """Refuse a value that notebook 04 cannot run with."""
    if study not in STUDIES:
        raise InputError(f"study must be one of {', '.join(STUDIES)}, not {study!r}.")
    if not isinstance(fdr, float) or not 0 < fdr < 1:
        raise InputError(f"fdr must be a number between 0 and 1, such as 0.05, not {fdr!r}.")
    if scores not in SCORINGS:
        raise InputError(f"scores must be one of {', '.join(SCORINGS)}, not {scores!r}.")
    if separate_rates not in (True, False):
        raise InputError(f"separate_rates must be True or False, not {separate_rates!r}.")


def most_mutations() -> float:
    """Figure 1: the largest count in one tumour."""
    return printed("youn_simon.figure1.most")


def silent_mutations() -> float:
    return printed("youn_simon.data.silent")


def all_mutations() -> int:
    return int(printed("youn_simon.data.non_silent") + silent_mutations())


def genes_searched_for_silent() -> int:
    return int(printed("youn_simon.data.silent_genes"))


def table3() -> pd.DataFrame:
    """Mean genes called in the simulation, by variation, cutoff and outcome, for youn_simon and ding."""
    values = printed("youn_simon.table3.{variation}.0.{decimals}.{outcome}.{method}").reset_index()
    values = values[values.method != "wilcoxon"]
    values = values.assign(
        cutoff=("0." + values.decimals).astype(float),
        outcome=values.outcome.map({"tp": "true positives", "fp": "false positives"}),
    )
    wide = values.pivot(index=["variation", "cutoff", "outcome"], columns="method", values="published")
    return wide.astype(float)


def table4() -> pd.Series:
    """The p-value of each gene that it calls. Its zeros are `SMALLEST_P`."""
    return printed("youn_simon.table4.{gene}").map(lambda p: SMALLEST_P if isinstance(p, str) else p)


def genes_called() -> pd.Series:
    """The length of each test's list."""
    return pd.Series({"youn_simon": printed("youn_simon.called"), "ding": printed("youn_simon.ding_called")})


def figure2() -> pd.Series:
    """The number of genes that both tests call, and each alone."""
    names = {"both": "both", "only_youn_simon": "Youn-Simon only", "only_ding": "Ding only"}
    return printed("youn_simon.figure2.{group}")[list(names)].rename(names)


def called_only_by(test: str) -> list[str]:
    """The genes that `Youn-Simon` or `Ding` calls, and the other test does not."""
    called_by = printed("youn_simon.called_by.{gene}")
    return list(called_by.index[called_by == f"{test} only"])


def score_ratio() -> float:
    """What scores do to the p-values of `HELPED_BY_SCORES`, on average."""
    return printed("youn_simon.score_ratio")
