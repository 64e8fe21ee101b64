"""What the files, and the samples' own names, say of each tumour's panel and cancer type."""

import re

import pandas as pd

from driverlab.cohort.dropping import RowAccount
from driverlab.cohort.panel import calls_of
from driverlab.datasets.genes import panel
from driverlab.errors import InputError
from driverlab.formats.panels import is_panel_matrix, one_value_each, read_by_sample
from driverlab.formats.text import is_among, plain_name, some

# The end of an MSK barcode names the version of MSK-IMPACT.
_VERSIONS = {"3": "IMPACT341", "5": "IMPACT410", "6": "IMPACT468", "7": "IMPACT505"}
_MSK_BARCODE = r"P-\d{7}-T\d\d-IM(\d)$"
IMPACT_KEYS = [name.lower() for name in _VERSIONS.values()]
_BUILT_IN = {"impact341": "msk/panel_341", "impact410": "msk/panel_410"}
_EXOME_NAME = re.compile(r"(w[exg]s)+|(whole)?(exome|genome)s?(seq|sequencing)?")


def panel_key(name: str) -> str:
    """One spelling for a panel's name: `MSK-IMPACT341` and `impact_341` are the same."""
    return re.sub(r"^msk(?=impact)", "", plain_name(name)) or name


def is_exome_name(name: str) -> bool:
    return _EXOME_NAME.fullmatch(plain_name(name)) is not None


def built_in_panel(name: str) -> list[str] | None:
    key = panel_key(name)
    return sorted(panel(_BUILT_IN[key]).gene) if key in _BUILT_IN else None


def stated(column: str, samples: pd.DataFrame, account: RowAccount) -> pd.Series:
    """By sample, its `panel` or `cancer_type`, or "". A table of samples outranks a column of the calls.

    A sample is left out if a panel matrix gives it no panel, and nothing else shows that it was sequenced.
    """
    source = account.source
    study, raw = source.study, source.calls
    values = pd.Series(study.panel if column == "panel" else "", samples.index)
    if column in raw:
        of_calls, several = one_value_each(raw["sample"], raw[column])
        if column == "panel" and (several := samples.index.intersection(several).tolist()):
            raise InputError(f"The rows of one sample name two panels: {some(several)}.")
        values.update(pd.Series(of_calls, dtype=object))
    for path in filter(None, [*study.clinical[::-1], study.panel_matrix, source.sample_sheet]):
        table = read_by_sample(path, column)
        listed = _looked_up(table, samples)
        values.update(listed[listed != ""])
        if column == "panel" and path == source.sample_sheet and is_panel_matrix(path):
            is_absent = (listed == "") & (values == "") & ~samples.index.isin(raw["sample"].unique())
            if is_absent.any():
                absent = some(samples.index[is_absent])
                account.notes.append(f"Samples with no panel and no row were not sequenced: {absent}.")
            return values[~is_absent]
    return values


def _looked_up(table: dict[str, str], samples: pd.DataFrame) -> pd.Series:
    """A table may name a sample by its patient, or by a TCGA barcode that is cut short."""

    def value(sample: str, patient: str) -> str | None:
        cuts = [sample[:16], sample[:15]] if sample.startswith("TCGA") else []
        return next((table[name] for name in (sample, *cuts, patient) if name in table), None)

    return pd.Series(list(map(value, samples.index, samples.patient)), samples.index, object)


def panels_in_barcodes(calls: pd.DataFrame, samples: pd.Index, most_stray: float) -> pd.Series:
    """By sample with an MSK barcode, the panel that it names, if the calls bear that out."""
    names = samples.to_series().str.extract(_MSK_BARCODE, expand=False).map(_VERSIONS).dropna()
    for name, group in names.groupby(names):
        if (genes := built_in_panel(str(name))) is not None:
            own = calls_of(calls, group.index)
            if (~is_among(own.gene[own.consequence != "noncoding"], genes)).mean() > most_stray:
                names = names.drop(group.index)
    return names
