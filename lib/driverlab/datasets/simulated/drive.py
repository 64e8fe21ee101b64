"""Simulated counterparts of the DRIVE group's tables, made from the world's true rates and hotspots."""

import numpy as np
import pandas as pd
from scipy.stats import binom

from driverlab.datasets import drive as real
from driverlab.datasets.cache import stands_in_for
from driverlab.datasets.drive import FOLLOW_UP_FEATURES
from driverlab.datasets.simulated import nbdriver, world

RATE_UNIT = 1e-5  # turns the world's relative rates into chances per tumour


def _missense() -> pd.DataFrame:
    sites = world.snvs()
    return world.forward_strand(sites[sites.gene.isin(world.ONCOGENES) & (sites.consequence == "missense")])


@stands_in_for(real.follow_up_table)
def follow_up_table() -> pd.DataFrame:
    rng, rows = world.generator("follow-up table"), nbdriver.brown().query("gene != 'POLE'")
    rows = rows.merge(world.residues()[["gene", "residue", "conservation"]])
    names = list(FOLLOW_UP_FEATURES.values())
    of_gene = pd.DataFrame(rng.random((world.N_GENES, 8)), world.genes().index, names[:8])
    scores = {name: rng.normal(rows.conservation, 0.3).clip(0, 1) for name in ["chasmplus", *names[8:]]}
    table = rows[["gene", "chrom", "pos", "label"]].assign(pos=rows.pos + world.GRCH38_SHIFT, **scores)
    table = table.assign(sift=1 - table.sift).join(of_gene, on="gene")
    return table[["gene", "chrom", "pos", "label", "chasmplus", *names]]


@stands_in_for(real.published_hotspots)
def published_hotspots() -> pd.DataFrame:
    sites = _missense().eval("favoured = rate * selection")
    codons = sites.groupby(["gene", "ref_aa", "residue"])[["rate", "favoured"]].sum() * RATE_UNIT
    count = world.generator("published hotspots").binomial(20_000, codons.favoured)
    mass = binom.pmf(count, 20_000, codons.rate)
    table = codons.assign(tumours=count, mutability=codons.rate, b_score=mass)
    return table[table.b_score < 1e-4].drop(columns=["rate", "favoured"]).reset_index()


@stands_in_for(real.published_mutability)
def published_mutability() -> pd.DataFrame:
    changes = _missense().groupby(["gene", "residue", "ref_aa", "alt_aa"], as_index=False).rate.sum()
    return changes[["ref_aa", "alt_aa"]].assign(mutability=changes.rate * RATE_UNIT)


@stands_in_for(real.cancer_hotspots)
def cancer_hotspots() -> pd.DataFrame:
    hotspots = world.residues().query("is_hotspot").rename(columns={"amino_acid": "ref_aa"})
    return hotspots[["gene", "ref_aa", "residue"]].reset_index(drop=True)


@stands_in_for(real.published_ratios)
def published_ratios() -> pd.DataFrame:
    role = world.genes().role
    oncogene, suppressor = role == "oncogene", role == "tumour suppressor"
    typical = {
        "missense_to_silent": 2.5 + 5 * (oncogene | suppressor),
        "non_silent_to_silent": 3 + 7 * (oncogene | suppressor),
        "position_entropy": 0.9 - 0.4 * oncogene,
        "oncogene_score": 0.02 + 0.5 * oncogene,
        "suppressor_score": 0.1 + 0.3 * suppressor,
    }
    return pd.DataFrame(typical) * np.exp(world.generator("ratios").normal(0, 0.05, (len(role), 5)))
