"""Where along a protein its mutations fall."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from driverlab.cohort.model import TRUNCATING
from driverlab.plots.theme import MUTED, PALETTE

STEM_GROUPS = {"missense": ["missense"], "truncating": TRUNCATING, "in-frame": ["inframe"]}
COLOURS = {"missense": PALETTE[0], "truncating": PALETTE[3], "in-frame": PALETTE[2]}


def lollipops(mutations: pd.DataFrame, genes: Sequence[str], domains: pd.DataFrame) -> Figure:
    """A panel for each gene, with a stem for each mutated residue. Rows with no residue are left out.

    `domains` comes from `features.variants.domains_as_numbered`.
    """
    figure, axes = plt.subplots(len(genes), squeeze=False, figsize=(8, 0.4 + 2.1 * len(genes)))
    for gene, ax in zip(genes, axes.flat, strict=True):
        rows = mutations[(mutations.gene == gene) & mutations.residue.notna()]
        counts = {
            kind: rows.residue[rows.consequence.isin(of)].value_counts() for kind, of in STEM_GROUPS.items()
        }
        stems = pd.concat(counts, names=["kind", "residue"]).astype(int).rename("count").reset_index()
        here = domains[domains.gene == gene]
        top, length = max([1, *stems["count"]]), max([1, *stems.residue, *here.length])
        ax.vlines(stems.residue, 0, stems["count"], color=MUTED, linewidth=0.6)
        ax.scatter(stems.residue, stems["count"], 16, [COLOURS[kind] for kind in stems.kind], zorder=3)
        _label_peaks(ax, stems, rows, length)
        _draw_protein(ax, here, length, top)
        ax.set(xlim=(-0.01 * length, 1.02 * length), ylim=(-0.24 * top, 1.2 * top), ylabel="Mutations")
        ticks = MaxNLocator(4, integer=True).tick_values(0, top)
        ax.set_yticks([tick for tick in ticks if 0 <= tick <= 1.2 * top])
        ax.set_title(gene, loc="left", parse_math=False)
    axes[-1, 0].set_xlabel("Residue")
    keys = [Line2D([], [], marker="o", linestyle="", color=COLOURS[kind], label=kind) for kind in STEM_GROUPS]
    figure.legend(handles=keys, loc="outside upper right", ncols=len(keys))
    return figure


def _label_peaks(ax: Axes, stems: pd.DataFrame, rows: pd.DataFrame, length: int) -> None:
    labelled: list[int] = []
    peaks = stems[stems["count"] > 1].nlargest(5, "count")
    for residue, count in zip(peaks.residue, peaks["count"], strict=True):
        if all(abs(residue - other) > 0.05 * length for other in labelled):
            letter = "".join(rows.ref_aa[rows.residue == residue].dropna()[:1])
            offset = {"xytext": (0, 4), "textcoords": "offset points"}
            ax.annotate(f"{letter}{residue}", (residue, count), ha="center", size=8, **offset)  # type: ignore[arg-type]
            labelled.append(residue)


def _draw_protein(ax: Axes, domains: pd.DataFrame, length: int, top: int) -> None:
    ax.barh(-0.12 * top, length, 0.06 * top, 1, color="0.85", linewidth=0)
    covered = np.zeros(length + 1, bool)
    for domain in domains.iloc[np.argsort(domains.end - domains.start)].itertuples():
        if not covered[domain.start : domain.end].any():  # of nested annotations, the most specific
            covered[domain.start : domain.end] = True
            width = domain.end - domain.start
            ax.barh(-0.12 * top, width, 0.16 * top, domain.start, color=PALETTE[9], alpha=0.8, linewidth=0)
            if len(domain.name) < 110 * width / length:
                ax.text(domain.start + width / 2, -0.125 * top, domain.name, ha="center", va="center", size=7)
