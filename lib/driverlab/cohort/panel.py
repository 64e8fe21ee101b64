"""Which genes were sequenced: a user's list, or the signs that a file with no list comes from a panel."""

import numpy as np
import pandas as pd

from driverlab.cohort.exons import coding_lengths, site_numbers
from driverlab.cohort.gene_names import spelled_as_symbol
from driverlab.datasets.genes import panel
from driverlab.datasets.symbols import resolve_listed


def listed_panel(names: list[str], renamed: dict[str, str]) -> list[str]:
    """Approved symbols for a list. `renamed` holds what the mutations' own symbols turned out to mean."""
    resolved = resolve_listed(pd.Series([spelled_as_symbol(name) for name in names]))
    return sorted({renamed.get(name, gene) for name, gene in zip(names, resolved, strict=True)} - {""})


def inferred_panel(calls: pd.DataFrame) -> list[str] | None:
    """The genes with a coding mutation, if they are too few for an exome or mostly cancer-panel genes."""
    coding = calls.loc[calls.consequence != "noncoding", ["gene", "chrom", "pos"]]
    exome = len(coding_lengths())
    if not 0 < coding.gene.nunique() < exome / 4:
        return None
    first_at_site = np.unique(site_numbers(coding.chrom, coding.pos), return_index=True)[1]
    sites = coding.gene.iloc[first_at_site].value_counts()
    # When g of an exome's G genes are mutated, about g^2 / G of them are mutated at several sites.
    is_crowded = (sites > 1).sum() > min(10 + 4 * len(sites) ** 2 / exome, len(sites) / 2)
    is_panel = is_crowded or sites.index.isin(panel("msk/panel_410").gene).mean() > 0.5
    return sorted(coding.gene.unique()) if is_panel else None
