"""Time each hot path beside its baseline, and write results/benchmarks.tsv. Arguments pick by name."""

import sys
from importlib import import_module
from pathlib import Path

import pandas as pd


def main(wanted: list[str]) -> None:
    rows = []
    for path in sorted(Path(__file__).parent.glob("*.py")):
        for name, benchmark in vars(import_module(path.stem)).items():
            if name.startswith("bench_") and (not wanted or any(word in name for word in wanted)):
                timing = benchmark()
                rows.append({**timing._asdict(), "ratio": timing.baseline_s / timing.ours_s})
                print("{name}: {ours_s:.3g} s against {baseline_s:.3g} s, {ratio:.1f}x".format(**rows[-1]))
    if not rows:
        sys.exit(f"No benchmark's name holds {' or '.join(wanted)}.")
    Path("results").mkdir(exist_ok=True)
    pd.DataFrame(rows).to_csv("results/benchmarks.tsv", sep="\t", index=False, float_format="%.4g")


if __name__ == "__main__":
    main(sys.argv[1:])
