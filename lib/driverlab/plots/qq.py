"""QQ plots: p-values against those that chance alone would give."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from scipy.stats import beta

from driverlab.plots.theme import MUTED

CEILING = 12


def qq_plots(panels: Mapping[str, Mapping[str, ArrayLike]]) -> Figure:
    """For {panel title: {label: p-values}}. The band holds 95% of uniform p-values at each rank.

    Triangles at the top stand for anything smaller than 1e-12. Missing values are skipped.
    """
    figure, axes = plt.subplots(1, len(panels), figsize=(0.8 + 3.3 * len(panels), 3.6), squeeze=False)
    for ax, (title, tests) in zip(axes[0], panels.items(), strict=True):
        for label, values in tests.items():
            p = np.asarray(values, float)
            p = np.sort(p[~np.isnan(p)])
            ranks = np.unique(np.geomspace(1, max(len(p), 1), 400).round().astype(int))[: len(p)]
            expected = -np.log10(ranks / (len(p) + 1))
            observed = -np.log10(np.maximum(p[ranks - 1], 10.0**-CEILING))
            shown = observed < CEILING
            (dots,) = ax.plot(expected[shown], observed[shown], ".", markersize=4, label=label)
            ax.plot(expected[~shown], observed[~shown], "^", markersize=3, color=dots.get_color())
        band = -np.log10(beta.ppf([[0.025], [0.975]], ranks, len(p) + 1 - ranks))
        ax.fill_between(expected, *band, color=MUTED, alpha=0.25, linewidth=0)
        ax.plot(expected, expected, color=MUTED, linewidth=1)
        ax.set(title=title, xlabel="Expected $-\\log_{10} p$", ylim=(0, None))
        if len(tests) > 1:
            ax.legend(loc="upper left", fontsize="small", markerscale=2, handletextpad=0.1)
    axes[0, 0].set_ylabel("Observed $-\\log_{10} p$")
    return figure
