"""The lung adenocarcinomas of Ding et al. (2008), as counts: no positions, types or silent calls."""

import pandas as pd

from driverlab.datasets.cache import cached_table
from driverlab.datasets.fetch import fetch
from driverlab.datasets.genes import panel
from driverlab.datasets.r_files import read_r_table
from driverlab.datasets.symbols import resolve_listed


@cached_table
def ding_counts() -> pd.DataFrame:
    """Non-silent mutations by gene (rows) and tumour (columns), with the unmutated ones of both."""
    counts = read_r_table(fetch("ding/counts"))
    counts = counts.groupby(resolve_listed(counts.index.to_series())).sum()
    genes = counts.index.union(panel("ding/panel").gene).rename("gene")
    tumours = read_r_table(fetch("ding/tumours")).index.astype(str).rename(None)
    return counts.reindex(index=genes, columns=tumours, fill_value=0).astype(int)
