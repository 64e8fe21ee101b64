"""Why a row cannot count as a somatic mutation, by its own cells."""

import re
from collections.abc import Callable, Collection

import pandas as pd

from driverlab.formats import callers
from driverlab.formats.text import by_value, is_blank, plain_name

FAILED_FILTER = "failed its filter"
# As `plain_name` gives them: the values of the MAF specification, and those that cBioPortal does not load.
_INHERITED = {"germline", "loh"}
_NOT_SOMATIC = _INHERITED | {"wildtype", "reference", "posttranscriptionalmodification"}
_NOT_SOMATIC |= {"uncalled", "invalid", "redacted"}
# In a filter or a reason. MuTect's one word, REJECT, and a filter that was not run cover these causes too.
INHERITED_WORDS = re.compile(
    "germ|inherit|normal|norm_|popul|common|polymorph|snp|gnomad|exac|1000g|1kg|reject|not_run"
    "|(?<![a-z])(pon|loh|vum|mnp?)(?![a-z])",  # the last are CaVEMan's, for reads in normals
    re.IGNORECASE,
)
# By column, the values that mark a row as a germline variant.
INHERITED_SIGNS: dict[str, Callable[[str], bool]] = {
    "status": lambda status: plain_name(status) in _INHERITED,
    "validation": lambda status: plain_name(status) in _INHERITED,
    "genotype": lambda genotype: genotype == callers.IN_NORMAL,
    "filter": lambda words: INHERITED_WORDS.search(words) is not None,
    "flags": lambda words: INHERITED_WORDS.search(words) is not None,
    "common": lambda text: text.upper() in ("TRUE", "1"),
    "population_frequency": lambda text: re.search("[1-9]", text) is not None,
}


def faults_of(calls: pd.DataFrame, keep_filters: Collection[str]) -> dict[str, pd.Series]:
    """For each reason to leave out a row of `tidy_variants`, the rows that it holds for."""
    lacks_allele = (calls.ref == "") | (calls.alt == "")
    faults = {
        "no position": calls.pos == 0,
        "not on chromosomes 1 to 22, X or Y": calls.chrom == "",
        "an allele is missing, or is not DNA bases (such as * or <DEL>)": lacks_allele,
        "the tumour's allele is the reference": calls.ref == calls.alt,
    }
    if "filter" in calls:
        passing = callers.PASSING.union(map(plain_name, keep_filters))
        faults[FAILED_FILTER] = ~by_value(calls["filter"], lambda words: callers.passes(words, passing), bool)
    if "status" in calls:
        faults["not somatic, by its status"] = _is_not_somatic(calls.status, "none")
    if "validation" in calls:
        faults["not somatic, by its validation"] = _is_not_somatic(calls.validation)
    if "genotype" in calls:
        faults["not somatic: the normal has it"] = calls.genotype == callers.IN_NORMAL
        faults["not somatic: no tumour's genotype has it (0/0)"] = calls.genotype == callers.IN_NO_TUMOUR
    return faults


def _is_not_somatic(statuses: pd.Series, *blanks: str) -> pd.Series:
    """None is a verdict, unless the column has no other: then a program wrote it for no value."""
    has_verdicts = not all(map(is_blank, statuses.unique()))
    words = _NOT_SOMATIC.union(blanks) if has_verdicts else _NOT_SOMATIC
    return by_value(statuses, lambda status: plain_name(status) in words, bool)


def may_be_inherited(rows: pd.DataFrame) -> pd.Series:
    """Whether anything in a row marks it as a germline variant, whatever it was dropped for."""
    is_marked = pd.Series(False, rows.index)
    for column in INHERITED_SIGNS.keys() & set(rows):
        is_marked |= by_value(rows[column], INHERITED_SIGNS[column], bool)
    return is_marked
