"""Figures of the DRIVE notebook."""

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from driverlab.plots.theme import MUTED, OURS, mark_published

METRIC_LABELS = {"auc": "ROC AUC", "precision": "Precision at 0.5, equal classes", "recall": "Recall at 0.5"}


def agreement(panels: dict[str, tuple[pd.Series, pd.Series]]) -> Figure:
    """For each quantity, (published values, ours) on logarithmic axes, with the line of equality."""
    figure, axes = plt.subplots(1, len(panels), figsize=(3.3 * len(panels), 3.3), squeeze=False)
    for ax, (title, (published, ours)) in zip(axes.flat, panels.items(), strict=True):
        ax.loglog(published, ours, ".", color=OURS, markersize=3, alpha=0.4, rasterized=True)
        ax.axline((published.min(),) * 2, (published.max(),) * 2, color=MUTED, linestyle=":")
        ax.set(xlabel="Published", ylabel="Ours", title=title)
        ax.tick_params(which="minor", labelbottom=False, labelleft=False)
    return figure


def beside_paper(measured: dict[str, pd.DataFrame], published: pd.DataFrame) -> Figure:
    """A panel for each metric. Each table has a row for each model; `measured` has one per route."""
    figure, axes = plt.subplots(1, len(METRIC_LABELS), figsize=(9, 3), sharey=True)
    for ax, (metric, label) in zip(axes, METRIC_LABELS.items(), strict=True):
        for route, table in measured.items():
            ax.plot(table[metric], table.index, "o", label=route)
        mark_published(ax, published[metric], published.index)
        ax.set(xlabel=label, xlim=(0.25, 1.02), ylim=(len(published) - 0.5, -0.5))
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure


def thresholds(sweeps: dict[str, pd.DataFrame], published: pd.Series) -> Figure:
    """A panel for each route's table of rates by threshold, with the paper's precision and recall at 0.5."""
    figure, axes = plt.subplots(1, len(sweeps), figsize=(9, 3.4), sharey=True, squeeze=False)
    for ax, (route, sweep) in zip(axes.flat, sweeps.items(), strict=True):
        ax.plot(sweep, label=list(sweep))
        mark_published(ax, [0.5, 0.5], published[["precision", "recall"]])
        for name in ("precision", "recall"):
            ax.annotate(f"  {name}", (0.5, published[name]), size=8, va="center")
        ax.set(xlabel="Score threshold", title=route, ylim=(0, 1.02))
    axes[0, 0].set_ylabel("Rate")
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return figure


def importances(table: pd.DataFrame) -> Figure:
    """From `forest_importances`: both measures side by side, coloured by the feature's level."""
    figure, axes = plt.subplots(1, 2, figsize=(8.5, 0.9 + 0.22 * len(table)), sharey=True)
    rows = table.reset_index(drop=True).join(table.index.str.extract(r"(?P<level>.*): (?P<feature>.*)"))
    labels = {"gini": "Mean decrease in Gini impurity", "permutation": "Held-out AUC lost when shuffled"}
    for ax, (measure, label) in zip(axes, labels.items(), strict=True):
        sns.barplot(rows, x=measure, y="feature", hue="level", legend=measure == "gini", ax=ax)
        ax.set(xlabel=label, ylabel="")
    mark_published(axes[0], [0], [1], "paper's place for the B-score")
    axes[0].collections[-1].set_clip_on(False)
    axes[0].legend(loc="lower right")
    return figure
