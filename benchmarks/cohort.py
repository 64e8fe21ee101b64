"""Large MAFs: reading one beside a plain `pandas.read_csv`, and the whole report."""

import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from timing import Timing, timed

from driverlab.cohort.read import read_cohort
from driverlab.datasets import tumours
from driverlab.datasets.fetch import fetch

ROWS, PER_TUMOUR = 1_000_000, 300


def write_maf(path: Path, rows: int) -> None:
    """Deal MC3's calls at random to new tumours. GDC's rows fill the rest of its 120 columns."""
    rng = np.random.default_rng(0)
    pool = pd.concat(map(tumours.tcga_calls, tumours.MC3_COHORTS), ignore_index=True)
    gdc = pd.read_csv(fetch("formats/gdc"), sep="\t", skiprows=5, dtype=str, keep_default_na=False)
    names = {short: long for long, short in reversed(tumours.CALL_COLUMNS.items())}
    calls = pool[list(names)].rename(columns=names).assign(NCBI_Build="GRCh37")
    calls["Tumor_Seq_Allele1"] = calls.Reference_Allele
    options = pa.csv.WriteOptions(delimiter="\t", quoting_style="none", include_header=False)
    columns = list(gdc)
    others = pa.Table.from_pandas(gdc)
    with path.open("wb") as file:
        file.write("\t".join(columns).encode() + b"\n")
        for first in range(0, rows, 100_000):
            numbers = np.arange(first, min(first + 100_000, rows))
            core = calls.iloc[rng.integers(len(calls), size=len(numbers))]
            core = pa.Table.from_pandas(
                core.assign(Tumor_Sample_Barcode=[f"T{n}" for n in numbers // PER_TUMOUR])
            )
            filler = rng.integers(len(gdc), size=len(numbers))
            block = {name: core[name] if name in calls else others[name].take(filler) for name in columns}
            pa.csv.write_csv(pa.table(block), file, options)


def bench_read_cohort() -> Timing:
    """Both read the whole file, of 1.4 GB."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "large.maf"
        write_maf(path, ROWS)
        cohort, ours = timed(lambda: read_cohort(path))
        table, baseline = timed(lambda: pd.read_csv(path, sep="\t"))
    assert table.shape == (len(cohort.mutations) + len(cohort.dropped), 120)
    kept = table.drop(cohort.dropped.row - 2)
    assert (kept.Tumor_Sample_Barcode.to_numpy() == cohort.mutations["sample"]).all()
    is_snv = (cohort.mutations.ref.str.len() == 1).to_numpy()  # others may have been joined or trimmed
    assert (kept.Start_Position.to_numpy() == cohort.mutations.pos)[is_snv].mean() > 0.999
    return Timing("read_cohort, a million rows of 120 columns", ours, baseline)


def bench_cohort_command() -> Timing:
    """`driverlab cohort` on 10,000 exomes (4 GB), up to the report. The baseline is ten runs on a tenth."""
    seconds = {}
    with tempfile.TemporaryDirectory() as folder:
        for rows in 3_000, 300_000, 3_000_000:  # the first warms the cache
            path, out = Path(folder) / "calls.maf", Path(folder) / "report"
            write_maf(path, rows)
            command = ["driverlab", "cohort", str(path), "--out", str(out)]
            _, seconds[rows] = timed(partial(subprocess.run, command, check=True, capture_output=True))
        assert len(pd.read_csv(out / "tables" / "genes.tsv", sep="\t")) > 15_000
    name = "driverlab cohort, 3 million rows, against linear growth"
    return Timing(name, seconds[3_000_000], 10 * seconds[300_000])
