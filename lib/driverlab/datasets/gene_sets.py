"""Enrichr's gene set libraries."""

import pandas as pd

from driverlab.datasets.cache import cached_table
from driverlab.datasets.fetch import fetch
from driverlab.datasets.symbols import resolve_listed

LIBRARIES = [
    "Reactome_2016",
    "Panther_2016",
    "KEGG_2019_Human",
    "GO_Biological_Process_2018",
    "GO_Molecular_Function_2018",
    "ChEA_2015",
]


def _read_library(library: str) -> pd.DataFrame:
    path = fetch(f"gene_sets/{library}")
    if library.startswith("GO_"):  # these copies are CSV, with all of a set's genes in the second field
        sets = pd.read_csv(path, names=["term", "gene"], encoding="latin-1")
    else:
        lines = pd.Series(path.read_text("latin-1").split("\n"))
        sets = lines.str.split("\t", n=1, expand=True).set_axis(["term", "gene"], axis=1)
    return sets.assign(library=library, gene=sets.gene.str.split()).explode("gene").dropna()


@cached_table
def gene_sets() -> pd.DataFrame:
    """One row per member of a set in any of `LIBRARIES`: library, term, gene."""
    table = pd.concat(map(_read_library, LIBRARIES), ignore_index=True)
    symbols = pd.Series(table.gene.unique())
    table["gene"] = table.gene.map(resolve_listed(symbols).set_axis(symbols))
    return table[["library", "term", "gene"]].astype("category").drop_duplicates(ignore_index=True)
