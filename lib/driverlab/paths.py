"""Where the project's own files and the user's cache are, and how a file is written safely."""

import hashlib
import os
import platform
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path

import pooch

LIBRARY = Path(__file__).parent
# A wheel carries the notebooks and the manifest inside the package; a checkout has them at its top.
IN_CHECKOUT = not (LIBRARY / "bundled").is_dir()
PROJECT = LIBRARY.parents[1] if IN_CHECKOUT else LIBRARY / "bundled"
DATA = PROJECT / "data"
NOTEBOOKS = PROJECT / "notebooks"


def cache_folder() -> Path:
    return Path(os.environ.get("DRIVERLAB_CACHE") or pooch.os_cache("driverlab")).expanduser().absolute()


@cache
def library_digest(subpackage: str = "") -> str:
    """Changes with the code or the data behind any result, and so retires what was cached before."""
    digest = hashlib.sha256()
    for path in [DATA / "manifest.tsv", *sorted((LIBRARY / subpackage).rglob("*.py"))]:
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


@cache
def versions() -> dict[str, str]:
    """The versions of Python and of the packages that results depend on."""
    packages = "driverlab numpy pandas scipy scikit-learn imbalanced-learn numba lifelines gseapy"
    return {"Python": platform.python_version()} | {name: version(name) for name in packages.split()}


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` in one step, so that no reader ever sees half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
