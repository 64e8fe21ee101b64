"""The spectrum: which bases change into which."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from driverlab.errors import InputError
from driverlab.plots.cohort.strips import CATEGORY_COLOURS

SPECTRUM_CLASSES = ["C>T", "C>A", "C>G", "T>A", "T>C", "T>G"]
_OTHER_STRAND = {name.translate(str.maketrans("ACGT", "TGCA")): name for name in SPECTRUM_CLASSES}


def spectrum_shares(mutations: pd.DataFrame) -> pd.DataFrame:
    """By sample, the share of its single-base substitutions in each of `SPECTRUM_CLASSES`.

    A substitution is named from the strand that has C or T. Tumours without one have no row.
    """
    bases = list("ACGT")
    snvs = mutations.loc[mutations.ref.isin(bases) & mutations.alt.isin(bases), ["sample", "ref", "alt"]]
    counts = snvs.groupby(["sample", "ref", "alt"], observed=True).size().reset_index(name="mutations")
    counts["kind"] = (counts.ref.astype(str) + ">" + counts.alt.astype(str)).replace(_OTHER_STRAND)
    counts = counts.groupby(["sample", "kind"], observed=True).mutations.sum().unstack(fill_value=0)
    counts = counts.reindex(columns=SPECTRUM_CLASSES, fill_value=0).rename_axis(columns=None)
    return counts.div(counts.sum(axis=1), axis=0)


def spectrum(mutations: pd.DataFrame) -> Figure:
    """`spectrum_shares` in the average tumour, and in each. A hypermutated tumour counts like any other."""
    shares = spectrum_shares(mutations).sort_values(SPECTRUM_CLASSES)
    if shares.empty:
        raise InputError("There is no single-base substitution, so there is no spectrum.")
    colours = CATEGORY_COLOURS[: len(SPECTRUM_CLASSES)]
    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3), width_ratios=[2, 3], layout="none")
    figure.subplots_adjust(
        0.08, 0.17, 0.97, 0.96, wspace=0.25
    )  # fixed labels need no slow search for a layout
    left.bar(SPECTRUM_CLASSES, shares.mean(), color=colours)
    left.set(xlabel="Substitution", ylabel="Mean share in a tumour")

    steps = np.vstack([shares, shares[-1:]]).T  # a step needs its far edge
    right.stackplot(range(len(shares) + 1), steps, colors=colours, step="post", linewidth=0)
    right.set(xlabel="Tumours, by share of C>T", ylabel="Share in the tumour")
    right.set(xlim=(0, len(shares)), ylim=(0, 1))
    right.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    right.xaxis.set_major_formatter("{x:,.0f}")
    for ax in left, right:
        ax.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return figure
