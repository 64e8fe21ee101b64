"""Where the project's own files and the user's cache are, and how a file is written safely."""

import hashlib
import os
import platform
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from itertools import chain
from pathlib import Path

from platformdirs import user_cache_dir

LIBRARY = Path(__file__).parent
# A wheel carries the notebooks and the manifest inside the package; a checkout has them at its top.
IN_CHECKOUT = not (LIBRARY / "bundled").is_dir()
PROJECT = LIBRARY.parents[1] if IN_CHECKOUT else LIBRARY / "bundled"
DATA = PROJECT / "data"
DOCS = PROJECT / "docs"
NOTEBOOKS = PROJECT / "notebooks"
# The main tables of a cohort's report. All other results have their notebook's number in their name.
COHORT_TABLES = ["genes", "drivers", "hotspots", "variants", "patients", "dropped"]
# A part imports only from its own layer and from those before it.
LAYERS = [
    ["errors", "paths", "genetic_code", "parallel", "compiling"],
    ["datasets", "claims"],
    ["formats"],
    ["cohort"],
    ["features"],
    ["genes"],
    ["models"],
    ["evaluation", "survival", "enrichment"],
    ["plots"],
    ["page"],
    ["papers"],
    ["run"],
]


def cache_folder() -> Path:
    return Path(os.environ.get("DRIVERLAB_CACHE") or user_cache_dir("driverlab")).expanduser().absolute()


@cache
def library_digest(part: str = "papers") -> str:
    """Changes with the data, or with code that a part may import, and so retires what was cached before."""
    last = next(rank for rank, layer in enumerate(LAYERS) if part in layer)
    digest = hashlib.sha256((DATA / "manifest.tsv").read_bytes())
    for name in chain(*LAYERS[: last + 1]):
        for path in sorted([*LIBRARY.glob(f"{name}.py"), *LIBRARY.glob(f"{name}/**/*.py")]):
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
