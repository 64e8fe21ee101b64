"""A cohort as the gene tests see it: the mutations that happened, beside those that could have."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from driverlab.cohort.model import Cohort
from driverlab.cohort.patients import with_shared_once
from driverlab.datasets.sites import (
    SITE_COLUMNS,
    SITE_EFFECTS,
    SITE_SUBSTITUTIONS,
    site_counts,
    substitution_numbers,
)
from driverlab.errors import InputError
from driverlab.genes.amino_acids import IS_MISSENSE, change_numbers, cpg_probabilities, possible_changes

MUTATION_KINDS = [*SITE_SUBSTITUTIONS, "inframe", "frameshift"]
EFFECTS = [*SITE_EFFECTS, "inframe", "frameshift"]
SILENT, MISSENSE, NONSENSE, SPLICE, INFRAME, FRAMESHIFT = range(len(EFFECTS))
TRUNCATING_EFFECTS = [NONSENSE, SPLICE, FRAMESHIFT]
FEWEST_SILENT = 10
LOWEST_SILENT_SHARE = 0.05  # of substitutions; the genetic code makes about a quarter of them silent


@dataclass(frozen=True)
class Catalogue:
    """Numbered genes, tumours and panels.

    genes
        By gene: chrom, start, length.
    sites
        Possible mutations by gene, kind and effect. An indel has one site per coding base.
    changes
        Possible mutations of a typical gene, by substitution and change of amino acid.
    covered
        By gene and panel, whether the gene was sequenced. Exomes are one panel.
    panel
        The panel of each tumour.
    calls
        gene, tumour, kind (as if not at a CpG), cpg (the chance that it was), effect, change (of amino
        acid), pos and residue (0 if unknown).
    """

    genes: pd.DataFrame
    sites: np.ndarray
    changes: np.ndarray
    covered: np.ndarray
    panel: np.ndarray
    calls: pd.DataFrame
    notes: list[str] = field(default_factory=list)

    @property
    def sequenced_share(self) -> np.ndarray:
        """By gene, the share of tumours in which it was sequenced."""
        return self.covered @ np.bincount(self.panel, minlength=self.covered.shape[1]) / len(self.panel)

    @property
    def sites_per_tumour(self) -> np.ndarray:
        """By kind, the sites sequenced in the average tumour; at least 1, so that it can divide."""
        return np.maximum(self.sequenced_share @ self.sites.sum(axis=2), 1)

    @property
    def bases_sequenced(self) -> np.ndarray:
        """By tumour, the coding length of its panel."""
        return np.maximum(self.genes.length.to_numpy() @ self.covered, 1)[self.panel]

    @property
    def has_protein_changes(self) -> bool:
        """Whether most missense calls name their two amino acids."""
        known = IS_MISSENSE[self.calls.change[self.calls.effect == MISSENSE]]
        return 2 * known.sum() >= len(known)

    def with_tumours(self, kept: np.ndarray) -> "Catalogue":
        """The tumours for which `kept` is true, numbered anew."""
        calls = self.calls[kept[self.calls.tumour]]
        calls = calls.assign(tumour=(np.cumsum(kept) - 1)[calls.tumour])
        return replace(self, calls=calls, panel=self.panel[kept])

    def per_gene(self, calls: pd.DataFrame) -> np.ndarray:
        return np.bincount(calls.gene, minlength=len(self.genes))


def kind_counts(calls: pd.DataFrame) -> np.ndarray:
    """The calls of each of `MUTATION_KINDS`. A call that may be at a CpG is split between two kinds."""
    at_cpg = np.bincount(calls.kind, calls.cpg, len(MUTATION_KINDS))
    return np.bincount(calls.kind, minlength=len(MUTATION_KINDS)) - at_cpg + np.roll(at_cpg, 3)


def has_silent_calls(calls: pd.DataFrame) -> bool:
    """Whether there are enough silent calls for a background, and not just a few that escaped a filter."""
    silent, substitutions = (
        (calls.effect == SILENT).sum(),
        (calls.kind < MUTATION_KINDS.index("inframe")).sum(),
    )
    return silent >= max(FEWEST_SILENT, LOWEST_SILENT_SHARE * substitutions)


def ranked(table: pd.DataFrame) -> pd.DataFrame:
    """Add Benjamini and Hochberg's q_value to a table by gene with a p_value, and put the smallest first."""
    table = table.rename_axis("gene").reset_index()
    table.insert(1, "p_value", table.pop("p_value"))
    table.insert(2, "q_value", false_discovery_control(table.p_value))
    return table.sort_values(["p_value", "gene"], ignore_index=True)


def site_array(table: pd.DataFrame) -> np.ndarray:
    """A table like `site_counts` as `Catalogue.sites`."""
    sites = np.zeros((len(table), len(MUTATION_KINDS), len(EFFECTS)))
    counts = table[SITE_COLUMNS].to_numpy().reshape(len(table), len(SITE_EFFECTS), len(SITE_SUBSTITUTIONS))
    sites[:, : len(SITE_SUBSTITUTIONS), : len(SITE_EFFECTS)] = counts.transpose(0, 2, 1)
    sites[:, -2, INFRAME] = sites[:, -1, FRAMESHIFT] = table.length
    return sites


