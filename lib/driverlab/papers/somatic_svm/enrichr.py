"""Enrichment the way that Enrichr reports it, computed offline by gseapy."""

from collections.abc import Mapping

import gseapy
import pandas as pd

GENOME = 20_000  # Enrichr's background, whatever was sequenced
_COLUMNS = {"Term": "term", "P-value": "p_value", "Adjusted P-value": "q_value"}


def _one_library(genes: list[str], library: str, sets: dict[str, set[str]]) -> pd.DataFrame:
    overlapping = {term: list(members) for term, members in sets.items() if not members.isdisjoint(genes)}
    if not overlapping:  # gseapy would log an error and return a list
        return pd.DataFrame(columns=["library", *_COLUMNS.values(), "overlap", "set_size"])
    found = gseapy.enrich(genes, overlapping, background=GENOME, no_plot=True).results
    counts = found.Overlap.str.extract(r"(?P<overlap>\d+)/(?P<set_size>\d+)").astype(int)
    return found[list(_COLUMNS)].rename(columns=_COLUMNS).join(counts).assign(library=library)


def enrichr(gene_lists: Mapping[str, list[str]], gene_sets: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """For each list, a table like that of `enrichment.enrich`, but against the whole genome.

    Its q-values cover one library at a time, and only the sets that overlap the list.
    """
    members = (
        gene_sets.gene.astype(object).groupby([gene_sets.library, gene_sets.term], observed=True).agg(set)
    )
    libraries = {name: members[name].to_dict() for name in gene_sets.library.unique()}
    results = {}
    for title, genes in gene_lists.items():
        tables = [_one_library(genes, name, sets) for name, sets in libraries.items()]
        table = pd.concat([table for table in tables if len(table)] or tables)
        results[title] = table.astype({"p_value": float, "q_value": float}).sort_values(
            "p_value", kind="stable", ignore_index=True
        )
    return results
