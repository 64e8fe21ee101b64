"""The paper's experiments on Ding's lung tumours: the real counts (Table 4) and a simulation (Table 3)."""

from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.stats import wilcoxon

from driverlab.genes.catalogue import SILENT, Catalogue
from driverlab.genes.simulation import draw_calls
from driverlab.genes.youn_simon.background import fit_background
from driverlab.genes.youn_simon.statistic import Terms, ding_test, scored_terms, statistic_terms
from driverlab.genes.youn_simon.tails import tail_probabilities
from driverlab.genes.youn_simon.tumour_rates import fit_tumour_rates
from driverlab.parallel import run_pieces

PASSENGERS, SILENT_GENES, DRIVERS, HITS_PER_DRIVER = 1013 + 108, 250, 20, 5
CUTOFFS = (0.005, 0.01)


def effective_lengths(catalogue: Catalogue, p: pd.Series) -> pd.Series:
    """By gene, its non-silent sites weighted by the relative rates p, scaled to sum to the coding bases."""
    weighted = catalogue.sites[:, :, SILENT + 1 :].sum(axis=2) @ p.to_numpy()
    return pd.Series(weighted * catalogue.genes.length.sum() / weighted.sum(), catalogue.genes.index)


def rate_from_quiet_genes(counts: pd.DataFrame, lengths: pd.Series) -> float:
    """Non-silent mutations per base and tumour, from the genes with at most one, given that limit.

    A Poisson count of mean m that is at most 1 is 1 with probability m / (1 + m). The likelihood peaks
    where these add up to the number seen.
    """
    total = counts.sum(axis=1)
    bases = lengths[total <= 1] * counts.shape[1]
    return brentq(
        lambda rate: (rate * bases / (1 + rate * bases)).sum() - (total == 1).sum(), 0, 1, xtol=1e-15
    )


def quiet_counts(counts: pd.DataFrame) -> np.ndarray:
    """By tumour, its mutations in the genes that have at most one."""
    return counts[counts.sum(axis=1) <= 1].sum().to_numpy()


def count_terms(counts: pd.DataFrame, lengths: pd.Series, rate: float) -> Terms:
    """The score-free statistic for counts by gene and tumour, with tumours' rates that average `rate`."""
    passengers = quiet_counts(counts)
    tumours = fit_tumour_rates(passengers, passengers.mean() / rate)
    gene, tumour = np.nonzero(counts.to_numpy())
    sizes = np.tile(np.bincount(tumours.classes), (len(counts), 1))
    calls = pd.DataFrame({"gene": gene, "tumour": tumour, "score": 0})
    return statistic_terms(lengths.to_numpy()[:, None], tumours, sizes, calls)


def simulation_study(
    catalogue: Catalogue, p: pd.Series, passengers: np.ndarray, replicates: int, random_state: int = 0
) -> pd.DataFrame:
    """Section 3.1 on a catalogue's genes: variation, replicate, method, cutoff, tp and fp.

    Tumours are drawn in proportion to `passengers`; under high variation the top ten weigh ten times more.
    """
    high = passengers * np.where(pd.Series(passengers).rank(method="first", ascending=False) <= 10, 10, 1)
    empty = replace(catalogue, calls=catalogue.calls[:0], panel=np.zeros(len(passengers), int))
    run = partial(_replicate, empty, p.to_numpy(), {"moderate": passengers, "high": high}, random_state)
    rows = [row for piece in run_pieces(run, range(replicates)) for row in piece]
    return pd.DataFrame(rows, columns=["variation", "replicate", "method", "cutoff", "tp", "fp"])


def _replicate(
    empty: Catalogue, p: np.ndarray, burdens: dict[str, np.ndarray], seed: int, replicate: int
) -> list[tuple]:
    rng, genes, rows = np.random.default_rng([seed, replicate]), empty.genes.index, []
    weights = empty.sites * p[:, None]
    for variation, burden in burdens.items():
        tumours = rng.choice(len(burden), PASSENGERS, p=burden / burden.sum())
        calls = [draw_calls(empty, weights, tumours, rng)]
        # The paper does not say where drivers fall. Here any tumour is as likely as the next.
        drivers = rng.choice(len(genes), DRIVERS, replace=False)
        hit = rng.integers(len(burden), size=DRIVERS * HITS_PER_DRIVER)
        planted = draw_calls(empty, weights * (np.arange(weights.shape[2]) != SILENT), hit, rng)
        calls.append(planted.assign(gene=np.repeat(drivers, HITS_PER_DRIVER)))
        cohort = replace(empty, calls=pd.concat(calls, ignore_index=True))
        searched = genes[rng.permutation(len(genes))[:SILENT_GENES]]
        p_values = {"ding": ding_test(cohort, searched).set_index("gene").p_value[genes].to_numpy()}
        for method, separate_rates in (("youn_simon", False), ("separate_rates", True)):
            background = fit_background(cohort, searched, separate_rates)
            p_values[method] = tail_probabilities(*scored_terms(cohort, background, "none"))
        for (method, values), cutoff in product(p_values.items(), CUTOFFS):
            true = (values[drivers] < cutoff).sum()
            rows.append((variation, replicate, method, cutoff, true, (values < cutoff).sum() - true))
    return rows


def summarise_study(runs: pd.DataFrame) -> pd.DataFrame:
    """By variation, cutoff and tp or fp: each method's mean, and Wilcoxon's p that Youn-Simon beats Ding."""
    rows = {}
    for (variation, cutoff), part in runs.groupby(["variation", "cutoff"], sort=False):
        for outcome, better in (("tp", "greater"), ("fp", "less")):
            wide = part.pivot(index="replicate", columns="method", values=outcome)
            gain = wide.youn_simon - wide.ding
            p_value = wilcoxon(gain, alternative=better).pvalue if gain.any() else 1.0
            rows[variation, cutoff, outcome] = {**wide.mean()[::-1], "wilcoxon": p_value}
    return pd.DataFrame.from_dict(rows, "index").rename_axis(["variation", "cutoff", "outcome"])