def make_catalogue(cohort: Cohort, sites: pd.DataFrame | None = None) -> Catalogue:
    """Number a cohort's somatic coding mutations. `sites` is a table like `site_counts`, the default.

    A mutation that related samples share happened once, and is counted once.
    """
    table, notes = site_counts(cohort.build) if sites is None else sites, []
    covered, panel = np.ones((len(table), 1), bool), np.zeros(len(cohort.sample_table), int)
    if cohort.panels:
        panel, names = pd.factorize(cohort.sample_table.panel)
        covered = np.column_stack([table.index.isin(cohort.panels[name]) for name in names])
        table, covered = table[covered.any(axis=1)], covered[covered.any(axis=1)]

    mutations = with_shared_once(cohort).mutations
    coding = (mutations.consequence != "noncoding").to_numpy()
    inherited = coding & _is_common(mutations)
    if inherited.any():
        notes.append(f"The gene test leaves out {inherited.sum():,} calls that are common in the population.")
    gene = table.index.get_indexer(mutations.gene)
    tumour = cohort.sample_table.index.get_indexer(mutations["sample"])
    known = gene >= 0
    known[known] = covered[gene[known], panel[tumour[known]]]
    if (coding & ~known).any():
        notes.append(_left_out(mutations.gene[coding & ~known]))
    usable = coding & known & ~inherited
    calls = _classify(mutations[usable]).assign(gene=gene[usable], tumour=tumour[usable]).query("kind >= 0")
    if not (calls.effect != SILENT).any():
        raise InputError("There is no non-silent mutation in a gene of known size, so no gene can be tested.")
    genes, calls = table[["chrom", "start", "length"]], calls.reset_index(drop=True)
    return Catalogue(genes, site_array(table), possible_changes(), covered, panel, calls, notes)


def _is_common(mutations: pd.DataFrame) -> np.ndarray:
    """Flagged as common, or in more than 1 of 1,000 people: more likely inherited than somatic."""
    evidence = mutations.reindex(columns=["common", "population_frequency"]).astype(float)
    return ((evidence.common == 1) | (evidence.population_frequency > 1e-3)).to_numpy()


def _left_out(genes: pd.Series) -> str:
    most = ", ".join(map(str, genes.value_counts().index[:5]))
    return (
        f"The gene test leaves out {len(genes):,} coding mutations in {genes.nunique():,} genes that have no "
        f"known coding sequence or are not on the tumour's panel (most often {most})."
    )


def _classify(mutations: pd.DataFrame) -> pd.DataFrame:
    ref, alt = (_alleles(mutations[name]) for name in ("ref", "alt"))
    growth = alt.length.to_numpy() - ref.length.to_numpy()
    # A lost start or stop codon counts as missense, and a change of several bases as its first base.
    effect = pd.Index(EFFECTS).get_indexer(mutations.consequence)
    effect[effect < 0] = MISSENSE
    kind = substitution_numbers(ref.base, alt.base)
    kind[(kind < 0) & (growth == 0)] = 0
    indel = (growth != 0) | (effect >= INFRAME)
    shifts = np.isin(effect, TRUNCATING_EFFECTS)
    kind[indel] = np.where(effect == SILENT, -1, len(SITE_SUBSTITUTIONS) + shifts)[indel]
    effect[indel] = INFRAME + shifts[indel]

    change = change_numbers(mutations)
    cpg = cpg_probabilities(kind, change) * (effect != SPLICE)
    if "context" in mutations:
        known = is_cpg(mutations.context, ref.base)
        cpg = np.where(np.isnan(known), cpg, known)
    cpg[(kind < 3) | indel] = 0
    place = {"pos": mutations.pos.to_numpy(), "residue": mutations.residue.fillna(0).to_numpy(int)}
    return pd.DataFrame({"kind": kind, "cpg": cpg, "effect": effect, "change": change, **place})


def _alleles(alleles: pd.Series) -> pd.DataFrame:
    codes, names = pd.factorize(alleles)
    table = pd.DataFrame(
        {"base": [name[:1] for name in names], "length": [len(name.strip("-")) for name in names]}
    )
    return table.iloc[codes]


def is_cpg(context: pd.Series, ref: pd.Series) -> np.ndarray:
    """1 or 0 where the context, on either strand, is centred on the mutated pair of bases; else NaN."""
    middles = [
        text[len(text) // 2 - 1 :][:3] if isinstance(text, str) and len(text) % 2 else "" for text in context
    ]
    codes, triplets = pd.factorize(np.array(middles, object))
    in_cpg = np.array([float("CG" in text.upper()) if len(text) == 3 else np.nan for text in triplets])
    strong = np.array([text[1:2].upper() in ("C", "G") for text in triplets], bool)
    return np.where(strong[codes] == ref.isin(["C", "G"]).to_numpy(), in_cpg[codes], np.nan)
