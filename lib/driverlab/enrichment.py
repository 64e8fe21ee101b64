"""Are a list's genes over-represented in known gene sets?

`gene_sets` is a table of library, term and gene, as `datasets.gene_sets` returns it.
"""

from collections import Counter
from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control, hypergeom

from driverlab.cohort.model import Cohort
from driverlab.datasets.gene_sets import pathway_sets
from driverlab.errors import InputError

# GSEA's default limits, in genes. A tiny set wins on two genes, and a huge one names no mechanism.
SMALLEST_PATHWAY, LARGEST_PATHWAY = 15, 500
FEWEST_IN_A_PATHWAY = 2  # one gene in a set is no pattern
SAME_GENES = 0.5  # a set adds little once more than this share of its listed genes is in one better set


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
    members = gene_sets[gene_sets.gene.isin(background)]
    sets = members.groupby(["library", "term"], observed=True)
    table = sets.size().reset_index(name="set_size").astype({"library": str, "term": str})
    is_hit = members.gene.isin(listed).to_numpy()
    hits: list[list[str]] = [[] for _ in range(len(table))]
    for number, gene in zip(sets.ngroup()[is_hit], members.gene[is_hit], strict=True):
        hits[number].append(gene)
    table.insert(2, "overlap", np.array([len(genes) for genes in hits], int))
    table["expected"] = table.set_size * len(listed) / max(len(background), 1)
    # Many sets share both counts, and each tail is slow.
    (overlap, size), same = np.unique(table[["overlap", "set_size"]].T, axis=1, return_inverse=True)
    table["p_value"] = hypergeom.sf(overlap - 1, len(background), size, len(listed))[same.ravel()]
    table["q_value"] = false_discovery_control(table.p_value)
    table["genes"] = pd.Series([" ".join(sorted(genes)) for genes in hits], dtype=object)
    return table.sort_values("p_value", kind="stable", ignore_index=True)


def collapse(table: pd.DataFrame) -> pd.DataFrame:
    """Of a table from `enrich`, the sets that do not rest on the genes of a better one.

    `similar` counts the sets that each stands for. The q-values still allow for every set tested.
    """
    table = table[table.overlap >= FEWEST_IN_A_PATHWAY].sort_values("p_value", kind="stable")
    kept: dict[int, set[str]] = {}
    similar: Counter[int] = Counter()
    for row, text in enumerate(table.genes):
        genes = set(text.split())
        closest = max(kept, key=lambda better: len(genes & kept[better]), default=None)
        if closest is not None and len(genes & kept[closest]) > SAME_GENES * len(genes):
            similar[closest] += 1
        else:
            kept[row] = genes
    counts = np.array([similar[row] for row in kept], int)
    return table.iloc[list(kept)].assign(similar=counts).reset_index(drop=True)


def pathways(drivers: Iterable[str], tested: Iterable[str], cohort: Cohort) -> pd.DataFrame:
    """The pathways that a cohort's driver genes share: `enrich` on `pathway_sets`, and then `collapse`.

    The background is the `tested` genes that are `Cohort.widely_sequenced`. Against the
    genome, any few genes of a cancer panel would look enriched. `attrs["notes"]` names drivers left out.
    """
    drivers = set(drivers)
    background = set(cohort.widely_sequenced(sorted(drivers.union(tested))))
    sets = pathway_sets()
    sizes = sets.groupby(["library", "term"], observed=True).gene.transform("size")
    sets = sets[sizes.between(SMALLEST_PATHWAY, LARGEST_PATHWAY)]
    table = collapse(enrich(drivers & background, background, sets))
    table.attrs["notes"] = []
    if left_out := sorted(drivers - background):
        table.attrs["notes"].append(
            f"Pathways leave out the genes that many tumours were not sequenced for: {', '.join(left_out)}."
        )
    return table
