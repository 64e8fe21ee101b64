"""The manifest, and fetching its files into the cache, checked by sha256."""

import csv
import hashlib
import os
from fnmatch import fnmatchcase
from functools import cache, partial
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from tqdm import tqdm

from driverlab.errors import ChecksumError, DataUnavailable, HostUnreachable, InputError
from driverlab.paths import DATA, cache_folder, replacing

UPSTREAM = "https://raw.githubusercontent.com"
DOWNLOADS_AT_ONCE = 4


class DataFile(NamedTuple):
    path: str
    sha256: str
    bytes: int
    terms: str
    contents: str


@cache
def manifest() -> dict[str, DataFile]:
    """The data files by name. It is read without pandas, which a command would otherwise wait for."""
    with open(DATA / "manifest.tsv", encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    return {
        row["name"]: DataFile(row["path"], row["sha256"], int(row["bytes"]), row["terms"], row["contents"])
        for row in rows
    }


def names_matching(*patterns: str) -> list[str]:
    """The manifest's names that match any of the shell-style patterns, such as `tcga/*`."""
    return [name for name in manifest() if any(fnmatchcase(name, pattern) for pattern in patterns)]


def _local_path(name: str, folder: Path | None) -> Path:
    return (folder or cache_folder() / "files") / manifest()[name].path


def fetch(name: str, folder: Path | None = None) -> Path:
    """The checked local copy of a file, at the manifest's path under `folder` (by default, the cache).

    Nothing is written until the sum has passed. So an interrupted or corrupt download leaves nothing behind.
    """
    if name not in manifest():
        raise InputError(f"There is no data file named {name!r}; data/manifest.tsv lists them.")
    target = _local_path(name, folder)
    if target.exists() and _is_whole(name, target.read_bytes()):
        return target
    origin = (os.environ.get("DRIVERLAB_MIRROR") or UPSTREAM).rstrip("/")
    try:
        content = _read(origin, manifest()[name].path)
    except DataUnavailable as error:
        raise type(error)(f"Could not get {name} from {origin}: {error}") from error
    if not _is_whole(name, content):
        raise ChecksumError(f"{name} from {origin} fails its sha256 checksum, and was discarded.")
    with replacing(target) as scratch:
        scratch.write_bytes(content)
    return target


def _is_whole(name: str, content: bytes) -> bool:
    return hashlib.sha256(content).hexdigest() == manifest()[name].sha256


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
    absent = [name for name in names if not _local_path(name, folder).exists()]
    # One file goes first, so that a host that fails later is not taken for one that never answered.
    first = absent[:1]
    for name in first:
        fetch(name, folder)
    wanted = [name for name in (names if recheck else absent) if name not in first]
    if not wanted:
        return
    size = sum(manifest()[name].bytes for name in wanted)
    bar = tqdm(desc="data", total=size, unit="B", unit_scale=True, delay=1, disable=None)
    # This pool does not wait for its threads, so Ctrl-C is prompt even while they back off.
    with bar, ThreadPool(DOWNLOADS_AT_ONCE) as pool:
        try:
            for path in pool.imap_unordered(partial(fetch, folder=folder), wanted):
                bar.update(path.stat().st_size)
        except DataUnavailable as error:
            raise DataUnavailable(f"{error}. Repeat the command to go on from there.") from error
