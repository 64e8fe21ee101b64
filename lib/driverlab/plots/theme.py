"""The look that all figures share: colour-blind safe, with one meaning per colour."""

import matplotlib as mpl
import seaborn as sns
from matplotlib.axes import Axes

PALETTE = sns.color_palette("colorblind")
OURS, PAPER, MUTED = PALETTE[0], "black", PALETTE[7]
CLASS_COLOURS = {"driver": PALETTE[3], "passenger": PALETTE[0]}


def use_theme() -> None:
    sns.set_theme(context="notebook", style="ticks", palette=PALETTE, font_scale=0.9)
    mpl.rcParams.update(
        {
            "axes.spines.right": False,
            "axes.spines.top": False,
            "figure.constrained_layout.use": True,
            "figure.figsize": (7, 4),
            "legend.frameon": False,
            "pdf.fonttype": 42,  # text stays text in the PDF
            "savefig.dpi": 100,
        }
    )


def mark_published(ax: Axes, x: object, y: object, label: str = "paper") -> None:
    """Draw the paper's values beside ours, the same way in every figure."""
    ax.scatter(x, y, marker="D", s=28, facecolor="white", edgecolor=PAPER, zorder=5, label=label)  # type: ignore[arg-type]
