"""From a file of calls to a checked Cohort. Every row that is read is kept, or dropped with a reason."""

from collections.abc import Collection, Mapping
from pathlib import Path

import pandas as pd

from driverlab.cohort import patients as people
from driverlab.cohort.annotate import annotate, compare_with_genome
from driverlab.cohort.build import BUILDS, build_name, find_build, refuse_if_not_human
from driverlab.cohort.coverage import with_coverage
from driverlab.cohort.dropping import RowAccount
from driverlab.cohort.gene_names import NO_GENE, resolved_genes, with_settled_genes
from driverlab.cohort.isoforms import on_usual_protein
from driverlab.cohort.model import Cohort
from driverlab.cohort.output import dropped_table, mutation_table
from driverlab.cohort.regions import genes_of_regions
from driverlab.cohort.repeats import without_repeats
from driverlab.errors import InputError
from driverlab.formats.clinical import clinical_files
from driverlab.formats.columns import Columns, given_columns
from driverlab.formats.effects import with_effects
from driverlab.formats.genome import Genome
from driverlab.formats.lists import Names, named_patients, read_names, read_patients, read_sample_files
from driverlab.formats.pairs import Normals, given_normals
from driverlab.formats.panels import Panels, named_panels
from driverlab.formats.sources import Source, read_source
from driverlab.formats.text import some, with_values
from driverlab.formats.variants import tidy_variants
from driverlab.formats.verdicts import faults_of

_WORKING = str.split("sample gene chrom pos ref alt variant_class protein_change build isoforms")


def read_cohort(
    source: str | Path | pd.DataFrame,
    *,
    samples: Names | None = None,
    genes: Panels | None = None,
    genome: str | Path | None = None,
    build: str | None = None,
    patients: Mapping[str, str] | None = None,
    keep_filters: Collection[str] = (),
    exome: bool = False,
    columns: Columns | None = None,
    normal: Normals | None = None,
    clinical: str | Path | None = None,
) -> Cohort:
    """Read and check somatic mutations. Raises InputError, naming the cause, if they cannot be used.

    source
        A MAF, ICGC table, VCF or five-column table (plain, gzipped, CSV or xlsx), a folder of them, or a
        DataFrame.
    samples
        Every sequenced tumour, mutated or not: a file, or the names. A table with a `file` column, or a
        mapping from files, also says which tumour each file holds.
    genes
        The genes of the panel: a file, which may be a BED file, or the names. For several panels, a folder
        or list of files, or a mapping from their names. See docs/panels.md.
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
    columns
        Headings that are not known here, by our name for the column: `{"ref": "WT"}` or `"ref=WT, alt=MT"`.
    normal
        The columns of a VCF that are normal tissue, where nothing in it tells: names or patterns (`"*_B"`),
        a mapping from tumour to normal (or `"T1=N1, T2=N2"`), a table of such pairs, or `"none"`.
    clinical
        A clinical table or folder. Its columns of patients, panels and cancer types are used; it does not
        choose the tumours.
    """
    if build and build_name(str(build)) not in BUILDS:
        raise InputError(f"build must be {' or '.join(BUILDS)}, not {build!r}.")
    if exome and genes is not None:
        raise InputError("Give either the genes of a panel or exome, not both.")
    fasta = Genome(genome) if genome else None
    found, samples = _read(source, samples, columns, normal, clinical)
    account = RowAccount(found)
    calls = tidy_variants(found.calls)
    refuse_if_not_human(calls)
    sample_table = _choose_samples(calls, samples, patients or {}, account)
    words = keep_filters.replace(",", " ").split() if isinstance(keep_filters, str) else keep_filters
    calls = account.drop(calls.filter(_WORKING), faults_of(calls, words))
    calls = with_effects(calls, found.calls.get("terms"))
    if fasta is None and (calls.consequence == "").all():
        raise InputError(
            "The mutations have no consequences in a column or an annotator's field that is known here. "
            "Name the column (--column variant_class=HEADING), or give the reference genome as a FASTA file "
            "(--genome), and they will be annotated."
        )
    calls["gene"] = resolved_genes(calls)
    if build and not fasta:
        build = build_name(str(build))
    else:
        build, notes = find_build(calls, fasta)
        account.notes += notes
    calls = _one_effect_each(calls, build, account)
    if fasta is not None:
        calls = _with_genome(calls, fasta, build, account)
    calls, faults, notes = with_settled_genes(calls, build)
    calls = account.drop(calls, {"its consequence is missing or unknown": calls.consequence == "", **faults})
    account.notes += notes
    renamed = _renamed_genes(calls, account)
    given = {name: genes_of_regions(panel, build) for name, panel in named_panels(genes).items()}
    calls, sample_table, panels = with_coverage(calls, sample_table, account, given, exome, renamed)
    dropped = dropped_table(found.calls, account.reasons())
    return Cohort(mutation_table(calls, found.calls), sample_table, build, dropped, panels, account.notes)


