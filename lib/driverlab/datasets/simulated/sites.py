"""Sites counted from the simulated genes."""

from functools import cache

import pandas as pd

from driverlab.datasets.simulated import world
from driverlab.datasets.sites import tally_sites, with_splice_sites


@cache
def published_sites(build: str) -> pd.DataFrame:
    genes = world.genes()
    counts = (
        world.snvs().groupby("gene", observed=True)[["ref", "alt", "cpg", "consequence"]].apply(tally_sites)
    )
    start = genes.start + world.GRCH38_SHIFT * (build == "GRCh38")
    table = pd.DataFrame({"chrom": genes.chrom, "start": start, "length": genes.cds.str.len()})
    return with_splice_sites(table.join(counts.set_axis(genes.index)), world.EXONS - 1)


def site_counts(build: str) -> pd.DataFrame:
    return published_sites(build).copy()


def coding_sequences() -> pd.DataFrame:
    return world.genes()[["cds"]].tail(100)
