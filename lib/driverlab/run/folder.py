"""The output folder. A run replaces or deletes only the files that an earlier run wrote there."""

import json
import shutil
from collections.abc import Iterable
from pathlib import Path

from driverlab.errors import InputError
from driverlab.paths import replacing

RECORD = ".driverlab.json"
COHORT_TABLES = ["tables/genes.tsv", "tables/variants.tsv", "tables/dropped.tsv"]


class OutputFolder:
    """`RECORD` holds `{"format": 1, "files": [paths relative to the folder]}`."""

    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().absolute()
        if any(part.is_file() for part in [self.path, *self.path.parents]):
            raise InputError(f"--out {path} must be a folder, and a file is in the way.")
        record = self.path / RECORD
        self.written = set(json.loads(record.read_text())["files"] if record.exists() else [])

    def clear(self, numbers: list[str], inputs: Iterable[Path]) -> None:
        """Remove the summary and these notebooks' earlier results, unless a user's file is in the way."""
        patterns = [
            "index.html",
            "claims.tsv",
            "conclusions.tsv",
            *(COHORT_TABLES if "06" in numbers else []),
        ]
        patterns += [
            f"{kind}/{number}_*" for kind in ("notebooks", "figures", "tables") for number in numbers
        ]
        present = {
            path.relative_to(self.path).as_posix(): path for p in patterns for path in self.path.glob(p)
        }
        stale = self.written & present.keys()
        if foreign := sorted(present.keys() - stale):
            raise InputError(
                f"{present[foreign[0]]} was not written by driverlab. Move it, or choose another --out."
            )
        for path in inputs:
            if any(path.samefile(present[name]) for name in stale):
                raise InputError(f"{path} is an input, and this run would replace it. Choose another --out.")
        for name in stale:
            present[name].unlink()
        self.written -= stale
        self._save()

    def add(self, name: str, content: str | Path) -> Path:
        """Write text, or copy a file, as `name`."""
        self.written.add(name)
        self._save()  # first, so that a killed run leaves no file unaccounted for
        with replacing(self.path / name) as scratch:
            if isinstance(content, Path):
                shutil.copyfile(content, scratch)
            else:
                scratch.write_text(content, encoding="utf-8")
        return self.path / name

    def _save(self) -> None:
        with replacing(self.path / RECORD) as scratch:
            scratch.write_text(json.dumps({"format": 1, "files": sorted(self.written)}, indent=1))
