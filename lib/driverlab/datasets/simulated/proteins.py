"""Simulated orthologues, which drift from the human protein where its conservation is low, and domains."""

import numpy as np
import pandas as pd

from driverlab.datasets import proteins as real
from driverlab.datasets.cache import stands_in_for
from driverlab.datasets.simulated import world
from driverlab.genetic_code import AMINO_ACIDS


@stands_in_for(real.aligned_genes)
def aligned_genes() -> pd.DataFrame:
    return world.genes().index[:70].drop(["MUC16", "TTN"]).to_frame(index=False)


@stands_in_for(real.orthologues)
def orthologues(gene: str) -> pd.DataFrame:
    rng, sites = world.generator(f"orthologues {gene}"), world.residues()
    sites = sites[sites.gene == gene]
    chance = np.outer(np.linspace(0.02, 0.9, 40), 1 - sites.conservation)
    others = rng.choice([*AMINO_ACIDS, "-"], chance.shape)
    letters = np.where(rng.random(chance.shape) < chance, others, sites.amino_acid)
    return pd.DataFrame({"human": world.genes().protein[gene], "orthologue": list(map("".join, letters))})


@stands_in_for(real.domains)
def domains() -> pd.DataFrame:
    table = world.genes().protein.str.len().rename("length").reset_index()
    return table.assign(start=table.length // 4, end=table.length // 2 + 50, name="Simulated")
