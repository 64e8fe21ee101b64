"""Which genes were sequenced: a user's list, or the signs that a file with no list comes from a panel."""

import numpy as np
import pandas as pd
from scipy.special import bdtrc, pdtrc

from driverlab.cohort.exons import coding_lengths, site_numbers
from driverlab.cohort.gene_names import spelled_as_symbol
from driverlab.datasets.genes import panel
from driverlab.datasets.symbols import resolve_listed

UNLIKELY = 1e-3  # the chance at which a sign is no longer put down to an unusual exome


def listed_panel(names: list[str], renamed: dict[str, str]) -> list[str]:
    """Approved symbols for a list. `renamed` holds what the mutations' own symbols turned out to mean."""
    resolved = resolve_listed(pd.Series([spelled_as_symbol(name) for name in names]))
    return sorted({renamed.get(name, gene) for name, gene in zip(names, resolved, strict=True)} - {""})


def inferred_panel(calls: pd.DataFrame) -> list[str] | None:
    """The genes with a coding mutation, if they are too crowded for an exome's, or too often cancer genes."""
    coding = calls.loc[calls.consequence != "noncoding", ["sample", "gene", "chrom", "pos"]]
    lengths = coding_lengths()
    if not 0 < coding.gene.nunique() < len(lengths) / 4:
        return None
    sites = coding.iloc[np.unique(site_numbers(coding.chrom, coding.pos), return_index=True)[1]]
    # Neither a hot spot nor a cluster in one tumour is a second hit.
    hits = sites.drop_duplicates(["sample", "gene"]).gene.value_counts()
    cancer_genes = panel("msk/panel_410").gene
    is_known = hits.index.isin(cancer_genes)
    # Drivers raise these genes' share of an exome's mutated genes, but not to five times their length's.
    known_share = min(0.5, 5 * lengths[lengths.index.isin(cancer_genes)].sum() / lengths.sum())
    # When g of an exome's G other genes are mutated, about g^2 / G are hit again. Three times that passes.
    others = hits[~is_known]
    hit_again, allowed = (others > 1).sum(), 3 * len(others) ** 2 / len(lengths) + 0.1
    signs = [
        (sites.gene.value_counts() > 1).mean() > 0.5,
        is_known.mean() > 0.5,
        bdtrc(is_known.sum() - 1, len(hits), known_share) < UNLIKELY,
        hit_again > 0 and pdtrc(hit_again - 1, allowed) < UNLIKELY,
    ]
    return sorted(coding.gene.unique()) if any(signs) else None
