"""The Cohort: the one shape that every set of tumours takes, built in or a user's."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import pandas as pd

TRUNCATING = ["nonsense", "frameshift", "splice"]
NON_SILENT = ["missense", "inframe", "nonstop", "start_lost", *TRUNCATING]
CONSEQUENCES = [*NON_SILENT, "silent", "noncoding"]


@dataclass(frozen=True, repr=False)
class Cohort:
    """Checked somatic mutations of a set of sequenced tumours.

    mutations
        One row per mutation in a tumour: sample, gene, chrom (`17`, `X`), pos (from 1), ref, alt (`-` for
        the empty side of an indel), consequence (one of `CONSEQUENCES`), protein_change (`R248Q`), and
        its parts ref_aa, residue and alt_aa. Where the source has them: context, flags, common,
        population_frequency, sift, polyphen, cadd, condel, biotype.
    sample_table
        One row per sequenced tumour, mutated or not, indexed by sample. It has patient, hypermutated,
        lineage (the first sample that it shares many mutations with, or itself), and where known
        cancer_type and panel.
    build
        `GRCh37` or `GRCh38`.
    dropped
        Every row that was read and left out, as it was written, with its `row` number and `reason`.
    panels
        The genes of each panel that `sample_table.panel` names. Empty for exomes.
    notes
        What was repaired or assumed, in sentences for the user.
    """

    mutations: pd.DataFrame
    sample_table: pd.DataFrame
    build: str
    dropped: pd.DataFrame
    panels: dict[str, list[str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def samples(self) -> list[str]:
        return list(self.sample_table.index)

    @property
    def genes(self) -> list[str] | None:
        """The genes on any panel, or None for exomes."""
        return sorted(set().union(*self.panels.values())) if self.panels else None

    def tumours_sequenced(self, genes: Iterable[str]) -> pd.Series:
        """By gene, the number of tumours in which it was sequenced."""
        index = pd.Index(list(genes), name="gene")
        if not self.panels:
            return pd.Series(len(self.sample_table), index)
        sizes = self.sample_table.panel.value_counts()
        return pd.Series(sum(index.isin(self.panels[name]) * size for name, size in sizes.items()), index)

    def with_samples(self, samples: Iterable[str]) -> "Cohort":
        """The same cohort, cut down to these tumours."""
        table = self.sample_table[self.sample_table.index.isin(list(samples))]
        mutations = self.mutations[self.mutations["sample"].isin(table.index)]
        return replace(self, mutations=mutations.reset_index(drop=True), sample_table=table)

    def with_genes(self, genes: Iterable[str]) -> "Cohort":
        """The same cohort, as if only these genes had been sequenced."""
        wanted = set(genes)
        panels = {name: sorted(wanted & set(panel)) for name, panel in self.panels.items()}
        table = self.sample_table if panels else self.sample_table.assign(panel="panel")
        mutations = self.mutations[self.mutations.gene.isin(wanted)].reset_index(drop=True)
        return replace(
            self, mutations=mutations, sample_table=table, panels=panels or {"panel": sorted(wanted)}
        )

    def __repr__(self) -> str:
        sizes = f"{len(self.mutations):,} mutations in {len(self.sample_table):,} tumours"
        return f"Cohort({sizes}, {self.build}, {len(self.dropped):,} rows dropped)"
