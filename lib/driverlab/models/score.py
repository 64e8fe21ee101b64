"""The public entry to the models of single mutations."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pandas as pd

from driverlab.cohort.exons import exons_on
from driverlab.cohort.model import Cohort
from driverlab.datasets.symbols import is_approved, resolve_listed
from driverlab.errors import InputError
from driverlab.features.atlas import protein_atlas
from driverlab.features.variants import NO_SUBSTITUTION
from driverlab.formats.alphamissense import Release
from driverlab.formats.columns import HEADINGS, find_column
from driverlab.formats.protein_changes import from_list, with_changes
from driverlab.formats.text import some
from driverlab.genetic_code import AMINO_ACIDS
from driverlab.models.combined import BOTH, OURS, THEIRS, combined_scores, evidence

# For each paper's model, which is imported only when chosen: its function, and what a protein change lacks.
PAPER_MODELS = {
    "nbdriver": ("nbdriver.scores:nbdriver_scores", "the bases around each mutation"),
    "drive": ("drive_scores:drive_scores", "a cohort in which to count each codon's and gene's mutations"),
    "somatic_svm": ("somatic_svm:somatic_svm_scores", "each mutation's genomic position and alleles"),
}
METHODS = ["combined", *PAPER_MODELS]


def score_variants(
    cohort: Cohort | pd.DataFrame | Iterable[str],
    method: str = "combined",
    *,
    genome: str | Path | None = None,
    alphamissense: str | Path | None = None,
) -> pd.DataFrame:
    """Rows with a `driver_score` from 0 to 1, or a `reason` for having none. See docs/variant-scores.md.

    `result.attrs["notes"]` says how to read the scores. The first call of a method trains and stores it.

    cohort
        The result of `read_cohort`; `combined` scores its missense rows. `combined` also takes a list such as
        `["KRAS G12D", "TP53 p.Arg248Gln"]`, or a table with gene and protein_change, and keeps every row.
    method
        `combined`, our scorer, or a paper's model: `nbdriver`, `drive` or `somatic_svm`.
    genome
        For `nbdriver`: a FASTA file, which gives the bases around each mutation.
    alphamissense
        For `combined`: AlphaMissense's release, which fills what an am_pathogenicity column does not give.
    """
    check_options(method, genome, alphamissense)
    if method == "combined":
        release = Release(alphamissense) if alphamissense else None
        return _of_cohort(cohort, release) if isinstance(cohort, Cohort) else _of_changes(cohort, release)
    function, needs = PAPER_MODELS[method]
    if not isinstance(cohort, Cohort):
        raise InputError(
            f"{method} needs {needs}, so give it a file of mutations, through read_cohort. "
            "Only the method combined scores a gene and a protein change alone."
        )
    scores = resolve_name(f"driverlab.models.{function}")
    return scores(cohort, genome) if genome else scores(cohort)


def check_options(method: str, genome: str | Path | None, alphamissense: str | Path | None) -> None:
    if method not in METHODS:
        raise InputError(f"method must be one of {', '.join(METHODS)}, not {method!r}.")
    if genome and method != "nbdriver":
        raise InputError(f"Only nbdriver reads a genome. For {method}, give the genome to read_cohort.")
    if alphamissense and method != "combined":
        raise InputError(f"Only the method combined uses AlphaMissense's scores, and {method} does not.")


def _of_cohort(cohort: Cohort, release: Release | None) -> pd.DataFrame:
    rows = cohort.mutations[cohort.mutations.consequence == "missense"].reset_index(drop=True)
    if release:
        rows = _with_alphamissense(rows, release.scores_of_mutations(rows, cohort.build))
    return _scored(rows, evidence(rows, cohort.build), [])


def _of_changes(given: pd.DataFrame | Iterable[str], release: Release | None) -> pd.DataFrame:
    table = _as_table(given)
    rows = with_changes(table)
    rows["gene"], is_known, notes = _approved_genes(rows.gene)
    if find_column(table, HEADINGS["chrom"]) is not None:
        notes.append(
            "Only the genes and protein changes were used. To place variants by position, and to check them, "
            "read a table with chrom, pos, ref and alt as a cohort."
        )
    found = evidence(rows[["gene", "residue", "ref_aa", "alt_aa"]])
    is_substitution = (
        rows.ref_aa.isin(AMINO_ACIDS) & rows.alt_aa.isin(AMINO_ACIDS) & (rows.ref_aa != rows.alt_aa)
    )
    found.loc[~is_substitution, "reason"] = NO_SUBSTITUTION
    # These are not missense, and the first residue's conservation says nothing of their harm.
    loses_start = is_substitution & (rows.ref_aa == "M") & (rows.residue == 1)
    found.loc[loses_start, "fitted"] = np.nan
    found.loc[loses_start, "reason"] = "the start codon is lost"
    found.loc[~is_known, "reason"] = "not a gene symbol, or an old one with several meanings"

    renumbered = rows[(found.aligned_residue != rows.residue).fillna(False)]
    aligned = renumbered.ref_aa + found.aligned_residue[renumbered.index].astype(str) + renumbered.alt_aa
    if len(renumbered):
        pairs = (renumbered.gene + " " + renumbered.protein_change + " as " + aligned).unique()
        notes.append(f"Numbered on another isoform, and scored on the aligned one: {some(pairs)}.")
    if release:
        named = pd.concat([renumbered.assign(protein_change=aligned), rows[is_substitution]])
        scores = release.scores_of_changes(named, exons_on(release.build))
        rows = _with_alphamissense(rows, scores.groupby(level=0).first().reindex(rows.index))
    return _scored(rows, found, notes).set_axis(table.index)


def _as_table(given: object) -> pd.DataFrame:
    if isinstance(given, pd.DataFrame):
        return given
    if isinstance(given, Mapping) or not isinstance(given, Iterable):
        raise InputError(
            "score_variants takes the result of read_cohort, a list of variants or a DataFrame of gene and "
            f"protein_change, not a {type(given).__name__}."
        )
    table = from_list([given] if isinstance(given, str) else given)
    return table.set_axis(given.index) if isinstance(given, pd.Series) else table


def _approved_genes(typed: pd.Series) -> tuple[pd.Series, pd.Series, list[str]]:
    """The approved symbols, which of them are known, and a note of those that were replaced."""
    genes = typed.str.upper()
    is_known = genes.isin(protein_atlas().genes)
    if is_known.all():  # the table of all symbols takes longer to load than everything else
        return genes, is_known, []
    genes = resolve_listed(typed)
    replaced = (typed + " to " + genes)[typed.str.upper() != genes.str.upper()].unique()
    notes = [f"Gene symbols were updated: {some(replaced)}."] if len(replaced) else []
    return genes, is_known | is_approved(genes), notes


def _with_alphamissense(rows: pd.DataFrame, from_file: pd.Series) -> pd.DataFrame:
    scores = rows.am_pathogenicity.fillna(from_file) if "am_pathogenicity" in rows else from_file
    return rows.assign(am_pathogenicity=scores.astype(float))


def _scored(rows: pd.DataFrame, found: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    theirs = rows.get("am_pathogenicity")
    if theirs is not None and len(wrong := theirs[(theirs < 0) | (theirs > 1)]):
        raise InputError(f"am_pathogenicity must lie between 0 and 1, but has {some(wrong.unique())}.")
    scored = rows.assign(**combined_scores(found, theirs))
    scored.attrs["notes"] = [*_coverage_notes(scored.rests_on), *notes]
    return scored


def _coverage_notes(rests_on: pd.Series) -> list[str]:
    notes = ["The score ranks the changes of a gene better than it compares genes. It is for research only."]
    counts = rests_on.value_counts().reindex([OURS, BOTH, THEIRS], fill_value=0)
    if counts[BOTH] or counts[THEIRS]:
        notes.append(
            f"Of the scores, {counts[BOTH]:,} blend ours with AlphaMissense, {counts[OURS]:,} are ours "
            f"alone, and {counts[THEIRS]:,} are AlphaMissense's alone. Those last say that a change harms "
            "the protein, and not that the gene has to do with cancer."
        )
    elif rests_on.isna().any():
        notes.append(
            f"Our scorer covers {len(protein_atlas().genes)} cancer genes. "
            "With AlphaMissense's scores (--alphamissense), other genes are scored too."
        )
    return notes
