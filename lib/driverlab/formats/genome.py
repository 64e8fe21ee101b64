"""A user's reference genome, in FASTA."""

import hashlib
from pathlib import Path

import pyfaidx

from driverlab.errors import InputError
from driverlab.formats.text import chromosome_name
from driverlab.paths import cache_folder


class Genome:
    """Sequence by position. Chromosomes go by `17` and `X`, whatever the file calls them."""

    def __init__(self, path: str | Path) -> None:
        path = Path(path).expanduser()
        if not path.is_file():
            raise InputError(f"There is no genome file {path}.")
        self.name = path.name
        try:
            self._fasta = pyfaidx.Faidx(str(path), as_raw=True, **_index_paths(path))
        except (
            pyfaidx.FastaIndexingError,
            pyfaidx.UnsupportedCompressionFormat,
            ValueError,
            OSError,
        ) as error:
            raise InputError(f"{path.name} is not a FASTA file, plain or from bgzip: {error}") from error
        self._names = {chromosome_name(name): name for name in self._fasta.index}
        self._names.pop("", None)
        if not self._names:
            raise InputError(f"{path.name} has no sequence named as a human chromosome (17 or chr17).")

    def fetch(self, chrom: str, start: int, end: int) -> str:
        """Bases `start` (from 0) to `end`, in upper case, with N wherever the file has none."""
        name = self._names.get(chrom)
        first, last = max(start, 0), min(end, self._fasta.index[name].rlen) if name else 0
        bases = self._fasta.fetch(name, first + 1, last).upper() if first < last else ""
        return ("N" * (first - start) + bases).ljust(end - start, "N")


def _index_paths(path: Path) -> dict[str, str]:
    """Indexes go in the cache, so that nothing is written beside the user's file."""
    status = path.stat()
    key = hashlib.sha256(repr((path.resolve(), status.st_size, status.st_mtime_ns)).encode()).hexdigest()[:16]
    folder = cache_folder() / "genomes"
    folder.mkdir(parents=True, exist_ok=True)
    return {"indexname": str(folder / f"{key}.fai"), "gzi_indexname": str(folder / f"{key}.gzi")}
