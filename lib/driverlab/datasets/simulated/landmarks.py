"""Simulated landmarks: the ends of each gene, islands at some starts, and lamina over late genes."""

import pandas as pd

from driverlab.datasets import landmarks as real
from driverlab.datasets.cache import stands_in_for
from driverlab.datasets.simulated import world


@stands_in_for(real.landmarks)
def landmarks() -> pd.DataFrame:
    genes = world.genes()
    left, right = genes.start - 150, genes.start + genes.cds.str.len() + world.EXONS * world.INTRON
    tss, tes = left.where(genes.strand == "+", right), right.where(genes.strand == "+", left)
    spans = {
        "tss": (tss, tss + 1),
        "tes": (tes, tes + 1),
        "cpg_islands": (tss[genes.lateness < 0.3] - 500, tss + 500),
        "lamina": (left[genes.lateness > 0.5], right),
    }
    table = pd.concat(
        pd.DataFrame({"chrom": genes.chrom, "start": start, "end": end, "kind": kind})
        for kind, (start, end) in spans.items()
    )
    return table.dropna(ignore_index=True).astype({"start": int, "chrom": "category", "kind": "category"})
