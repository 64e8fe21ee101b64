"""Somatic calls of METABRIC's 173-gene panel (Pereira et al. 2016), on GRCh37."""

import pandas as pd

from driverlab.datasets.cache import cached_table
from driverlab.datasets.fetch import fetch
from driverlab.datasets.tumours import CALL_COLUMNS, tidy_calls


@cached_table
def metabric_calls() -> pd.DataFrame:
    """cBioPortal's MAF, whose symbols are the panel."""
    maf = pd.read_csv(
        fetch("metabric/maf"), sep="\t", skiprows=1, usecols=lambda name: name in CALL_COLUMNS, dtype=str
    )
    return tidy_calls(maf)


@cached_table
def metabric_samples() -> pd.DataFrame:
    """By sample, which is also the patient, the sequenced tumours: has_normal (a matched normal sample).

    The MAF's header lists more patients than were sequenced.
    """
    table = pd.read_csv(fetch("metabric/patients"), sep="\t", index_col="sample")
    names = pd.read_csv(fetch("metabric/ids"), sep="\t", index_col="sample").metabricId
    return table.pair.notna().to_frame("has_normal").rename(index=names.to_dict())


@cached_table
def metabric_locations() -> pd.DataFrame:
    """By location, the mutations of the study's own list. It has the non-coding ones that the MAF lacks."""
    table = pd.read_csv(fetch("metabric/mutations"), sep="\t", usecols=["location"])
    return table.location.value_counts().to_frame("mutations")
