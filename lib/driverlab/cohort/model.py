"""The Cohort: the one shape that every set of tumours takes, built in or a user's."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

TRUNCATING = ["nonsense", "frameshift", "splice"]
NON_SILENT = ["missense", "inframe", "nonstop", "start_lost", *TRUNCATING]
CONSEQUENCES = [*NON_SILENT, "silent", "noncoding"]
EXOME = "exome"  # in `sample_table.panel`: every gene was sequenced
WIDELY = 0.75  # of the most tumours that any gene was sequenced in


@dataclass(frozen=True, repr=False)
class Cohort:
    """Checked somatic mutations of a set of sequenced tumours.

    mutations
        One row per mutation in a tumour: sample, gene, chrom (`17`, `X`), pos (from 1), ref, alt (`-` for
        the empty side of an indel), consequence (one of `CONSEQUENCES`), protein_change (`R248Q`), and
        its parts ref_aa, residue and alt_aa. Where the source has them: context, flags, common,
        population_frequency, sift, polyphen, cadd, condel, biotype.
    sample_table
        One row per sequenced tumour, mutated or not, indexed by sample. It has patient, burden (its coding
        mutations), hypermutated, lineage (the first sample that it shares many mutations with, or itself),
        and where known cancer_type. If any tumour is on a panel, `panel` names each one's: a key of
        `panels`, or `EXOME`.
    build
        `GRCh37` or `GRCh38`.
    dropped
        Every row that was read and left out, as it was written, with its `row` number and `reason`.
    panels
        The genes of each panel, by name. Empty if all tumours are exomes.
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
    def panel_of(self) -> pd.Series:
        """By sample, the name of its panel, or `EXOME`."""
        return self.sample_table.panel if self.panels else pd.Series(EXOME, self.sample_table.index)

    @property
    def genes(self) -> list[str] | None:
        """The genes on any panel, or None if there is an exome among the tumours."""
        if not self.panels or (self.panel_of == EXOME).any():
            return None
        return sorted(set().union(*self.panels.values()))

    def covered(self, genes: Iterable[str]) -> pd.DataFrame:
        """Panel by gene, whether it was sequenced. The rows are the names in `panel_of`."""
        columns = pd.Index(list(genes), name="gene")
        names = pd.Index(self.panel_of.unique(), name="panel")
        covered = np.ones((len(names), len(columns)), bool)
        for row, name in enumerate(names):
            if name != EXOME:
                covered[row] = columns.isin(self.panels[name])
        return pd.DataFrame(covered, names, columns)

    def sequenced(self, genes: Iterable[str]) -> pd.DataFrame:
        """Sample by gene, whether it was sequenced. Where it was not, no mutation does not mean wild type."""
        return self.covered(genes).loc[self.panel_of].set_axis(self.sample_table.index)

    def tumours_sequenced(self, genes: Iterable[str]) -> pd.Series:
        """By gene, the number of tumours in which it was sequenced."""
        covered = self.covered(genes)
        sizes = self.panel_of.value_counts()[covered.index]
        return pd.Series(sizes.to_numpy() @ covered.to_numpy(), covered.columns)

    def widely_sequenced(self, genes: Iterable[str]) -> list[str]:
        """Those of these genes that had a like chance to be found: the background for enrichment."""
        tumours = self.tumours_sequenced(genes)
        return list(tumours.index[tumours >= WIDELY * tumours.max()])

    def with_samples(self, samples: Iterable[str]) -> "Cohort":
        """The same cohort, cut down to these tumours."""
        table = self.sample_table[self.sample_table.index.isin(list(samples))]
        mutations = self.mutations[self.mutations["sample"].isin(table.index)]
        in_use = set(self.panel_of[table.index])
        panels = {name: genes for name, genes in self.panels.items() if name in in_use}
        return replace(self, mutations=mutations.reset_index(drop=True), sample_table=table, panels=panels)

    def with_genes(self, genes: Iterable[str]) -> "Cohort":
        """The same cohort, as if only these genes had been sequenced."""
        wanted = set(genes)
        panels = {name: sorted(wanted.intersection(panel)) for name, panel in self.panels.items()}
        cut_exome = "exome, cut down" if panels else "panel"
        if (self.panel_of == EXOME).any():
            panels[cut_exome] = sorted(wanted)
        table = self.sample_table.assign(panel=self.panel_of.replace(EXOME, cut_exome))
        mutations = self.mutations[self.mutations.gene.isin(wanted)].reset_index(drop=True)
        return replace(self, mutations=mutations, sample_table=table, panels=panels)

    def __repr__(self) -> str:
        sizes = f"{len(self.mutations):,} mutations in {len(self.sample_table):,} tumours"
        return f"Cohort({sizes}, {self.build}, {len(self.dropped):,} rows dropped)"
