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
    sets = {}
    for line in fetch(f"gene_sets/{library}").read_text("latin-1").split("\n"):
        term, *genes = line.split("\t")
        if library.startswith("GO_"):  # in these copies a comma, not a tab, follows the term
            term, _, first = term.rpartition(",")
            genes.append(first)
        if term.strip():
            sets[term.strip()] = [gene for gene in genes if gene]
    members = pd.Series(sets, name="gene").rename_axis("term").explode().dropna()
    return members.reset_index().assign(library=library)


@cached_table
def gene_sets() -> pd.DataFrame:
    """One row per member of a set in any of `LIBRARIES`: library, term, gene."""
    table = pd.concat(map(_read_library, LIBRARIES), ignore_index=True)
    symbols = pd.Series(table.gene.unique())
    table["gene"] = table.gene.map(resolve_listed(symbols).set_axis(symbols))
    return table[["library", "term", "gene"]].astype("category").drop_duplicates(ignore_index=True)
