"""The manifest, and fetching its files into the cache, checked by sha256."""

import csv
import hashlib
import os
from fnmatch import fnmatchcase
from functools import cache, partial
from multiprocessing.pool import ThreadPool
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pandas as pd
from tqdm import tqdm

from driverlab.errors import ChecksumError, DataUnavailable, HostUnreachable, InputError
from driverlab.paths import DATA, cache_folder, replacing

UPSTREAM = "https://raw.githubusercontent.com"
DOWNLOADS_AT_ONCE = 4


@cache
def manifest() -> pd.DataFrame:
    """One row per data file, indexed by name: path, sha256, bytes, terms, contents."""
    return pd.read_csv(DATA / "manifest.tsv", sep="\t", quoting=csv.QUOTE_NONE, index_col="name")


def names_matching(*patterns: str) -> list[str]:
    """The manifest's names that match any of the shell-style patterns, such as `tcga/*`."""
    return [name for name in manifest().index if any(fnmatchcase(name, pattern) for pattern in patterns)]


def _local_path(name: str, folder: Path | None) -> Path:
    return (folder or cache_folder() / "files") / manifest().path[name]


def fetch(name: str, folder: Path | None = None) -> Path:
    """The checked local copy of a file, at the manifest's path under `folder` (by default, the cache).

    Nothing is written until the sum has passed. So an interrupted or corrupt download leaves nothing behind.
    """
    if name not in manifest().index:
        raise InputError(f"There is no data file named {name!r}; data/manifest.tsv lists them.")
    target = _local_path(name, folder)
    if target.exists() and _is_whole(name, target.read_bytes()):
        return target
    origin = (os.environ.get("DRIVERLAB_MIRROR") or UPSTREAM).rstrip("/")
    try:
        content = _read(origin, manifest().path[name])
    except DataUnavailable as error:
        raise type(error)(f"Could not get {name} from {origin}: {error}") from error
    if not _is_whole(name, content):
        raise ChecksumError(f"{name} from {origin} fails its sha256 checksum, and was discarded.")
    with replacing(target) as scratch:
        scratch.write_bytes(content)
    return target


def _is_whole(name: str, content: bytes) -> bool:
    return hashlib.sha256(content).hexdigest() == manifest().sha256[name]


def _read(origin: str, path: str) -> bytes:
    address = urlsplit(origin)
    if address.scheme in ("http", "https"):
        from driverlab.datasets.download import download  # slow to import, and seldom needed

        return download(f"{origin}/{path}")
    mirror = Path(url2pathname(address.path) if address.scheme == "file" else origin).expanduser()
    if not mirror.is_dir():
        raise HostUnreachable("there is no such folder")
    try:
        return (mirror / path).read_bytes()
    except OSError as error:
        raise DataUnavailable(error.strerror) from error


def fetch_all(names: list[str], folder: Path | None = None, recheck: bool = False) -> None:
    """Fetch the files that are not here yet, several at a time. Stops at the first that fails.

    `recheck` also sums those that are here. Otherwise that is left to `fetch`, when a loader reads one.
    """
    sizes = manifest().bytes
    wanted = [name for name in names if recheck or not _local_path(name, folder).exists()]
    if not wanted:
        return
    # One file goes first, so that a host that fails later is not taken for one that never answered.
    absent = [name for name in wanted if not _local_path(name, folder).exists()]
    if absent:
        fetch(absent[0], folder)
    bar = tqdm(desc="data", total=sizes[wanted].sum(), unit="B", unit_scale=True, delay=1, disable=None)
    # This pool does not wait for its threads, so Ctrl-C is prompt even while they back off.
    with bar, ThreadPool(DOWNLOADS_AT_ONCE) as pool:
        try:
            for path in pool.imap_unordered(partial(fetch, folder=folder), wanted):
                bar.update(path.stat().st_size)
        except DataUnavailable as error:
            raise DataUnavailable(f"{error}. Repeat the command to go on from there.") from error
