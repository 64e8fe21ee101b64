"""Simulated gene symbols: each gene has its approved name and one old name."""

import pandas as pd

from driverlab.datasets.simulated import world


def symbol_table() -> pd.DataFrame:
    genes = world.genes().reset_index()
    current = pd.DataFrame({"symbol": genes.gene, "approved": genes.gene, "chrom": genes.chrom})
    return pd.concat([current, current.assign(symbol="OLD" + current.symbol)], ignore_index=True)


def usual_chromosomes() -> pd.DataFrame:
    return symbol_table()[["symbol", "chrom"]]
