"""A simulated saturation assay, in which changes to conserved residues lose function."""

import pandas as pd
from scipy.special import expit

from driverlab.datasets import brca1 as real
from driverlab.datasets.brca1 import BRCA1_TOOLS
from driverlab.datasets.cache import stands_in_for
from driverlab.datasets.simulated import world


@stands_in_for(real.brca1_assay)
def brca1_assay() -> pd.DataFrame:
    rng, sites = world.generator("brca1 assay"), world.snvs()
    sites = sites[(sites.gene == "BRCA1") & (sites.consequence == "missense") & sites.residue.between(2, 100)]
    table = world.forward_strand(sites)
    label = rng.binomial(1, expit(6 * table.conservation - 4))
    scores = {tool: rng.normal(table.conservation, 0.4) for tool in BRCA1_TOOLS}
    return table[["gene", "chrom", "pos", "ref", "alt", "protein_change"]].assign(label=label, **scores)
