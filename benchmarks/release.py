"""Time what users wait for, in this checkout's last commit and in release 0.1.0. Arguments pick by name.

Each is cloned and set up afresh, with a cache of its own. Set DRIVERLAB_MIRROR, or downloads are timed too.
"""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from timing import timed

from driverlab.datasets.tumours import tcga_calls

RELEASE = "76277bb"
CHECKOUT = Path(__file__).parents[1]
SCORE = "import driverlab as d; c = d.read_cohort('../calls.tsv'); [d.score_variants(c) for _ in range(5)]"
# In the order of a new user's day, so that each finds the caches that those before it left.
WAITS = {
    "set-up": ["exec", "true"],
    "cohort, the first time": ["cohort", "../calls.tsv"],
    "cohort": ["cohort", "../calls.tsv"],
    "read and score five times": ["exec", "python", "-c", SCORE],
    "quick run": ["--profile", "quick"],
    "default run": ["--check"],
    "tests": ["test"],
}


def main(wanted: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        tcga_calls("LGG").to_csv(Path(scratch) / "calls.tsv", sep="\t", index=False)
        clones = {commit: Path(scratch) / commit for commit in ("HEAD", RELEASE)}
        for commit, clone in clones.items():
            subprocess.run(["git", "clone", "--quiet", CHECKOUT, clone], check=True)
            subprocess.run(["git", "checkout", "--quiet", commit], cwd=clone, check=True)
        for name, arguments in WAITS.items():
            if name == "set-up" or not wanted or any(word in name for word in wanted):
                ours, release = (timed(partial(_run_all, clone, arguments))[1] for clone in clones.values())
                print(f"{name}: {ours:.1f} s against {release:.1f} s, {release / ours:.1f}x", flush=True)


def _run_all(clone: Path, arguments: list[str]) -> None:
    ours = ("VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH")
    environment = {name: value for name, value in os.environ.items() if name not in ours}
    environment |= {
        "DRIVERLAB_CACHE": str(clone / "cache"),
        "UV_CACHE_DIR": str(clone / "uv"),
        "PIP_NO_CACHE_DIR": "1",
    }
    subprocess.run(
        ["./run_all.sh", *arguments], cwd=clone, env=environment, check=True, stdout=subprocess.DEVNULL
    )


if __name__ == "__main__":
    main(sys.argv[1:])
