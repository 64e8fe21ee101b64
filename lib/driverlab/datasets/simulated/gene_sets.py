"""Simulated gene sets: random ones, and one per library that gathers planted drivers."""

import pandas as pd

from driverlab.datasets import gene_sets as real
from driverlab.datasets.cache import stands_in_for
from driverlab.datasets.gene_sets import LIBRARIES
from driverlab.datasets.simulated import world


@stands_in_for(real.gene_sets)
def gene_sets() -> pd.DataFrame:
    rng, rows = world.generator("gene sets"), []
    for library in LIBRARIES:
        sets = {f"Random set {n}": rng.choice(world.genes().index, 8 + n, replace=False) for n in range(20)}
        sets["Planted drivers"] = rng.choice(world.ONCOGENES + world.SUPPRESSORS, 15, replace=False)
        rows += [(library, term, str(gene)) for term, genes in sets.items() for gene in genes]
    return pd.DataFrame(rows, columns=["library", "term", "gene"], dtype="category")


@stands_in_for(real.pathway_sets)
def pathway_sets() -> pd.DataFrame:
    table = gene_sets()
    return table[table.library.isin(real.PATHWAY_LIBRARIES)].reset_index(drop=True)
