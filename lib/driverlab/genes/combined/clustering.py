"""Do a gene's mutations gather at one codon, or at a few adjacent ones, more than chance allows?

The test takes each gene's number of mutations as given. So it needs no background rate, and under the null
it is independent of any test of that number.
"""

import numpy as np
import pandas as pd
from scipy.stats import betabinom

from driverlab.datasets.sites import SITE_SUBSTITUTIONS
from driverlab.genes.catalogue import (
    INFRAME,
    MISSENSE,
    NONSENSE,
    SILENT,
    Catalogue,
    has_effect,
    kind_counts,
    places,
)
from driverlab.genes.combined import tuning

CLUSTERED = [MISSENSE, NONSENSE, INFRAME]
C_TO_T, CPG_TO_T = SITE_SUBSTITUTIONS.index("C>T"), SITE_SUBSTITUTIONS.index("CpG>T")


def codon_shape(catalogue: Catalogue, calls: pd.DataFrame, guarded: bool) -> float:
    """The gamma shape of codons' mutation rates, from how often silent mutations strike one base twice.

    Sequence context makes some bases far more mutable than others. Rates of shape a multiply the number
    of such pairs by 1 + 1/a; a codon averages two bases that change the amino acid.
    """
    silent, sites = calls[calls.effect == SILENT], catalogue.sites[:, :, SILENT]
    rates = _rates(catalogue, calls)
    n, at_base = catalogue.per_gene(silent), np.unique(places(silent.gene, silent.pos), return_counts=True)[1]
    same_change = sites @ rates**2 / np.maximum((sites @ rates) ** 2, 1e-300)
    by_chance = tuning.CHANGES_PER_BASE * (n * (n - 1) / 2) @ same_change
    pairs = (at_base * (at_base - 1) / 2).sum()
    prior_pairs, prior_by_chance = tuning.PAIRS_PRIOR
    excess = (pairs + prior_pairs) / (by_chance + prior_by_chance) - 1
    return 2 / np.clip(excess, tuning.LEAST_PAIRS_EXCESS, tuning.MOST_PAIRS_EXCESS if guarded else None)


def clustering_test(
    catalogue: Catalogue, calls: pd.DataFrame, shape: float, hotspots: pd.DataFrame
) -> pd.DataFrame:
    """By gene: p_clustering of missense, nonsense and in-frame calls, and the most tumours at one codon.

    Bonferroni's bound joins the best codon, the best window and, in a gene that has some, the `hotspots`.
    """
    codons = _with_shares(_struck_codons(calls), catalogue, _rates(catalogue, calls))
    p, most = np.ones(len(catalogue.genes)), np.zeros(len(catalogue.genes), int)
    np.minimum.at(p, codons.gene, 2 * np.minimum(_at_one_codon(codons, shape), _in_window(codons, shape)))
    np.maximum.at(most, codons.gene, codons.hits)

    listed = hotspots.assign(gene=catalogue.genes.index.get_indexer(hotspots.gene))
    at_listed = _at_listed(codons, listed.drop_duplicates(["gene", "residue"]), shape)
    p[at_listed.index] = 2 * np.minimum(p[at_listed.index], at_listed)
    return pd.DataFrame({"p_clustering": p.clip(1e-300, 1), "most_at_one_codon": most}, catalogue.genes.index)


def _at_one_codon(codons: pd.DataFrame, shape: float) -> np.ndarray:
    """Each codon's tail over its share, which is Bonferroni's bound with the shares as weights."""
    hits, n, hot, plain = (codons[name].to_numpy() for name in ("hits", "n", "hot", "plain"))
    with_cpg = plain + codons.for_cpg.to_numpy()
    at_cpg = _at_least(hits, n, 2 * shape, with_cpg) / with_cpg
    elsewhere = _at_least(hits, n, shape, plain) / plain
    return np.where(hits > 1, hot * at_cpg + (1 - hot) * elsewhere, 1)


def _in_window(codons: pd.DataFrame, shape: float) -> np.ndarray:
    """That a window which starts at one of the gene's n mutations holds as many others as each codon's."""
    width, n = tuning.CLUSTER_CODONS, codons.n.to_numpy()
    inside, cpgs = _window_sums(codons, codons.hits), _window_sums(codons, codons.hot)
    share = np.maximum(width * codons.plain + cpgs * codons.for_cpg, width * codons.average).to_numpy()
    others = np.where(inside > codons.hits, inside - 1, 0)
    tail = _at_least(others, n - 1, shape * width**tuning.WINDOW_POWER, share, seen=1)
    return np.where(others > 0, n * tail, 1)


