"""From a file of calls to a checked Cohort. Every row that is read is kept, or dropped with a reason."""

from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from driverlab.cohort import patients as people
from driverlab.cohort.annotate import annotate, compare_with_genome
from driverlab.cohort.build import BUILDS, build_name, find_build
from driverlab.cohort.effects import with_effects
from driverlab.cohort.gene_names import NO_GENE, resolved_genes, with_settled_genes
from driverlab.cohort.genome import Genome
from driverlab.cohort.lists import Names, named_patients, read_names, read_patients
from driverlab.cohort.model import Cohort
from driverlab.cohort.output import dropped_table, mutation_table
from driverlab.cohort.panel import inferred_panel, listed_panel
from driverlab.cohort.repeats import without_repeats
from driverlab.cohort.sources import Source, read_source
from driverlab.cohort.text import is_among, some, with_values
from driverlab.cohort.variants import faults_of, tidy_variants
from driverlab.errors import InputError

_WORKING = str.split("sample gene chrom pos ref alt variant_class protein_change build canonical")


def read_cohort(
    source: str | Path | pd.DataFrame,
    *,
    samples: Names | None = None,
    genes: Names | None = None,
    genome: str | Path | None = None,
    build: str | None = None,
    patients: Mapping[str, str] | None = None,
    keep_filters: Collection[str] = (),
    exome: bool = False,
) -> Cohort:
    """Read and check somatic mutations. Raises InputError, naming the cause, if they cannot be used.

    source
        A MAF, ICGC table, VCF or five-column table (plain, gzipped, CSV or xlsx), a folder of them, or a
        DataFrame.
    samples, genes
        Every sequenced tumour, mutated or not, and the genes of the panel: a file, or the names.
    genome
        A FASTA file. It gives consequences where the source has none, and checks reference alleles.
    build
        `GRCh37` or `GRCh38`, taken on trust unless there is a genome. By default the coordinates tell it.
    patients
        The patient of each sample, where neither the files nor the barcodes tell it.
    keep_filters
        Words of the FILTER column that should not drop a call.
    exome
        True says that all genes were sequenced, however much the mutations look like a panel's.
    """
    if build and build_name(str(build)) not in BUILDS:
        raise InputError(f"build must be {' or '.join(BUILDS)}, not {build!r}.")
    if exome and genes is not None:
        raise InputError("Give either the genes of a panel or exome, not both.")
    panel_names = None if genes is None else read_names(genes, "gene")
    fasta = Genome(genome) if genome else None
    found = read_source(source)
    ledger = _Ledger(found)
    calls = tidy_variants(found.calls)
    sample_table = _choose_samples(calls, samples, patients or {}, ledger)
    words = keep_filters.replace(",", " ").split() if isinstance(keep_filters, str) else keep_filters
    calls = with_effects(ledger.drop(calls.filter(_WORKING), faults_of(calls, words)))
    if fasta is None and (calls.consequence == "").all():
        raise InputError(
            "The mutations have no consequences in a column or VEP or SnpEff field that is known here. "
            "Give the reference genome as a FASTA file (--genome), and they will be annotated."
        )
    calls["gene"] = resolved_genes(calls)
    build, notes = (build_name(str(build)), []) if build and not fasta else find_build(calls, fasta)
    ledger.notes += notes
    calls = ledger.drop(*without_repeats(calls))
    if fasta is not None:
        calls = _with_genome(calls, fasta, build, ledger)
    calls, faults, notes = with_settled_genes(calls, build)
    calls = ledger.drop(calls, {"its consequence is missing or unknown": calls.consequence == "", **faults})
    ledger.notes += notes
    renamed = _renamed_genes(calls, ledger)
    panel = None
    if panel_names is not None:
        panel = listed_panel(panel_names, renamed)
        calls = ledger.drop(calls, {"not in a gene of the panel": ~is_among(calls.gene, panel)})
    elif not exome and (panel := inferred_panel(calls)):
        ledger.notes.append(
            f"This looks like a gene panel, so only the genes with a coding mutation ({len(panel):,}) count "
            "as sequenced. Name the panel's genes (--genes) to count the others, or set exome."
        )
    sample_table = _describe_samples(calls, sample_table, panel, ledger)
    panels = {} if panel is None else {"panel": panel}
    dropped = dropped_table(found.calls, ledger.reasons())
    return Cohort(mutation_table(calls, found.calls), sample_table, build, dropped, panels, ledger.notes)


