"""Dot plots of gene set enrichment."""

import textwrap
from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from driverlab.enrichment import short_terms
from driverlab.plots.theme import MUTED, PALETTE


def dot_plot(results: Mapping[str, pd.DataFrame], top: int = 10, alpha: float = 0.05) -> Figure:
    """For each title, the `top` sets of a table from `enrichment.enrich`. A dot grows with its overlap."""
    figure, axes = plt.subplots(
        len(results), figsize=(9, 0.6 + len(results) * (0.5 + 0.21 * top)), sharex=True, squeeze=False
    )
    libraries = sorted(set().union(*(table.library.unique() for table in results.values())))
    handles = {}
    for ax, (title, table) in zip(axes.flat, results.items(), strict=True):
        best = table[table.overlap > 0].nsmallest(top, "p_value").reset_index(drop=True)
        for library, sets in best.groupby("library"):
            colour = PALETTE[libraries.index(library) % len(PALETTE)]
            strength = -np.log10(sets.q_value.clip(lower=1e-300))
            ax.scatter(strength, sets.index, 15 + 110 * sets.overlap / best.overlap.max(), color=colour)
            handles[library.replace("_", " ")] = plt.Line2D([], [], marker="o", ls="", color=colour)
        terms = short_terms(best.term)
        labels = [
            f"{textwrap.shorten(term, 58, placeholder='…')} ({overlap}/{size})"
            for term, overlap, size in zip(terms, best.overlap, best.set_size, strict=True)
        ]
        ax.set_yticks(best.index, labels, size=8)
        ax.set(title=title if len(best) else f"{title}: no set overlaps", ylim=(top - 0.3, -0.7))
        handles[f"q = {alpha}"] = ax.axvline(-np.log10(alpha), color=MUTED, ls="--", lw=1)
    ax.set_xlabel(r"$-\log_{10} q$; in brackets, listed genes / genes of the set")
    names = sorted(handles)
    figure.legend([handles[name] for name in names], names, loc="outside lower center", ncols=4, fontsize=8)
    return figure
