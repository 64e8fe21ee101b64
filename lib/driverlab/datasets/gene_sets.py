"""Enrichr's gene set libraries."""

import pandas as pd

from driverlab.datasets.cache import cached_table
from driverlab.datasets.fetch import fetch
from driverlab.datasets.kegg_diseases import HUMAN_DISEASES
from driverlab.datasets.symbols import resolve_listed

LIBRARIES = [
    "Reactome_2016",
    "Panther_2016",
    "KEGG_2019_Human",
    "GO_Biological_Process_2018",
    "GO_Molecular_Function_2018",
    "ChEA_2015",
]
# These two say which of their sets are diseases. GO's processes would add the growth of unrelated organs.
PATHWAY_LIBRARIES = ["KEGG_2019_Human", "Reactome_2016"]
REACTOME_DISEASE = "Disease Homo sapiens R-HSA-1643685"


def _read_library(library: str) -> pd.DataFrame:
    path = fetch(f"gene_sets/{library}")
    if library.startswith("GO_"):  # these copies are CSV, with all of a set's genes in the second field
        sets = pd.read_csv(path, names=["term", "gene"], encoding="latin-1")
    else:
        lines = pd.Series(path.read_text("latin-1").split("\n"))
        sets = lines.str.split("\t", n=1, expand=True).set_axis(["term", "gene"], axis=1)
    return sets.assign(library=library, gene=sets.gene.str.split()).explode("gene").dropna()


def _read_libraries(libraries: list[str]) -> pd.DataFrame:
    table = pd.concat(map(_read_library, libraries), ignore_index=True)
    symbols = pd.Series(table.gene.unique())
    table["gene"] = table.gene.map(resolve_listed(symbols).set_axis(symbols))
    return table[["library", "term", "gene"]].drop_duplicates(ignore_index=True)


@cached_table
def gene_sets() -> pd.DataFrame:
    """One row per member of a set in any of `LIBRARIES`: library, term, gene."""
    return _read_libraries(LIBRARIES).astype("category")


@cached_table
def pathway_sets() -> pd.DataFrame:
    """Like `gene_sets`, for `PATHWAY_LIBRARIES` without their diseases.

    This copy of Reactome lacks the hierarchy. But a set holds all the genes of the sets below it, so the
    diseases are among those that lie wholly within the set `Disease`. A few others go with them.
    """
    kegg, reactome = (_read_libraries([library]) for library in PATHWAY_LIBRARIES)
    in_disease = reactome.gene.isin(reactome.gene[reactome.term == REACTOME_DISEASE])
    within_disease = in_disease.groupby(reactome.term).transform("all")
    kept = [kegg[~kegg.term.isin(HUMAN_DISEASES)], reactome[~within_disease]]
    return pd.concat(kept, ignore_index=True).astype("category")
