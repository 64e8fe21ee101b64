"""A first look at a cohort: burden, spectrum and oncoplot."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from driverlab.cohort.model import CONSEQUENCES, NON_SILENT, Cohort
from driverlab.cohort.patients import coding_burden
from driverlab.plots.theme import CLASS_COLOURS, OURS, PALETTE

SPECTRUM_CLASSES = ["C>T", "C>A", "C>G", "T>A", "T>C", "T>G"]
_FROM_PYRIMIDINE = {
    spelling: name
    for name in SPECTRUM_CLASSES
    for spelling in (name, name.translate(str.maketrans("ACGT", "TGCA")))
}
_KINDS = {name: PALETTE[number] for name, number in zip(NON_SILENT, [0, 2, 5, 8, 3, 4, 1], strict=True)}
_KINDS["several"] = (0, 0, 0)


def burden(cohort: Cohort) -> Figure:
    """Each tumour's coding mutations, in order, and the cohort's mutations by consequence."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.3), width_ratios=[3, 2])
    mutations, samples = cohort.mutations, cohort.sample_table
    tumours = samples.assign(coding=coding_burden(mutations, samples.index)).sort_values("coding")
    rank = np.arange(1, len(tumours) + 1)
    colours = np.where(tumours.hypermutated.to_numpy()[:, None], CLASS_COLOURS["driver"], OURS)
    left.scatter(rank, tumours.coding, 14, colours, linewidths=0, clip_on=False, rasterized=True)
    left.set_yscale("symlog", linthresh=1, linscale=0.3)
    left.set(xlabel="Tumours, by burden", ylabel="Coding mutations", ylim=(0, 2 * tumours.coding.max() + 1))
    left.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    left.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    if tumours.hypermutated.any():
        left.legend(handles=[Patch(color=CLASS_COLOURS["driver"], label="hypermutated")], loc="upper left")
    kinds = mutations.consequence.value_counts().reindex(CONSEQUENCES, fill_value=0).sort_values()
    right.bar_label(right.barh(kinds.index.str.replace("_", " "), kinds), fmt="{:,.0f}", padding=2, size=8)
    right.set(xlabel="Mutations", xticks=[], xlim=(0, 1.25 * kinds.max()))
    return figure


def spectrum(snvs: pd.DataFrame) -> Figure:
    """The six kinds of substitution, named from the pyrimidine: in all, and in each tumour."""
    kind = (snvs.ref + ">" + snvs.alt).map(_FROM_PYRIMIDINE)
    counts = kind.groupby(snvs["sample"]).value_counts().unstack(fill_value=0)
    counts = counts.reindex(columns=SPECTRUM_CLASSES, fill_value=0)
    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3), width_ratios=[2, 3])
    left.bar(SPECTRUM_CLASSES, counts.sum() / len(snvs), color=PALETTE[:6])
    left.set(xlabel="Substitution", ylabel="Share of all substitutions")
    shares = counts.div(counts.sum(axis=1), axis=0).sort_values("C>T", kind="stable")
    steps = np.vstack([shares, shares[-1:]]).T  # a step needs its far edge
    right.stackplot(range(len(shares) + 1), steps, colors=PALETTE[:6], step="post", lw=0, rasterized=True)
    right.set(
        xlabel="Tumours, by share of C>T", ylabel="Share in the tumour", xlim=(0, len(shares)), ylim=(0, 1)
    )
    right.xaxis.set_major_locator(MaxNLocator(integer=True))
    for ax in (left, right):
        ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return figure


def oncoplot(cohort: Cohort, genes: list[str]) -> Figure:
    """A row per gene, the most often mutated first, and a column per tumour, sorted by those genes."""
    mutations = cohort.mutations
    hits = mutations[mutations.gene.isin(genes) & mutations.consequence.isin(NON_SILENT)]
    cells = hits.groupby(["gene", "sample"]).consequence.agg(["first", "size"])
    numbers = {name: number for number, name in enumerate(_KINDS, 1)}
    grid = cells["first"].mask(cells["size"] > 1, "several").map(numbers).unstack(fill_value=0)
    grid = grid.reindex(index=genes, columns=cohort.samples, fill_value=0)
    mutated = (grid > 0).sum(axis=1).sort_values(ascending=False, kind="stable")
    image = grid.loc[mutated.index].to_numpy()
    image = image[:, np.lexsort(image[::-1] == 0)]
    figure, ax = plt.subplots(figsize=(9, 1.2 + 0.24 * len(genes)))
    colours = ListedColormap(["0.93", *_KINDS.values()])
    extent = (0, image.shape[1], len(genes), 0)
    ax.imshow(image, colours, vmin=0, vmax=len(_KINDS), aspect="auto", extent=extent, interpolation="nearest")
    ax.hlines(range(1, len(genes)), 0, image.shape[1], "white", lw=2)
    shares = mutated / cohort.tumours_sequenced(mutated.index)
    labels = [f"{gene}  {share:.0%}" for gene, share in shares.items()]
    ax.set_yticks(np.arange(len(genes)) + 0.5, labels, parse_math=False)
    ax.set(xlabel=f"Tumours ({image.shape[1]:,})", xticks=[])
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    shown = [
        Patch(color=_KINDS[name], label=name.replace("_", " ")) for name, n in numbers.items() if n in image
    ]
    figure.legend(
        handles=shown, loc="outside lower center", ncols=len(_KINDS), columnspacing=1, handlelength=1
    )
    return figure
