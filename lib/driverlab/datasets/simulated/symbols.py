"""Simulated gene symbols: each gene has its approved name and one old name."""

import pandas as pd

from driverlab.datasets import symbols as real
from driverlab.datasets.cache import stands_in_for
from driverlab.datasets.simulated import world


@stands_in_for(real.symbol_table)
def symbol_table() -> pd.DataFrame:
    genes = world.genes().reset_index()
    current = pd.DataFrame({"symbol": genes.gene, "approved": genes.gene, "chrom": genes.chrom})
    return pd.concat([current, current.assign(symbol="OLD" + current.symbol)], ignore_index=True)


@stands_in_for(real.usual_chromosomes)
def usual_chromosomes() -> pd.DataFrame:
    return symbol_table()[["symbol", "chrom"]]
