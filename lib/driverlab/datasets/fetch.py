"""The manifest, and fetching its files into the cache, checked by sha256."""

import csv
import os
import shutil
from concurrent.futures import ThreadPoolExecutor, as_completed
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

import pandas as pd
import pooch
from tqdm import tqdm

from driverlab.errors import ChecksumError, DataUnavailable, InputError
from driverlab.paths import DATA, cache_folder

UPSTREAM = "https://raw.githubusercontent.com"
pooch.get_logger().setLevel("WARNING")  # its notices would put the user's paths into notebook outputs


@cache
def manifest() -> pd.DataFrame:
    """One row per data file, indexed by name: path, sha256, bytes, terms, contents."""
    return pd.read_csv(DATA / "manifest.tsv", sep="\t", quoting=csv.QUOTE_NONE, index_col="name")


def names_matching(*patterns: str) -> list[str]:
    """The manifest's names that match any of the shell-style patterns, such as `tcga/*`."""
    return [name for name in manifest().index if any(fnmatchcase(name, pattern) for pattern in patterns)]


def _local_path(name: str, folder: Path | None) -> Path:
    return (folder or cache_folder() / "files") / manifest().path[name]


def fetch(name: str, folder: Path | None = None, progress: bool = True) -> Path:
    """The checked local copy of a file, at the manifest's path under `folder` (by default, the cache).

    pooch downloads to a scratch name, checks the sum and then renames. So an interrupted or corrupt
    download leaves nothing behind, and two processes may fetch one file at once.
    """
    if name not in manifest().index:
        raise InputError(f"There is no data file named {name!r}; data/manifest.tsv lists them.")
    entry, target = manifest().loc[name], _local_path(name, folder)
    origin = (os.environ.get("DRIVERLAB_MIRROR") or UPSTREAM).rstrip("/")
    download = pooch.HTTPDownloader(progressbar=progress, timeout=30, chunk_size=2**16)
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        pooch.retrieve(
            f"{origin}/{entry.path}",
            known_hash=f"sha256:{entry.sha256}",
            fname=target.name,
            path=target.parent,
            downloader=download if origin.startswith(("http://", "https://")) else _copy,
        )
    except OSError as error:  # the errors of requests are OSErrors too
        raise DataUnavailable(f"Could not get {name} from {origin}: {error}") from error
    except ValueError as error:
        raise ChecksumError(f"{name} from {origin} fails its sha256 checksum, and was discarded.") from error
    return target


def _copy(source: str, target: str, _: object) -> None:
    shutil.copyfile(Path(source).expanduser(), target)


def fetch_all(names: list[str], folder: Path | None = None) -> None:
    """Fetch several files at a time, with a progress bar. Stops at the first that fails."""
    sizes = manifest().bytes
    all_here = all(_local_path(name, folder).exists() for name in names)
    bar = tqdm(desc="data", total=sizes[names].sum(), unit="B", unit_scale=True, delay=1, disable=all_here)
    with bar, ThreadPoolExecutor(8) as pool:
        pending = {pool.submit(fetch, name, folder, progress=False): name for name in names}
        try:
            for finished in as_completed(pending):
                if finished.exception():
                    break
                bar.update(sizes[pending[finished]])
        finally:
            pool.shutdown(cancel_futures=True)
    errors = [error for job in pending if not job.cancelled() and (error := job.exception())]
    if errors:
        # A wrong file must never pass for a missing one, which would allow the simulated fallback.
        raise min(errors, key=lambda error: isinstance(error, DataUnavailable))
