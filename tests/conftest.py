"""Tests run on the simulated world, unless marked `real`. None reaches beyond this machine."""

import os

import pytest
from hypothesis import settings

from driverlab.datasets.fetch import manifest
from driverlab.paths import cache_folder

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")
os.environ.setdefault("DRIVERLAB_JOBS", "1")


def real_data_is_here():
    fetched = all((cache_folder() / "files" / path).exists() for path in manifest().path)
    return fetched or bool(os.environ.get("DRIVERLAB_MIRROR"))


@pytest.fixture(autouse=True)
def data_source(request, monkeypatch, tmp_path):
    is_real = request.node.get_closest_marker("real") is not None
    if is_real and not real_data_is_here():
        if os.environ.get("DRIVERLAB_REQUIRE_REAL"):
            pytest.fail("The real data is required here, and absent.")
        pytest.skip("needs the real data: run `driverlab fetch`, or set DRIVERLAB_MIRROR")
    monkeypatch.setenv("DRIVERLAB_DATA", "real" if is_real else "simulated")
    if not is_real:
        monkeypatch.setenv("DRIVERLAB_MIRROR", str(tmp_path / "no mirror"))
