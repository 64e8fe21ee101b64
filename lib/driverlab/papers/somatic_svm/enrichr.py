"""Enrichment the way that Enrichr reports it, offline, and fast enough to repeat on random lists."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import gammaln
from scipy.stats import false_discovery_control

GENOME = 20_000  # Enrichr's background, whatever was sequenced


def upper_tails(overlap: np.ndarray, set_size: np.ndarray, listed: int) -> np.ndarray:
    """`hypergeom.sf(overlap - 1, GENOME, set_size, listed)`, as one sum over all the terms of all sets."""
    log_factorial = gammaln(np.arange(GENOME + 1) + 1)

    def log_choose(n: np.ndarray | int, k: np.ndarray | int) -> np.ndarray:
        return log_factorial[n] - log_factorial[k] - log_factorial[n - k]

    pairs, pair_of_set = np.unique(set_size * (GENOME + 1) + overlap, return_inverse=True)
    sizes, lowest = np.divmod(pairs, GENOME + 1)
    terms = np.minimum(sizes, listed) - lowest + 1
    starts = terms.cumsum() - terms
    size = sizes.repeat(terms)
    hits = np.arange(terms.sum()) + (lowest - starts).repeat(terms)
    log_ways = log_choose(size, hits) + log_choose(GENOME - size, listed - hits)
    tails = np.add.reduceat(np.exp(log_ways - log_choose(GENOME, listed)), starts)
    return tails.clip(max=1)[pair_of_set]


class Enrichr:
    """Tests gene lists against a table of library, term and gene, as gseapy does for each library."""

    def __init__(self, gene_sets: pd.DataFrame) -> None:
        by_set = gene_sets.groupby(["library", "term"], observed=True)
        self.sets = by_set.size().rename("set_size").reset_index().astype({"library": "category"})
        column, self.genes = pd.factorize(gene_sets.gene)
        self.members = csr_array((np.ones(len(column), int), (by_set.ngroup(), column)))

    def __call__(self, genes: list[str]) -> pd.DataFrame:
        """A table like that of `enrichment.enrich`, but against the whole genome.

        Its q-values cover one library at a time, and only the sets that overlap the list.
        """
        overlap = self.members @ self.genes.isin(genes)
        table = self.sets.assign(overlap=overlap)[overlap > 0]
        p_values = upper_tails(table.overlap.to_numpy(), table.set_size.to_numpy(), len(set(genes)))
        q_values = np.empty(len(table))
        for rows in table.groupby("library", observed=True).indices.values():
            q_values[rows] = false_discovery_control(p_values[rows])
        table = table.assign(p_value=p_values, q_value=q_values)
        return table.sort_values("p_value", kind="stable", ignore_index=True)


def enrichr(gene_lists: Mapping[str, list[str]], gene_sets: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """For each list, the table of `Enrichr`, with plain text in library and term."""
    test = Enrichr(gene_sets)
    return {name: test(genes).astype({"library": str, "term": str}) for name, genes in gene_lists.items()}
