"""Which genes were sequenced: a user's list, or the signs that a file with no list comes from a panel."""

import numpy as np
import pandas as pd
from scipy.special import bdtrc, pdtrc

from driverlab.cohort.exons import coding_lengths, site_numbers
from driverlab.cohort.gene_names import spelled_as_symbol
from driverlab.datasets.cache import remembered
from driverlab.datasets.genes import panel
from driverlab.datasets.symbols import resolve_listed
from driverlab.formats.text import is_among

UNLIKELY = 1e-3  # the chance at which a sign is no longer put down to an unusual exome


@remembered
def cancer_genes() -> pd.Index:
    """The genes that a cancer panel is likeliest to hold: those of MSK-IMPACT."""
    return pd.Index(panel("msk/panel_410").gene)


def calls_of(calls: pd.DataFrame, samples: pd.Index) -> pd.DataFrame:
    is_wanted = is_among(calls["sample"], samples)
    return calls if is_wanted.all() else calls[is_wanted]


def listed_panel(names: list[str], renamed: dict[str, str]) -> list[str]:
    """Approved symbols for a list. `renamed` holds what the mutations' own symbols turned out to mean."""
    resolved = resolve_listed(pd.Series([spelled_as_symbol(name) for name in names]))
    return sorted({renamed.get(name, gene) for name, gene in zip(names, resolved, strict=True)} - {""})


def mutated_genes(calls: pd.DataFrame) -> list[str]:
    return sorted(calls.gene[calls.consequence != "noncoding"].unique())


def unseen_share(calls: pd.DataFrame) -> float:
    """Good and Turing's chance that one more coding mutation would fall in a gene that has none yet."""
    hits = calls[calls.consequence != "noncoding"].drop_duplicates(["sample", "gene"]).gene.value_counts()
    return ((hits == 1).sum() + 1) / (hits.sum() + 1)


def inferred_panel(calls: pd.DataFrame) -> list[str] | None:
    """The genes with a coding mutation, if they are too crowded for an exome's, or too often cancer genes."""
    coding = calls.loc[calls.consequence != "noncoding", ["sample", "gene", "chrom", "pos"]]
    lengths = coding_lengths()
    if not 0 < coding.gene.nunique() < len(lengths) / 4:
        return None
    sites = coding.iloc[np.unique(site_numbers(coding.chrom, coding.pos), return_index=True)[1]]
    # Neither a hot spot nor a cluster in one tumour is a second hit.
    hits = sites.drop_duplicates(["sample", "gene"]).gene.value_counts()
    is_known = hits.index.isin(cancer_genes())
    # Drivers raise these genes' share of an exome's mutated genes, but not to five times their length's.
    known_share = min(0.5, 5 * lengths[lengths.index.isin(cancer_genes())].sum() / lengths.sum())
    signs = [
        (sites.gene.value_counts() > 1).mean() > 0.5,
        is_known.mean() > 0.5,
        bdtrc(is_known.sum() - 1, len(hits), known_share) < UNLIKELY,
        crowding_p(hits[~is_known].to_numpy()) < UNLIKELY,
    ]
    return sorted(coding.gene.unique()) if any(signs) else None


def crowding_p(hits: np.ndarray) -> float:
    """The chance that an exome hits so many of its mutated passenger genes again, given each one's hits."""
    # When g of an exome's G genes are mutated, about g^2 / G are hit again. Three times that passes.
    allowed = 3 * len(hits) ** 2 / len(coding_lengths()) + 0.1
    hit_again = (hits > 1).sum()
    return float(pdtrc(hit_again - 1, allowed)) if hit_again else 1.0
