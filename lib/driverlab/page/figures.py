"""Figures as files for a journal, and as a light image for the notebook."""

import io
from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from driverlab.plots.theme import PRINT_DPI, SCREEN_DPI


def save_figure(figure: Figure, path: Path) -> bytes:
    """Write a PNG at `path` and a PDF beside it, and close the figure. Returns a PNG for the screen.

    The figure is laid out and rasterised only once, since those are the slow steps.
    """
    figure.set_dpi(PRINT_DPI)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    image = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba()).convert("RGB")
    image.save(path, dpi=(PRINT_DPI, PRINT_DPI), compress_level=1)
    figure.set_layout_engine("none")
    figure.savefig(path.with_suffix(".pdf"), metadata={"CreationDate": None})
    plt.close(figure)
    preview = io.BytesIO()
    image.reduce(PRINT_DPI // SCREEN_DPI).save(preview, "PNG")
    return preview.getvalue()
