"""Tests run on the simulated world, unless marked `real`. None reaches beyond this machine."""

import os
import re
import shutil
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import nbformat
import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

from driverlab.datasets.fetch import manifest
from driverlab.paths import cache_folder

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")
# The tests themselves run side by side, so each keeps to one core.
for variable in "DRIVERLAB_JOBS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS":
    os.environ.setdefault(variable, "1")


@pytest.fixture(scope="session")
def missing():
    """Call it with a reason: a skip on a laptop, and a failure in CI, where everything must run."""
    return pytest.fail if os.environ.get("DRIVERLAB_TEST_EVERYTHING") else pytest.skip


@pytest.fixture(scope="session")
def has_real_data():
    fetched = all((cache_folder() / "files" / file.path).exists() for file in manifest().values())
    return fetched or bool(os.environ.get("DRIVERLAB_MIRROR"))


@pytest.fixture(autouse=True)
def data_source(request, monkeypatch, tmp_path, missing, has_real_data):
    is_real = request.node.get_closest_marker("real") is not None
    if is_real and not has_real_data:
        missing("needs the real data: run `./run_all.sh fetch`, or set DRIVERLAB_MIRROR")
    monkeypatch.setenv("DRIVERLAB_DATA", "real" if is_real else "simulated")
    if not is_real:
        monkeypatch.setenv("DRIVERLAB_MIRROR", str(tmp_path / "no mirror"))


@pytest.fixture
def write_notebook(tmp_path, monkeypatch):
    """Makes the runner see only the notebooks that the test writes."""
    folder = tmp_path / "project" / "notebooks"
    folder.mkdir(parents=True)
    monkeypatch.setattr("driverlab.run.notebooks.NOTEBOOKS", folder)

    def write(name, *sources, parameters="", needs=()):
        declared = f'profile: str = "default"\ndata: str = "real"\nseed: int = 0\n{parameters}'
        cells = [
            nbformat.v4.new_markdown_cell(f"# {name}\n\n## Results"),
            nbformat.v4.new_code_cell(declared, metadata={"tags": ["parameters"]}),
            *map(nbformat.v4.new_code_cell, sources),
        ]
        metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
        notebook = nbformat.v4.new_notebook(cells=cells, metadata=metadata | {"driverlab": {"needs": needs}})
        nbformat.write(notebook, folder / f"{name}.ipynb")
        return folder / f"{name}.ipynb"

    return write


@pytest.fixture(scope="session")
def chromium(missing):
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not program:
        missing("the browser check needs Chromium on the PATH")

    @contextmanager
    def tab():
        with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
            yield browser.new_page(offline=True)

    return tab


@pytest.fixture
def check_pages(chromium):
    """Opens a report's pages in Chromium, at desktop, phone and paper widths, and fails on any fault."""

    def check(folder, with_manual=False):
        pages = [
            path
            for path in folder.rglob("*.html")
            if with_manual or "manual" not in path.relative_to(folder).parts
        ]
        with chromium() as tab:
            assert page_faults(tab, pages) == []

    return check


def page_faults(tab, pages):
    faults, links = [], set()
    tab.on("request", lambda request: request.url.startswith("file:") or faults.append(request.url))
    tab.on("console", lambda message: faults.append(message.text))  # where blocked requests show
    tab.on("pageerror", lambda error: faults.append(error.message))
    for path in pages:
        tab.goto(path.as_uri())
        tab.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        links |= set(tab.evaluate("[...document.links].map(link => link.href)"))
        faults += tab.evaluate("[...document.images].filter(i => !i.naturalWidth).map(i => `image ${i.alt}`)")
        prose = tab.evaluate("[...document.querySelectorAll('p, math')].map(e => e.textContent).join(' ')")
        faults += [f"{path.name}: raw formula {tex}" for tex in re.findall(r"\$\$|\\[a-z]{2,}", prose)]
        for media, width in ("screen", 1280), ("screen", 375), ("print", 703):  # A4 less its margins
            tab.emulate_media(media=media)
            tab.set_viewport_size({"width": width, "height": 800})
            if tab.evaluate("document.documentElement.scrollWidth") > width:
                faults.append(f"{path.name} is wider than {width} pixels")
    for link in (urlsplit(link) for link in links if link.startswith("file:")):
        target = Path(url2pathname(link.path))
        if not target.exists() or (
            link.fragment and f'id="{link.fragment}"' not in target.read_text("utf-8")
        ):
            faults.append(f"broken link {link.geturl()}")
    return faults
