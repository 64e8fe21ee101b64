"""Figures as a light image for the notebook and as files for a journal, and who writes the files.

Each canvas is called directly, since `savefig` would draw the figure twice.
"""

import io
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import cloudpickle
from joblib.externals.loky import ProcessPoolExecutor
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from driverlab.plots.theme import PRINT_DPI, SCREEN_DPI, use_theme


class Writer:
    """Writes at once or, if `behind`, in a second process while the notebook goes on."""

    def __init__(self, behind: bool) -> None:
        self._process = (
            ProcessPoolExecutor(1, initializer=use_theme, env={"MPLBACKEND": "agg"}) if behind else None
        )
        self._pending: list[Future[None]] = []

    def write(self, save: Callable[[Any, Path], None], content: object, path: Path) -> None:
        if self._process is None:
            save(content, path)
        else:  # pickled now, since the notebook may change it
            self._pending.append(self._process.submit(_save_pickled, save, cloudpickle.dumps(content), path))

    def prepare(self, compute: Callable[[], object]) -> None:
        """Have any second process fill a cache. If that fails, the error is left to whoever reads it."""
        if self._process is not None:
            self._process.submit(compute)

    def wait(self) -> None:
        """Return once every file is written, or raise what went wrong."""
        while self._pending:
            self._pending.pop().result()


def _save_pickled(save: Callable[[Any, Path], None], content: bytes, path: Path) -> None:
    save(cloudpickle.loads(content), path)


def rasterise(figure: Figure) -> Image.Image:
    """The figure at print resolution. Its layout, which is slow to find, is then kept for the PDF."""
    figure.set_dpi(PRINT_DPI)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    figure.set_layout_engine("none")
    return Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba()).convert("RGB")


def preview(raster: Image.Image) -> bytes:
    """A light PNG for the screen."""
    image = io.BytesIO()
    raster.reduce(PRINT_DPI // SCREEN_DPI).save(image, "PNG")
    return image.getvalue()


def save_png(raster: Image.Image, path: Path) -> None:
    raster.save(path, dpi=(PRINT_DPI, PRINT_DPI), compress_level=1)


def save_pdf(figure: Figure, path: Path) -> None:
    from matplotlib.backends.backend_pdf import FigureCanvasPdf  # slow to import, and may be another's job

    FigureCanvasPdf(figure).print_pdf(path, metadata={"CreationDate": None})
