"""A simulated saturation assay, in which changes to conserved residues lose function."""

import pandas as pd
from scipy.special import expit

from driverlab.datasets.brca1 import TOOLS
from driverlab.datasets.simulated import world


def brca1_assay() -> pd.DataFrame:
    rng, sites = world.generator("brca1 assay"), world.snvs()
    sites = sites[(sites.gene == "BRCA1") & (sites.consequence == "missense") & sites.residue.between(2, 100)]
    table = world.forward_strand(sites)
    label = rng.binomial(1, expit(6 * table.conservation - 4))
    scores = {tool: rng.normal(table.conservation, 0.4) for tool in TOOLS}
    return table[["gene", "chrom", "pos", "ref", "alt", "protein_change"]].assign(label=label, **scores)
