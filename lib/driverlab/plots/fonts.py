"""The figures' typeface, DejaVu Sans.

To embed a font in a PDF, matplotlib takes apart all of its 6,000 glyphs, which is half the cost of a figure.
So figures ask first for a copy that has only the Latin ones. Any other character comes from the whole font.
"""

from functools import cache
from pathlib import Path

import matplotlib as mpl
from matplotlib.font_manager import FontEntry, fontManager
from matplotlib.ft2font import FT2Font

from driverlab.paths import cache_folder, replacing

WHOLE, LATIN = "DejaVu Sans", "DejaVu Sans Latin"
CHARACTERS = "".join(map(chr, range(32, 127))) + "−–×·±≤≥∞₀₁’“”…"
FACES = [
    ("DejaVuSans.ttf", "normal", 400),
    ("DejaVuSans-Oblique.ttf", "oblique", 400),
    ("DejaVuSans-Bold.ttf", "normal", 700),
    ("DejaVuSans-BoldOblique.ttf", "oblique", 700),
]


@cache
def font_families() -> list[str]:
    """Make the small copies known to matplotlib, and name the fonts in the order to try them."""
    for name, style, weight in FACES:
        small = cache_folder() / "fonts" / mpl.__version__ / name
        try:
            FT2Font(str(small))
        except (OSError, RuntimeError):  # missing or damaged
            _write_latin(Path(mpl.get_data_path()) / "fonts" / "ttf" / name, small)
        fontManager.ttflist.append(
            FontEntry(str(small), name=LATIN, style=style, weight=weight, size="scalable")
        )
    return [LATIN, WHOLE]


def _write_latin(whole: Path, small: Path) -> None:
    from fontTools import subset  # slow to import

    options = subset.Options(layout_features=["kern"], name_IDs=["*"], glyph_names=True, notdef_outline=True)
    options.drop_tables += ["FFTM", "MATH"]
    subsetter = subset.Subsetter(options)
    subsetter.populate(text=CHARACTERS)
    with subset.load_font(whole, options) as font, replacing(small) as scratch:
        subsetter.subset(font)
        font.save(scratch)
