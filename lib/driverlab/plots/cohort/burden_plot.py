"""How many mutations each tumour has."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from driverlab.cohort.model import CONSEQUENCES, Cohort
from driverlab.cohort.patients import coding_bases
from driverlab.plots.theme import CLASS_COLOURS, OURS


def comparable_burden(cohort: Cohort) -> pd.Series:
    """By sample, its coding mutations: per megabase if tumours differ in their panel. Named by its unit."""
    counts, panel = cohort.sample_table.burden, cohort.panel_of
    if panel.nunique() == 1:
        return counts.rename("Coding mutations")
    megabases = {name: coding_bases(cohort.panels.get(name)) / 1e6 for name in panel.unique()}
    return (counts / panel.map(megabases).astype(float)).rename("Coding mutations per Mb")


def use_burden_scale(ax: Axes, highest: float) -> None:
    """A logarithmic y axis, since one tumour can have a thousand times another's, with a place for 0."""
    ax.set_yscale("symlog", linthresh=1, linscale=0.3)
    ax.set_ylim(0, max(1.5 * highest, 2))
    ticks = 10 ** np.arange(np.log10(ax.get_ylim()[1]))
    ax.set_yticks(ticks)
    ax.yaxis.set_major_formatter("{x:,.0f}")
    ax.minorticks_off()


def burden(cohort: Cohort) -> Figure:
    """Each tumour's coding mutations, in order, and the cohort's mutations by consequence."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.3), width_ratios=[3, 2], layout="none")
    figure.subplots_adjust(0.1, 0.16, 0.99, 0.97, wspace=0.3)  # fixed labels need no slow search for a layout
    values = comparable_burden(cohort).sort_values(kind="stable")
    rank = np.arange(1, len(values) + 1)
    hypermutated = cohort.sample_table.hypermutated[values.index].to_numpy(bool)
    left.plot(rank[~hypermutated], values[~hypermutated], "o", markersize=3, color=OURS, clip_on=False)
    if hypermutated.any():
        colour = CLASS_COLOURS["driver"]
        left.plot(rank[hypermutated], values[hypermutated], "^", ms=4, color=colour, label="hypermutated")
        left.legend(loc="upper left")
    use_burden_scale(left, values.max())
    left.set_yticks([0, *left.get_yticks()])
    left.set(xlabel="Tumours, by burden", ylabel=values.name)
    left.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    left.xaxis.set_major_formatter("{x:,.0f}")

    kinds = cohort.mutations.consequence.value_counts().reindex(CONSEQUENCES, fill_value=0).sort_values()
    bars = right.barh(kinds.index.str.replace("_", " "), kinds, color=OURS)
    right.bar_label(bars, fmt="{:,.0f}", padding=2, size=8)
    right.set(xlabel="Mutations", xticks=[], xlim=(0, 1.25 * max(kinds.max(), 1)))
    return figure
