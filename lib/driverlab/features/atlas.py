"""Every aligned protein, measured once and stored. Scoring a variant then only looks its residue up."""

from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pandas as pd

from driverlab.datasets import proteins
from driverlab.datasets.cache import remembered, stored
from driverlab.datasets.reference import coding_exons
from driverlab.features.conservation import Profile, alignment, joined, profile
from driverlab.features.domains import in_domain, isoform_domains
from driverlab.features.isoforms import Isoform, choose_isoform, encode_variants


@dataclass(frozen=True)
class Atlas:
    """The aligned proteins laid end to end. A `place` is a residue's row in that order, from 0.

    `first` has each gene's first place. `known` is `known_changes` in order of place, without the stops:
    study, common, place, alt (an amino acid's code), and site (from 0, as the study numbers it).
    """

    isoforms: dict[str, Isoform]
    first: dict[str, int]
    profile: Profile
    in_domain: np.ndarray
    known: pd.DataFrame

    @property
    def genes(self) -> list[str]:
        return list(self.first)

    def span(self, gene: str) -> slice:
        """The places of a gene's protein."""
        return slice(self.first[gene], self.first[gene] + len(self.isoforms[gene].protein))


@remembered
@stored
def protein_atlas() -> Atlas:
    """The atlas of all `proteins.aligned_genes`, whichever of them a user asks about."""
    # These are slow to import, and are not needed once the atlas is stored.
    from driverlab.features.known_changes import known_changes
    from driverlab.parallel import local_workers

    calls = known_changes()
    records, rows_of = encode_variants(calls), calls.groupby("gene").indices
    exons, domains = _by_gene(coding_exons(), ["start", "end", "strand"]), _by_gene(proteins.domains())

    def measure(gene: str) -> tuple[Isoform, Profile]:
        table = proteins.orthologues(gene)
        candidates = [protein for protein, _ in Counter(table.human).most_common()]
        isoform = choose_isoform(candidates, exons(gene), records[rows_of.get(gene, [])])
        return isoform, profile(alignment(isoform.protein, table.orthologue[table.human == isoform.protein]))

    genes = proteins.aligned_genes().gene.tolist()
    measured = [measure(genes[0])]  # this fetches every alignment, which threads must not each begin
    with ThreadPoolExecutor(local_workers()) as pool:
        measured += pool.map(measure, genes[1:])

    isoforms, first, inside, place, start = {}, {}, [], np.full(len(calls), -1), 0
    for gene, (isoform, _) in zip(genes, measured, strict=True):
        length, rows = len(isoform.protein), rows_of.get(gene, [])
        isoforms[gene], first[gene] = isoform, start
        site = isoform.place(records[rows])
        place[rows] = np.where(site >= 0, start + site, -1)
        inside.append(in_domain(isoform_domains(domains(gene), length), np.arange(length) + 1))
        start += length
    known = calls[["study", "common"]].astype({"study": "category", "common": bool})
    known = known.assign(place=place, alt=records["alt"], site=records["site"])[
        (place >= 0) & (records["alt"] >= 0)
    ]
    profiles = joined([part for _, part in measured])
    return Atlas(isoforms, first, profiles, np.concatenate(inside), known.sort_values("place", kind="stable"))


def _by_gene(table: pd.DataFrame, columns: list[str] | None = None) -> Callable[[str], np.ndarray]:
    """A look-up of a gene's records. Slicing a DataFrame for each of 500 genes would take seconds."""
    rows = table.groupby("gene", observed=True).indices
    records = np.asarray(table[columns or table.columns].to_records(index=False))
    return lambda gene: records[rows.get(gene, [])]
