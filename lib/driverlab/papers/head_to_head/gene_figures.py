"""Precision against recall, for driver-gene tests on the same cohorts."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from driverlab.plots.theme import MUTED, OURS, PALETTE, mark_published


def precision_recall(scores: pd.DataFrame, ours: str, published: list[str]) -> Figure:
    """From rows of method, recall and precision: each method's mean over cohorts, on lines of equal F1."""
    figure, ax = plt.subplots(figsize=(6.5, 5))
    for f1 in (0.2, 0.4, 0.6, 0.8):
        recall = np.linspace(f1 / (2 - f1), 1, 100)
        ax.plot(recall, f1 * recall / (2 * recall - f1), color=MUTED, linewidth=0.6, linestyle=":")
        ax.annotate(f"F1 = {f1}", (1.005, f1 / (2 - f1)), color=MUTED, size="small", va="center")
    means = scores.groupby("method")[["recall", "precision"]].mean()
    cohorts, others = scores[scores.method == ours], means.drop([ours, *published])
    ax.plot(cohorts.recall, cohorts.precision, ".", color=OURS, alpha=0.35, label=f"{ours}, each cohort")
    ax.plot(*means.loc[ours], "o", color=OURS, markersize=9, label=f"{ours}, mean")
    ax.plot(others.recall, others.precision, "o", color=PALETTE[1], label="notebook 04, mean")
    mark_published(ax, means.recall[published], means.precision[published], "published, mean")
    for method, point in means.iterrows():
        side = (
            {"xytext": (7, 3), "ha": "left"}
            if method not in published
            else {"xytext": (0, 7), "ha": "center"}
        )
        ax.annotate(method, tuple(point), textcoords="offset points", size="small", **side)  # type: ignore[arg-type]
    ax.set(xlim=(-0.04, 1.12), ylim=(0, 1.05))
    ax.set(
        xlabel="Recall (share of the listed genes called)", ylabel="Precision (share of calls on the list)"
    )
    figure.legend(loc="outside upper center", ncols=4, fontsize="small", handletextpad=0.1)
    return figure
