"""Sites counted from the simulated genes."""

from functools import cache

import pandas as pd

from driverlab.datasets import sites as real
from driverlab.datasets.cache import stands_in_for
from driverlab.datasets.simulated import world
from driverlab.datasets.sites import tally_sites, with_splice_sites


@stands_in_for(real.published_sites)
@cache
def published_sites(build: str) -> pd.DataFrame:
    genes = world.genes()
    counts = (
        world.snvs().groupby("gene", observed=True)[["ref", "alt", "cpg", "consequence"]].apply(tally_sites)
    )
    start = genes.start + world.GRCH38_SHIFT * (build == "GRCh38")
    table = pd.DataFrame({"chrom": genes.chrom, "start": start, "length": genes.cds.str.len()})
    return with_splice_sites(table.join(counts.set_axis(genes.index)), world.EXONS - 1)


@stands_in_for(real.site_counts)
def site_counts(build: str) -> pd.DataFrame:
    return published_sites(build).copy()


@stands_in_for(real.coding_sequences)
def coding_sequences() -> pd.DataFrame:
    return world.genes()[["cds"]].tail(100)