class _Ledger:
    """The rows as they were read, the first reason to drop each, and notes for the user."""

    def __init__(self, source: Source) -> None:
        self.source, self.notes = source, list(source.notes)
        self._reasons, self._codes = [""], np.zeros(len(source.calls), np.int8)

    def mark(self, faults: Mapping[str, pd.Series]) -> None:
        for reason, is_faulty in faults.items():
            rows = is_faulty.index[is_faulty].to_numpy()
            self._codes[rows[self._codes[rows] == 0]] = len(self._reasons)
            self._reasons.append(reason)

    def drop(self, calls: pd.DataFrame, faults: Mapping[str, pd.Series]) -> pd.DataFrame:
        """Mark these faults, and return the calls that have none so far."""
        self.mark(faults)
        is_kept = self._codes[calls.index] == 0
        if not is_kept.any():
            counts = "; ".join(f"{reason} ({n:,})" for reason, n in self.reasons().value_counts().items())
            raise InputError(f"No mutation is left. All {len(self._codes):,} rows were dropped: {counts}.")
        return calls if is_kept.all() else calls.take(np.flatnonzero(is_kept))

    def reasons(self) -> pd.Series:
        rows = np.flatnonzero(self._codes)
        reasons = pd.Series(np.array(self._reasons, object)[self._codes[rows]], rows)
        failed = reasons.index[reasons == "failed its filter"]
        if len(failed):
            reasons[failed] += ": " + self.source.calls["filter"][failed].astype(object)
        return reasons


def _choose_samples(
    calls: pd.DataFrame, listed: Names | None, given: Mapping[str, str], ledger: _Ledger
) -> pd.DataFrame:
    """One sequenced sample per patient. The rows of all others are marked as dropped."""
    sample, raw = calls["sample"], ledger.source.calls
    # A title or total at the foot of a table names no sample.
    is_row = (sample != "") & ((raw.chrom != "") | (raw.pos != "") | (raw.gene != ""))
    found = list(dict.fromkeys([*sample[is_row].unique().tolist(), *ledger.source.samples]))
    patients = named_patients(sample, calls.patient) if "patient" in calls else {}
    patients |= read_patients(listed) if isinstance(listed, str | Path) else {}
    patients |= given
    names = (
        found if listed is None else people.sequenced_samples(found, read_names(listed, "sample"), patients)
    )
    table = people.one_per_patient(names, patients, set(found))
    ledger.mark(
        {
            "no sample name": sample == "",
            "no position": ~is_row,
            "not among the sequenced samples": ~sample.isin(names),
            "another sample of the same patient is used": ~sample.isin(table.index),
        }
    )
    if spare := [name for name in names if name not in table.index]:
        ledger.notes.append(f"Each patient keeps one sample. Left out: {some(spare)}.")
    if unlisted := sorted(set(found).difference(names)):
        ledger.notes.append(f"Samples that are not in the list were left out: {some(unlisted)}.")
    if unmutated := sorted(set(names).difference(found)):
        ledger.notes.append(f"Listed tumours with no row count as having no mutation: {some(unmutated)}.")
    if listed is None and not ledger.source.samples:
        ledger.notes.append("Only tumours with a row are counted. List all that were sequenced (--samples).")
    return table


def _with_genome(calls: pd.DataFrame, genome: Genome, build: str, ledger: _Ledger) -> pd.DataFrame:
    context, is_absent, differs = compare_with_genome(calls, genome)
    faults = {
        "the reference allele is not the genome's": differs,
        "the genome file has no sequence there": is_absent & (calls.consequence == ""),
    }
    calls = ledger.drop(calls.assign(context=context), faults)
    bare = calls[calls.consequence == ""]
    if len(bare):
        found = annotate(bare, genome, build)
        calls = calls.assign(**{name: with_values(calls[name], found[name]) for name in found})
        ledger.notes.append(
            f"{len(bare):,} mutations were annotated from the genome, on one transcript per gene."
        )
    return calls


def _renamed_genes(calls: pd.DataFrame, ledger: _Ledger) -> dict[str, str]:
    """The symbols that were replaced, and by what."""
    old = ledger.source.calls.gene[calls.index]
    is_changed = (old != calls.gene) & (calls.gene != NO_GENE) & ~old.isin(["", NO_GENE])
    pairs = pd.DataFrame({"old": old[is_changed], "new": calls.gene[is_changed]}).value_counts().index
    if len(pairs):
        ledger.notes.append(
            f"Gene symbols were updated or repaired: {some(f'{a} to {b}' for a, b in pairs)}."
        )
    return dict(reversed(pairs.tolist()))


def _describe_samples(
    calls: pd.DataFrame, table: pd.DataFrame, panel: list[str] | None, ledger: _Ledger
) -> pd.DataFrame:
    counts = people.coding_burden(calls, table.index).to_numpy()
    table = table.assign(
        lineage=people.lineages(calls, table.index),
        hypermutated=people.is_hypermutated(counts, people.coding_bases(panel)),
    )
    if table.hypermutated.any():
        ledger.notes.append(f"Hypermutated tumours: {some(table.index[table.hypermutated])}.")
    relatives = table[table.lineage != table.index]
    if len(relatives):
        pairs = some((f"{first} and {other}" for other, first in relatives.lineage.items()), 3)
        ledger.notes.append(
            f"Some samples share so many mutations that they may come from one patient: {pairs}. "
            "If so, give a patient column beside the samples (--samples)."
        )
    return table if panel is None else table.assign(panel="panel")
