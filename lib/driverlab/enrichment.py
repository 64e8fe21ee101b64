"""Are a list's genes over-represented in known gene sets?

`gene_sets` is a table of library, term and gene, as `datasets.gene_sets` returns it.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control, hypergeom

from driverlab.errors import InputError


def short_terms(terms: pd.Series) -> pd.Series:
    """Set names without the species and accession that Enrichr appends."""
    return terms.str.replace(r" Homo sapiens.*| \(GO:\d+\)", "", regex=True)


def enrich(genes: Iterable[str], sequenced: Iterable[str], gene_sets: pd.DataFrame) -> pd.DataFrame:
    """The hypergeometric test of `genes` against the genes that could have been listed, best set first.

    Columns: library, term, overlap, set_size (its sequenced genes), expected, p_value, q_value, genes.
    The q-values cover every set with a sequenced gene, in all libraries, whether it overlaps or not.
    """
    listed, background = set(genes), set(sequenced)
    if outside := sorted(listed - background):
        raise InputError(f"{len(outside)} listed genes, such as {outside[0]}, are not among those sequenced.")
    members = gene_sets[gene_sets.gene.isin(background)].reset_index(drop=True)
    sets = members.assign(hit=members.gene.isin(listed)).groupby(["library", "term"], observed=True)
    table = sets.hit.agg(overlap="sum", set_size="size").reset_index().astype({"library": str, "term": str})
    table["expected"] = table.set_size * len(listed) / max(len(background), 1)
    # Many sets share both counts, and each tail is slow.
    (overlap, size), same = np.unique(table[["overlap", "set_size"]].T, axis=1, return_inverse=True)
    table["p_value"] = hypergeom.sf(overlap - 1, len(background), size, len(listed))[same.ravel()]
    table["q_value"] = false_discovery_control(table.p_value)
    hits = members.gene.astype(object)[members.gene.isin(listed)].sort_values()
    table["genes"] = (" " + hits).groupby(sets.ngroup()).sum().str[1:].reindex(table.index, fill_value="")
    return table.sort_values("p_value", kind="stable", ignore_index=True)
