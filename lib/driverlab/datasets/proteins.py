"""Proteins: orthologues aligned to the human sequence, and annotated domains."""

import pandas as pd
from pyarrow import csv

from driverlab.datasets.cache import cached_table, remembered, with_stand_in
from driverlab.datasets.fetch import fetch, fetch_all, names_matching
from driverlab.datasets.r_files import read_r_table
from driverlab.datasets.symbols import resolve_listed


@with_stand_in
def aligned_genes() -> pd.DataFrame:
    """The genes that have orthologues: gene. All are cancer genes, so being listed is never a feature."""
    return pd.DataFrame({"gene": [name.split("/")[1] for name in names_matching("orthologues/*")]})


@remembered
def _fetch_every_alignment() -> None:
    """Asking for one gene at a time would tell the host which genes are mutated in a user's tumours."""
    fetch_all(names_matching("orthologues/*"))


@with_stand_in
def orthologues(gene: str) -> pd.DataFrame:
    """One row per Ensembl orthologue: human, and orthologue cut to the same length, with `-` for a gap.

    A few genes have several human proteins.
    """
    _fetch_every_alignment()
    columns = {"human_profile_seq": "human", "ortho_profile_seq": "orthologue"}
    wanted = csv.ConvertOptions(include_columns=list(columns))
    table = csv.read_csv(fetch(f"orthologues/{gene}"), csv.ReadOptions(use_threads=False), None, wanted)
    return table.rename_columns(columns).to_pandas(use_threads=False)


@cached_table
def domains() -> pd.DataFrame:
    """Domains of RefSeq proteins: gene, length (of the protein), start and end (from 1, inclusive), name."""
    columns = {"HGNC": "gene", "aa.length": "length", "Start": "start", "End": "end", "Label": "name"}
    table = read_r_table(fetch("genes/domains"))[list(columns)].rename(columns=columns).dropna()
    table = table.assign(gene=resolve_listed(table.gene)).drop_duplicates(ignore_index=True)
    return table.astype({"length": int, "start": int, "end": int})
