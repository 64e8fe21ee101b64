"""Landmarks of GRCh37, from ChromHMM's annotation."""

import pandas as pd

from driverlab.datasets.cache import cached_table
from driverlab.datasets.fetch import fetch

LANDMARKS = ["tss", "tes", "cpg_islands", "lamina"]


@cached_table
def landmarks() -> pd.DataFrame:
    """Transcription start and end sites, CpG islands and lamina domains: chrom, start (from 0), end, kind."""
    beds = [
        pd.read_csv(fetch(f"reference/{kind}"), sep="\t", names=["chrom", "start", "end"]).assign(kind=kind)
        for kind in LANDMARKS
    ]
    table = pd.concat(beds, ignore_index=True)
    table["chrom"] = table.chrom.str.removeprefix("chr")
    return table.astype({"chrom": "category", "kind": "category"})
