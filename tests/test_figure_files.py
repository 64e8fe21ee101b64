"""A figure's PNG and PDF, and the small font that they are written in."""

import subprocess
import sys
from functools import partial

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

from driverlab.page import Page
from driverlab.page.files import rasterise
from driverlab.plots import fonts


@pytest.fixture(autouse=True)
def own_settings():
    with mpl.rc_context():
        yield


def titled(text, **style):
    figure = Figure((3, 1))
    figure.text(0.1, 0.5, text, **style)
    return figure


@pytest.mark.parametrize("text", ["AVATAR Tp53 −log₁₀ p ≤ 1", "Müller, Иванов, TGF-β"])
@pytest.mark.parametrize("style", ["normal", "italic"])
@pytest.mark.parametrize("weight", ["normal", "bold"])
@pytest.mark.filterwarnings("error")
def test_the_small_font_draws_what_the_whole_one_does(text, style, weight):
    small, whole = (
        np.asarray(rasterise(titled(text, family=family, style=style, weight=weight)))
        for family in (fonts.font_families(), fonts.WHOLE)
    )
    assert small.min() == 0 and np.array_equal(small, whole)


def test_a_damaged_font_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setenv("DRIVERLAB_CACHE", str(tmp_path))
    code = "from driverlab.plots.theme import use_theme; use_theme()"
    use_theme = partial(subprocess.run, [sys.executable, "-c", code], check=True)
    use_theme()
    (font,) = tmp_path.rglob("DejaVuSans.ttf")
    whole = font.read_bytes()
    font.write_bytes(whole[:100])
    use_theme()
    assert len(font.read_bytes()) == len(whole)


@pytest.mark.parametrize("behind", [False, True])
def test_a_page_saves_for_print_even_if_what_it_prepares_fails(tmp_path, monkeypatch, behind):
    monkeypatch.setenv("DRIVERLAB_OUT", str(tmp_path))
    monkeypatch.setenv("DRIVERLAB_JOBS", "2")
    page = Page("06", data="simulated", write_behind=behind)
    page.meanwhile(partial(int, "not a number"))
    page.meanwhile((tmp_path / "prepared").touch)
    page.figure(titled("KRAS"), "one")
    page.versions()
    assert (tmp_path / "prepared").exists() == behind
    assert Image.open(tmp_path / "figures" / "06_one.png").size == (900, 300)
    pdf = (tmp_path / "figures" / "06_one.pdf").read_bytes()
    assert b"+DejaVuSans" in pdf and b"/FontFile2" in pdf and b"/MediaBox [ 0 0 216 72 ]" in pdf
