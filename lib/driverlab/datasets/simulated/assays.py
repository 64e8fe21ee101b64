"""Simulated laboratory scans, in which changes to conserved residues lose function."""

import pandas as pd

from driverlab.datasets import assays as real
from driverlab.datasets.cache import stands_in_for
from driverlab.datasets.simulated import world


@stands_in_for(real.assays)
def assays() -> pd.DataFrame:
    rng, sites = world.generator("assays"), world.snvs()
    is_scanned = sites.gene.isin(["BRCA1", "PTEN"]) & sites.residue.between(2, 100)
    table = world.forward_strand(sites[is_scanned & (sites.consequence == "missense")])
    table["loss"] = rng.normal(table.conservation, 0.3)
    with_peers = table.gene == "BRCA1"
    table["label"] = (table.loss > 0.7).astype(float).where(with_peers)
    for peer in ("AlphaMissense", "CADD", "SIFT"):
        table[peer] = (table.conservation + rng.normal(0, 0.4, len(table))).rank(pct=True).where(with_peers)
    return table.reindex(columns=["gene", "protein_change", "loss", "label", *real.PEERS])
