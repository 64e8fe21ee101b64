"""Do a gene's mutations gather at one codon, or at a few adjacent ones, more than chance allows?

The test takes each gene's number of mutations as given. So it needs no background rate, and under the null
it is independent of any test of that number.
"""

import numpy as np
import pandas as pd
from scipy.stats import betabinom

from driverlab.datasets.sites import SITE_SUBSTITUTIONS
from driverlab.genes.catalogue import INFRAME, MISSENSE, NONSENSE, SILENT, Catalogue, kind_counts

CLUSTER_CODONS = 5  # codons
ARTEFACT_DECAY = 0.3  # of the artefacts seen in m tumours, the share taken to be seen in m + 1
CLUSTERED = [MISSENSE, NONSENSE, INFRAME]
C_TO_T, CPG_TO_T = SITE_SUBSTITUTIONS.index("C>T"), SITE_SUBSTITUTIONS.index("CpG>T")


def codon_shape(catalogue: Catalogue, calls: pd.DataFrame, rates: np.ndarray) -> float:
    """The gamma shape of codons' mutation rates, from how often silent mutations strike one base twice.

    Sequence context and artefacts make some bases far more mutable than others. Rates of shape a
    multiply the number of such pairs by 1 + 1/a; a codon averages two bases that change the amino acid.
    """
    silent, sites = calls[calls.effect == SILENT], catalogue.sites[:, :, SILENT]
    n, at_base = catalogue.per_gene(silent), silent.groupby(["gene", "pos"]).size()
    same_change = sites @ rates**2 / np.maximum((sites @ rates) ** 2, 1e-300)
    by_chance = 1.3 * (n * (n - 1) / 2) @ same_change  # a base often has more than one silent change
    pairs = (at_base * (at_base - 1) / 2).sum()
    excess = (pairs + 8) / (by_chance + 2) - 1  # with no data, four times as many as by chance
    return 2 / max(excess, 0.5)


def clustering_test(catalogue: Catalogue, calls: pd.DataFrame) -> pd.DataFrame:
    """By gene: p_clustering of missense, nonsense and in-frame calls, and the most tumours at one codon."""
    genes = catalogue.genes
    rates = (kind_counts(calls) + 0.5) / catalogue.sites_per_tumour
    shape = codon_shape(catalogue, calls, rates)
    calls = calls[calls.effect.isin(CLUSTERED)]
    # Positions serve every isoform and need no protein change; residues also join a codon's three bases.
    by_residue = 2 * (calls.residue > 0).sum() > len(calls)
    calls = calls[calls.residue > 0] if by_residue else calls.assign(residue=calls.pos // 3)
    calls = calls.drop_duplicates(["gene", "tumour", "residue"])
    calls = calls.assign(hot=calls.cpg * (calls.kind == C_TO_T))
    codons = calls.groupby(["gene", "residue"]).hot.agg(["size", "mean"]).reset_index()
    gene, hits, hot = codons.gene.to_numpy(), codons["size"].to_numpy(), codons["mean"].to_numpy()

    # The share of a gene's mutations due at an average codon, at one with no CpG, and for a CpG on top.
    sites = catalogue.sites[:, :, [MISSENSE, NONSENSE]].sum(axis=2)
    per_cpg = rates[CPG_TO_T] / (sites @ rates)
    average = 3 / genes.length.to_numpy()
    plain, for_cpg = (average * (1 - sites[:, CPG_TO_T] * per_cpg))[gene], 1.3 * per_cpg[gene]
    n = catalogue.per_gene(calls)[gene]

    # One codon: its tail over its share, which is Bonferroni's bound with the shares as weights.
    at_cpg = _at_least(hits, n, 2 * shape, plain + for_cpg) / (plain + for_cpg)
    single = np.where(hits > 1, hot * at_cpg + (1 - hot) * _at_least(hits, n, shape, plain) / plain, 1)

    # A window that starts at one of the n mutations, and holds so many of the others.
    key = gene.astype(np.int64) * 10**9 + codons.residue.to_numpy()
    ends = np.searchsorted(key, key + CLUSTER_CODONS)
    inside, cpgs = (np.append(0, np.cumsum(x))[ends] - (np.cumsum(x) - x) for x in (hits, hot))
    share = np.maximum(CLUSTER_CODONS * plain + cpgs * for_cpg, CLUSTER_CODONS * average[gene])
    others = np.where(inside > hits, inside - 1, 0)
    window = np.where(others > 0, n * _at_least(others, n - 1, shape * CLUSTER_CODONS**0.8, share, seen=1), 1)

    best = (
        pd.DataFrame({"p": 2 * np.minimum(single, window), "hits": hits})
        .groupby(gene)
        .agg({"p": "min", "hits": "max"})
    )
    best = best.reindex(range(len(genes))).set_axis(genes.index)
    return pd.DataFrame(
        {
            "p_clustering": best.p.fillna(1).clip(1e-300, 1),
            "most_at_one_codon": best.hits.fillna(0).astype(int),
        }
    )


def artefact_chances(catalogue: Catalogue, calls: pd.DataFrame, most_at_one_codon: pd.Series) -> np.ndarray:
    """By gene, the chance that its hot spot is a recurring error, if that is all one change at one base.

    Errors spare no kind of site. So the share of silent sites struck three times or more tells how many
    such false hot spots the cohort holds. C>T is left out of that share: at CpGs it recurs by chance.
    """
    site = ["gene", "pos", "kind"]
    silent = calls[(calls.effect == SILENT) & (calls.kind != C_TO_T)].groupby(site).size()
    by_gene = calls[calls.effect.isin(CLUSTERED)].groupby(site).size().groupby("gene").agg(["max", "size"])
    repeats, sites = by_gene.reindex(range(len(catalogue.genes)), fill_value=0).to_numpy().T
    chance = sites * (silent >= 3).sum() / max(len(silent), 1) * ARTEFACT_DECAY ** (repeats - 3.0)
    return np.where(repeats >= np.maximum(3, most_at_one_codon), chance, 0)


def _at_least(hits: np.ndarray, n: np.ndarray, shape: float, share: np.ndarray, seen: int = 0) -> np.ndarray:
    """The beta-binomial chance that `hits` of `n` mutations fall in a stretch that already holds `seen`."""
    result = np.ones(len(hits))
    rows = np.flatnonzero((hits + seen > 1) & (hits > 5 * n * share))  # anything less is no surprise
    k, trials, a = hits[rows, None], n[rows, None], shape + seen
    b = shape * (1 / share[rows, None] - 1)
    # scipy's sf is 1 - cdf, which has no digits left here. Add the first terms, and bound the rest.
    terms = betabinom.pmf(k + np.arange(3), trials, a, b)
    ratio = np.maximum(
        terms[:, 2] / np.maximum(terms[:, 1], 1e-300), (trials - k - 2).clip(0)[:, 0] / (trials + b - k)[:, 0]
    )
    result[rows] = terms[:, 0] + terms[:, 1] + terms[:, 2] / (1 - ratio.clip(0, 0.999))
    return result
