"""The simulated genome's exons, and its second build: the first one, shifted."""

from pathlib import Path

import pandas as pd

from driverlab.datasets import reference as real
from driverlab.datasets.cache import stands_in_for
from driverlab.datasets.simulated import world
from driverlab.paths import cache_folder, replacing


@stands_in_for(real.coding_exons)
def coding_exons() -> pd.DataFrame:
    exons = world.genes().reset_index().merge(pd.Series(range(world.EXONS), name="exon"), how="cross")
    size = exons.cds.str.len() // world.EXONS
    start = exons.start + exons.exon * (size + world.INTRON)
    return exons.assign(start=start, end=start + size)[["gene", "chrom", "start", "end", "strand"]]


@stands_in_for(real.usual_numbering)
def usual_numbering() -> pd.DataFrame:
    """A simulated gene has one protein."""
    exons = coding_exons()
    size = exons.end - exons.start
    number = exons.groupby("gene").cumcount()
    before = number.where(exons.strand == "+", world.EXONS - 1 - number)
    return pd.DataFrame({"bases_before": before * size, "shift": 0})


@stands_in_for(real.chain_file)
def chain_file(source: str) -> Path:
    size, shift = 10**7, world.GRCH38_SHIFT
    old, new = (0, shift) if source == "GRCh37" else (shift, 0)
    chains = [
        f"chain 1 chr{chrom} {size + shift} + {old} {old + size} chr{chrom} {size + shift} + {new} "
        f"{new + size} {chrom}\n{size}\n\n"
        for chrom in range(1, 23)
    ]
    path = cache_folder() / "simulated" / f"{source}.chain"
    with replacing(path) as scratch:
        scratch.write_text("".join(chains))
    return path
