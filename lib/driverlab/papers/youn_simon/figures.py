"""The figures of the Youn-Simon notebook."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from scipy.stats import poisson

from driverlab.plots.theme import MUTED, OURS, PALETTE, PAPER, mark_published

CALLERS = {"both": PALETTE[0], "Youn-Simon only": PALETTE[8], "Ding only": PALETTE[3]}
METHODS = {"youn_simon": "Youn-Simon", "separate_rates": "with separate rates", "ding": "Ding"}


def burden_histogram(per_tumour: pd.Series, published_most: float) -> Figure:
    """Figure 1, beside the Poisson counts that one rate for all tumours would give."""
    figure, ax = plt.subplots(figsize=(6.5, 3.2))
    sns.histplot(x=per_tumour, discrete=True, color=OURS, label="observed", ax=ax)
    counts = np.arange(per_tumour.max() + 1)
    even = len(per_tumour) * poisson.pmf(counts, per_tumour.mean())
    ax.plot(counts, even, color=PALETTE[1], label="if all tumours had one rate")
    mark_published(ax, published_most, 1, "the paper's largest count")
    ax.set(xlabel="Non-silent mutations in a tumour", ylabel="Tumours")
    ax.legend()
    return figure


def against_published(table: pd.DataFrame) -> Figure:
    """Table 4, from p_value and published by gene. Anything under 1e-6, the paper's 0, is drawn there."""
    figure, ax = plt.subplots(figsize=(8, 3.4))
    ax.plot(table.index, table.p_value.clip(1e-6), "o", color=OURS, label="measured, without scores")
    mark_published(ax, table.index, table.published.clip(1e-6), "paper, with scores")
    ax.set(yscale="log", ylabel="P-value (floor at $10^{-6}$)")
    ax.tick_params(axis="x", rotation=90)
    ax.legend()
    return figure


def calls_by_rate(called: pd.DataFrame, estimate: float, published: dict[str, float]) -> Figure:
    """Genes called (one column per method) against the background rate per megabase (the index)."""
    figure, ax = plt.subplots(figsize=(6, 3.4))
    for method, counts in called.items():
        ax.plot(counts, "o-", markersize=4, label=method)
    ax.axvline(estimate, color=MUTED, linestyle=":", label="estimated rate")
    mark_published(
        ax, [estimate] * len(published), list(published.values()), f"paper ({' and '.join(published)})"
    )
    ax.set(
        xlabel="Background rate (non-silent mutations per Mb)",
        ylabel="Genes called at 5% FDR",
        ylim=(0, None),
    )
    ax.legend()
    return figure


def mutation_map(counts: pd.DataFrame, called_by: pd.Series) -> Figure:
    """Figure 2: the genes of `called_by`, in its order, against tumours in order of their mutated genes."""
    mutated = counts.loc[called_by.index, (counts > 0).sum().sort_values(kind="stable").index] > 0
    size = (8, 1.4 + 0.16 * len(mutated))
    figure, (banner, ax) = plt.subplots(1, 2, figsize=size, width_ratios=[1, 50], sharey=True)
    banner.imshow([[CALLERS[name]] for name in called_by], aspect="auto")
    ax.imshow(mutated, aspect="auto", cmap=ListedColormap(["0.94", PAPER]), interpolation="nearest")
    banner.set_yticks(range(len(mutated)), mutated.index, size="small")
    banner.set_xticks([])
    ax.tick_params(left=False)
    ax.set_xlabel("Tumours, from the fewest mutated genes to the most (black: mutated)")
    handles = [Patch(color=colour, label=name) for name, colour in CALLERS.items()]
    figure.legend(handles=handles, loc="outside upper center", ncols=len(handles))
    return figure


def simulation_bars(table: pd.DataFrame, published: pd.DataFrame) -> Figure:
    """Table 3, from `summarise_study` and the paper's values in the same layout."""
    figure, axes = plt.subplots(1, 2, figsize=(9, 3.6))
    for ax, (outcome, label) in zip(axes, {"tp": "True", "fp": "False"}.items(), strict=True):
        ours, theirs = (x.xs(outcome, level="outcome") for x in (table, published))
        for shift, (method, name) in enumerate(METHODS.items(), -1):
            x = np.arange(len(ours)) + 0.27 * shift
            ax.bar(x, ours[method], 0.25, label=name)
            if method in theirs:
                mark_published(ax, x, theirs[method], "paper" if shift > 0 else "")
        ax.set_xticks(range(len(ours)), [f"{variation}\np < {cutoff}" for variation, cutoff in ours.index])
        ax.set(xlabel="Variation between tumours, and cut-off", ylabel=f"{label} positives (mean genes)")
    figure.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return figure


def calls_by_covariate(genes: pd.DataFrame, labels: dict[str, str]) -> Figure:
    """The share of genes `called` in each fifth of the covariates that `labels` names."""
    figure, axes = plt.subplots(1, len(labels), figsize=(7.5, 3), sharey=True)
    for ax, (column, label) in zip(axes, labels.items(), strict=True):
        share = 100 * genes.called.groupby(np.ceil(5 * genes[column].rank(pct=True))).mean()
        ax.bar(share.index, share, color=OURS)
        ax.set_xlabel(label)
    axes[0].set_ylabel("Genes called (%)")
    return figure