def _read(
    source: str | Path | pd.DataFrame,
    samples: Names | None,
    columns: Columns | None,
    normal: Normals | None,
    clinical: str | Path | None,
) -> tuple[Source, Names | None]:
    """The source with the tables that describe its samples, and the list of the sequenced ones, if any."""
    tumour_of_file = read_sample_files(samples)
    found = read_source(source, given_columns(columns), given_normals(normal), tumour_of_file)
    if clinical:
        tables = dict.fromkeys([*found.study.clinical, *clinical_files(Path(clinical).expanduser())])
        found = found._replace(study=found.study._replace(clinical=tuple(tables)))
    if isinstance(samples, str | Path):
        return found._replace(sample_sheet=Path(samples).expanduser()), samples
    if tumour_of_file:
        return found, tumour_of_file.values()
    return found, found.study.sequenced if samples is None else samples


def _choose_samples(
    calls: pd.DataFrame, listed: Names | None, given: Mapping[str, str], account: RowAccount
) -> pd.DataFrame:
    """One sequenced sample per patient. The rows of all others are marked as dropped."""
    sample, raw = calls["sample"], account.source.calls
    # A title or total at the foot of a table names no sample.
    is_row = (sample != "") & ((raw.chrom != "") | (raw.pos != "") | (raw.gene != ""))
    found = list(dict.fromkeys([*sample[is_row].unique().tolist(), *account.source.samples]))
    cases = named_patients(sample, calls.case_id) if "case_id" in calls else {}
    patients = {name: case for name, case in cases.items() if people.patient_in_name(name) == name}
    patients |= named_patients(sample, calls.patient) if "patient" in calls else {}
    for path in account.source.study.clinical:
        patients |= read_patients(path)
    patients |= read_patients(listed) if isinstance(listed, str | Path) else {}
    patients |= given
    names = found
    if listed is not None:
        names = people.sequenced_samples(found, read_names(listed, "sample"), patients)
    table = people.one_per_patient(names, patients, set(found))
    if cases:
        table["case_id"] = table.index.map(cases)
    account.mark(
        {
            "no sample name": sample == "",
            "no position": ~is_row,
            "not among the sequenced samples": ~sample.isin(names),
            "another sample of the same patient is used": ~sample.isin(table.index),
        }
    )
    if spare := [name for name in names if name not in table.index]:
        account.notes.append(f"Each patient keeps one sample. Left out: {some(spare)}.")
    if unlisted := sorted(set(found).difference(names)):
        account.notes.append(f"Samples that are not in the list were left out: {some(unlisted)}.")
    if unmutated := sorted(set(names).difference(found)):
        account.notes.append(f"Listed tumours with no row count as having no mutation: {some(unmutated)}.")
    if listed is None and not account.source.samples:
        account.notes.append("Only tumours with a row are counted. List all that were sequenced (--samples).")
    return table


def _one_effect_each(calls: pd.DataFrame, build: str, account: RowAccount) -> pd.DataFrame:
    """One row for each mutation, with its effect on the gene's usual protein."""
    as_read = calls.protein_change
    calls, usual = on_usual_protein(calls, build)
    renamed = calls.index[calls.protein_change != as_read]
    calls = account.drop(*without_repeats(calls, usual, account.source.calls))
    renamed = renamed.intersection(calls.index)
    if len(renamed):
        first = calls.loc[renamed].drop_duplicates("gene")
        examples = map(
            "{} {} for {}".format,
            first.gene,
            first.protein_change,
            as_read[first.index].replace("", "no change"),
        )
        account.notes.append(
            f"Changes that were named on another isoform than the gene's usual one were renamed "
            f"({len(renamed):,}): {some(examples, 3)}."
        )
    return calls


def _with_genome(calls: pd.DataFrame, genome: Genome, build: str, account: RowAccount) -> pd.DataFrame:
    context, is_absent, differs = compare_with_genome(calls, genome)
    faults = {
        "the reference allele is not the genome's": differs,
        "the genome file has no sequence there": is_absent & (calls.consequence == ""),
    }
    calls = account.drop(calls.assign(context=context), faults)
    bare = calls[calls.consequence == ""]
    if len(bare):
        found = annotate(bare, genome, build)
        found = on_usual_protein(bare.assign(**found), build)[0][found.columns]
        calls = calls.assign(**{name: with_values(calls[name], found[name]) for name in found})
        account.notes.append(
            f"{len(bare):,} mutations were annotated from the genome, on one transcript per gene."
        )
    return calls


def _renamed_genes(calls: pd.DataFrame, account: RowAccount) -> dict[str, str]:
    """The symbols that were replaced, and by what."""
    old = account.source.calls.gene[calls.index]
    is_changed = (old != calls.gene) & (calls.gene != NO_GENE) & ~old.isin(["", NO_GENE])
    pairs = pd.DataFrame({"old": old[is_changed], "new": calls.gene[is_changed]}).value_counts().index
    if len(pairs):
        account.notes.append(
            f"Gene symbols were updated or repaired: {some(f'{a} to {b}' for a, b in pairs)}."
        )
    return dict(reversed(pairs.tolist()))
