"""Kaplan-Meier curves with the numbers at risk."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from lifelines import KaplanMeierFitter
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from driverlab.plots.theme import CLASS_COLOURS

GROUPS = {"carriers": (True, CLASS_COLOURS["driver"]), "others": (False, CLASS_COLOURS["passenger"])}


def _draw_curve(ax: Axes, patients: pd.DataFrame, label: str, colour: tuple[float, ...]) -> None:
    fit = KaplanMeierFitter().fit(patients.months, patients.event)
    curve = fit.survival_function_.iloc[:, 0]
    ax.step(curve.index, curve, where="post", color=colour, label=label)
    low, high = fit.confidence_interval_.to_numpy().T
    ax.fill_between(curve.index, low, high, step="post", color=colour, alpha=0.15, lw=0)
    censored = curve.loc[patients.months[patients.event == 0].unique()]
    ax.plot(censored.index, censored, "|", color=colour, markersize=4, markeredgewidth=0.6)


def kaplan_meier(
    panels: Mapping[str, pd.DataFrame], ylabel: str = "Share surviving", columns: int = 2
) -> Figure:
    """A panel for each title and its table from `survival.with_carriers`: months, event, carrier.

    Bands are 95% intervals, and ticks mark censored patients.
    """
    columns = min(columns, len(panels))
    rows = -(-len(panels) // columns)
    figure, axes = plt.subplots(rows, columns, figsize=(4.6 * columns, 3.7 * rows), squeeze=False)
    for ax, (title, patients) in zip(axes.flat, panels.items(), strict=False):
        last = max(patients.months.to_numpy().max(initial=0), 1)
        ticks = [tick for tick in np.asarray(MaxNLocator(6).tick_values(0, last)) if tick <= last]
        ax.annotate("At risk", (0, 0), (-22, -42), "axes fraction", "offset points", ha="right", size=8)
        for line, (label, (carrier, colour)) in enumerate(GROUPS.items()):
            group = patients[patients.carrier == carrier]
            if len(group):
                _draw_curve(ax, group, label, colour)
            style = {"textcoords": "offset points", "color": colour, "size": 8}
            ax.annotate(label, (0, 0), (-22, -53 - 11 * line), "axes fraction", ha="right", **style)
            for tick in ticks:
                at_risk, place = f"{(group.months >= tick).sum():,}", ("data", "axes fraction")
                ax.annotate(at_risk, (tick, 0), (0, -53 - 11 * line), place, ha="center", **style)
        ax.set(xlabel="Months", ylabel=ylabel, xticks=ticks, xlim=(0, last * 1.02), ylim=(0, 1.03))
        ax.set_title(title, parse_math=False)
        if len(patients):
            ax.legend(loc="upper right")
    for ax in axes.flat[len(panels) :]:
        ax.remove()
    return figure
