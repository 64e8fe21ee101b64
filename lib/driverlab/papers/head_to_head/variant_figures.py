"""The variant scorer beside its peers, scan by scan."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from driverlab.plots.theme import MUTED, OURS, PALETTE


def scans_against_peers(comparisons: pd.DataFrame) -> Figure:
    """From `against_peers`: on the left both correlations, and on the right our lead with its interval."""
    height = 1.4 + 0.2 * len(comparisons)
    figure, (both, lead) = plt.subplots(1, 2, sharey=True, figsize=(8, height), width_ratios=[3, 2])
    genes = comparisons.index.get_level_values("gene")
    rows = np.arange(len(comparisons)) + 0.6 * pd.factorize(genes)[0]  # a gap between genes
    both.hlines(rows, comparisons.theirs, comparisons.ours, color=MUTED, linewidth=0.8)
    both.plot(comparisons.ours, rows, "o", color=OURS, label="our scorer")
    both.plot(comparisons.theirs, rows, "s", color=PALETTE[1], markersize=5, label="the other score")
    both.set_yticks(rows, [f"{gene}: {peer}" for gene, peer in comparisons.index])
    both.set(xlabel="Spearman's correlation with loss of function", ylim=(rows[-1] + 0.8, -0.8))
    lead.axvline(0, color="black", linestyle=":", linewidth=1)
    lead.hlines(rows, comparisons.low, comparisons.high, color="black")
    lead.plot(comparisons.lead, rows, "o", color="black", markersize=4)
    lead.set(xlabel="Our lead, with its 95% interval")
    figure.legend(loc="outside upper center", ncols=2)
    return figure