def _at_listed(codons: pd.DataFrame, listed: pd.DataFrame, shape: float) -> pd.Series:
    """By gene that has listed residues, the chance that they hold so many of its mutations together."""
    codons = codons[codons.gene.isin(listed.gene)]
    genes = codons.groupby("gene")[["n", "average", "for_cpg"]].first()
    struck = codons[np.isin(_places(codons), _places(listed))].groupby("gene")[["hits", "hot"]].sum()
    struck, size = struck.reindex(genes.index, fill_value=0), listed.gene.value_counts()[genes.index]
    share = size * genes.average + np.maximum(struck.hot, tuning.LISTED_CPG_SHARE * size) * genes.for_cpg
    shapes = shape * size.to_numpy() ** tuning.WINDOW_POWER
    return pd.Series(
        _at_least(struck.hits.to_numpy(), genes.n.to_numpy(), shapes, share.to_numpy()), genes.index
    )


def _with_shares(codons: pd.DataFrame, catalogue: Catalogue, rates: np.ndarray) -> pd.DataFrame:
    """Add the gene's n hits, and the share of them due at an average codon, at a plain one, and for a CpG."""
    sites = catalogue.sites[:, :, MISSENSE] + catalogue.sites[:, :, NONSENSE]
    per_cpg = rates[CPG_TO_T] / (sites @ rates)
    average = 3 / catalogue.genes.length.to_numpy()
    plain = average * (1 - sites[:, CPG_TO_T] * per_cpg)
    gene = codons.gene.to_numpy()
    return codons.assign(
        n=np.bincount(gene, codons.hits).astype(int)[gene],
        average=average[gene],
        plain=plain[gene],
        for_cpg=tuning.CHANGES_PER_BASE * per_cpg[gene],
    )


def _rates(catalogue: Catalogue, calls: pd.DataFrame) -> np.ndarray:
    return (kind_counts(calls) + 0.5) / catalogue.sites_per_tumour


def _struck_codons(calls: pd.DataFrame) -> pd.DataFrame:
    """In order: gene, residue, hits (tumours) and hot (the share of those that are C>T at a CpG)."""
    calls = calls[has_effect(calls, CLUSTERED)]
    # Positions serve every isoform and need no protein change; residues also join a codon's three bases.
    by_residue = 2 * (calls.residue > 0).sum() > len(calls)
    calls = calls[calls.residue > 0] if by_residue else calls.assign(residue=calls.pos // 3)
    _, first, codon = np.unique(_places(calls), return_index=True, return_inverse=True)
    is_new = ~pd.Index(places(codon, calls.tumour)).duplicated()
    hits = np.bincount(codon[is_new])
    hot = np.bincount(codon, is_new * calls.cpg.to_numpy() * (calls.kind.to_numpy() == C_TO_T)) / hits
    return calls[["gene", "residue"]].iloc[first].assign(hits=hits, hot=hot)


def _places(codons: pd.DataFrame) -> np.ndarray:
    return places(codons.gene, codons.residue)


def _window_sums(codons: pd.DataFrame, values: pd.Series) -> np.ndarray:
    """The sum of the values over the window that starts at each codon."""
    place, before = _places(codons), np.append(0, np.cumsum(values))
    return before[np.searchsorted(place, place + tuning.CLUSTER_CODONS)] - before[:-1]


def _at_least(
    hits: np.ndarray, n: np.ndarray, shape: float | np.ndarray, share: np.ndarray, seen: int = 0
) -> np.ndarray:
    """The beta-binomial chance that `hits` of `n` mutations fall in a stretch that already holds `seen`."""
    result = np.ones(len(hits))
    rows = np.flatnonzero((hits + seen > 1) & (hits > 5 * n * share))  # anything less is no surprise
    k, trials = hits[rows], n[rows]
    shapes = np.broadcast_to(shape, len(hits))[rows]
    a, b = shapes + seen, shapes * (1 / share[rows] - 1)
    # scipy's sf is 1 - cdf, which has no digits left here. Add the first terms, and bound the rest.
    first, second, third = betabinom.pmf(k + np.arange(3)[:, None], trials, a, b)
    limit = (trials - k - 2).clip(0) / (trials + b - k)
    ratio = np.maximum(third / np.maximum(second, 1e-300), limit)
    result[rows] = first + second + third / (1 - ratio.clip(0, 0.999))
    return result
