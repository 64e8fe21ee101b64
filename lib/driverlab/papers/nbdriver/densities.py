"""How far apart the contexts of drivers and passengers are: the paper's statistic, and a real distance."""

from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np
import pandas as pd
from scipy.spatial.distance import jensenshannon
from scipy.special import log_expit, softmax

from driverlab.features.context import ContextEncoder, Encoding
from driverlab.models.kde import BANDWIDTHS, best_bandwidth, log_density
from driverlab.models.kernel_sums import log_kernel_sums
from driverlab.parallel import run_pieces

# The two samples that each contrast compares. Two that share a name are the same draw.
CONTRASTS = {
    "true labels": ("drivers", "passengers"),
    "random labels": ("all", "all again"),
    "driver against driver": ("drivers", "drivers again"),
}
SHUFFLES = ["true labels", "shuffled within genes", "shuffled globally"]


def own_densities(sample: np.ndarray) -> np.ndarray:
    """The density of a sample's tuned KDE at that same sample's points, scaled to sum to one."""
    return softmax(log_density(sample, sample, best_bandwidth(sample, BANDWIDTHS, cv=3)))


def _published_runs(
    mutations: pd.DataFrame, contrasts: Sequence[str], runs: int, draws: int, seed: int, encoding: Encoding
) -> pd.DataFrame:
    X, label = ContextEncoder(*encoding).fit_transform(mutations).to_numpy(), mutations.label.to_numpy()
    pools = {"drivers": X[label == 1], "passengers": X[label == 0], "all": X}
    needed = {name for contrast in contrasts for name in CONTRASTS[contrast]}
    found = []
    for run in range(runs):
        densities = {}
        for name in needed:
            pool = pools[name.removesuffix(" again")]
            # Seeded without the encoding, so that all encodings are compared on the same draws.
            densities[name] = own_densities(
                np.random.default_rng([seed, run, *name.encode()]).choice(pool, draws)
            )
        found += [
            (*encoding, c, jensenshannon(*(densities[name] for name in CONTRASTS[c]))) for c in contrasts
        ]
    return pd.DataFrame(found, columns=["window", "kind", "contrast", "distance"])


def published_distances(
    mutations: pd.DataFrame,
    encodings: Iterable[Encoding],
    runs: int = 30,
    contrasts: Sequence[str] = tuple(CONTRASTS),
    random_state: int = 0,
) -> pd.DataFrame:
    """The statistic of Table 3, as published, a row for each run: window, kind, contrast, distance.

    Each run draws 1,100 rows a side with replacement (fewer, if there are fewer drivers), and compares
    the two vectors of `own_densities` entry by entry, although the entries belong to unrelated points.
    """
    draws = min(1100, int(mutations.label.sum()))
    work = partial(_published_runs, mutations, contrasts, runs, draws, random_state)
    return pd.concat(run_pieces(work, encodings), ignore_index=True)


def distance_table(runs: pd.DataFrame) -> pd.DataFrame:
    """By window, each contrast's median, and p_value: the share of random runs above the true median."""
    table = runs.pivot_table("distance", "window", "contrast", "median", sort=False)
    random = runs[runs.contrast == "random labels"]
    exceeds = random.distance > random.window.map(table["true labels"])
    return table.assign(p_value=exceeds.groupby(random.window).mean())


def _divergence(
    X: np.ndarray, labels: np.ndarray, fit: np.ndarray, score: np.ndarray, grid: np.ndarray
) -> np.ndarray:
    classes = [X[fit & (labels == label)] for label in (0, 1)]
    log_q, log_p = (log_kernel_sums(X[score], points, grid) - np.log(len(points)) for points in classes)
    log_ratio, driver = log_p - log_q, labels[score] == 1
    halves = log_expit(log_ratio[driver]).mean(axis=0) + log_expit(-log_ratio[~driver]).mean(axis=0)
    return 1 + halves / (2 * np.log(2))


def held_out_js(
    X: np.ndarray, labels: np.ndarray, groups: np.ndarray | None = None, random_state: int | Sequence[int] = 0
) -> float:
    """The Jensen-Shannon distance between two classes, from 0 (the same) to 1 (no overlap).

    Its square is the mean of E_p[log2 2p/(p+q)] and E_q[log2 2q/(p+q)]. Half of the rows fit the KDEs p
    and q, a quarter choose their bandwidth, and both are evaluated on the last quarter. Rows of one group
    stay together. Errors in p and q lower the expected result, so it is a lower bound.
    """
    codes, names = pd.factorize(np.arange(len(X)) if groups is None else groups)
    quarter = np.random.default_rng(random_state).permutation(len(names))[codes] % 4
    divergence = partial(_divergence, X, labels, quarter < 2)
    best = divergence(quarter == 2, BANDWIDTHS).argmax()
    return float(np.sqrt(divergence(quarter == 3, BANDWIDTHS[[best]]).clip(0).item()))


def _held_out_runs(mutations: pd.DataFrame, runs: int, seed: int, encoding: Encoding) -> pd.DataFrame:
    X = ContextEncoder(*encoding).fit_transform(mutations).to_numpy()
    rng, label, found = np.random.default_rng(seed), mutations.label, []
    for run in range(runs):
        labellings = [label, label.groupby(mutations.gene).transform(rng.permutation), rng.permutation(label)]
        for name, labels in zip(SHUFFLES, labellings, strict=True):
            found.append(
                (*encoding, name, held_out_js(X, np.asarray(labels), mutations.codon.to_numpy(), [seed, run]))
            )
    return pd.DataFrame(found, columns=["window", "kind", "contrast", "distance"])


def held_out_distances(
    mutations: pd.DataFrame, windows: Iterable[int], runs: int, random_state: int = 0
) -> pd.DataFrame:
    """`held_out_js` with codons held out, for true and shuffled labels, laid out as `published_distances`.

    It uses 3-mer counts, which every window has, and which learn no weights from the held-out rows.
    """
    encodings = [Encoding(window, "count 3") for window in windows]
    return pd.concat(
        run_pieces(partial(_held_out_runs, mutations, runs, random_state), encodings), ignore_index=True
    )
