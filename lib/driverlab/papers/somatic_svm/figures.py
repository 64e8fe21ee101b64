"""The weights of a linear model."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from driverlab.plots.theme import PALETTE


def coefficient_bars(tables: Mapping[str, pd.DataFrame], top: int = 14) -> Figure:
    """For each title, the first non-zero rows of a table of group, feature and coefficient."""
    figure, axes = plt.subplots(1, len(tables), figsize=(3.7 * len(tables), 4.2), squeeze=False)
    groups = sorted(set().union(*(table.group for table in tables.values())))
    colours = dict(zip(groups, PALETTE, strict=False))
    for ax, (title, table) in zip(axes.flat, tables.items(), strict=True):
        best = table[table.coefficient != 0].head(top)
        ax.barh(best.feature, best.coefficient, color=best.group.map(colours).tolist())
        ax.axvline(0, color="black", linewidth=0.8)
        ax.set(title=title, xlabel="Coefficient, per standard deviation", ylim=(top - 0.4, -0.6))
        ax.tick_params(axis="y", labelsize=8)
    handles = [Patch(color=colour, label=group) for group, colour in colours.items()]
    figure.legend(handles=handles, loc="outside lower center", ncols=len(groups))
    return figure
