"""The public entry to the driver-gene tests."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import pandas as pd

from driverlab.cohort.exons import exons_on
from driverlab.cohort.model import NON_SILENT, Cohort
from driverlab.datasets.genes import listed_hotspots
from driverlab.datasets.sites import site_counts
from driverlab.errors import InputError
from driverlab.formats.genome import Genome
from driverlab.genes.catalogue import SILENT, Catalogue, make_catalogue
from driverlab.genes.combined.checks import cohort_checks, screening_notes
from driverlab.genes.combined.gene_rates import gene_covariates
from driverlab.genes.combined.screening import screen
from driverlab.genes.combined.signals import combined_test
from driverlab.genes.known import cancer_types, known_drivers, types_driven, weighted_q_values
from driverlab.genes.sequence_sites import count_sites, refuse_other_build
from driverlab.genes.youn_simon.statistic import ding_test, youn_simon_test

OPTIONS = {
    "combined": ["without", "cancer_type"],
    "youn_simon": ["scores", "separate_rates", "silent_genes"],
    "ding": ["silent_genes"],
}


def find_driver_genes(
    cohort: Cohort,
    method: str = "combined",
    *,
    genome: str | Path | None = None,
    exons: pd.DataFrame | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Test every sequenced gene for more, or more driver-like, mutations than its background explains.

    Returns gene, p_value, q_value (Benjamini-Hochberg) and the method's evidence, smallest p_value first.
    `result.attrs["notes"]` says what was left out or assumed, and for `combined`, `attrs["checks"]` says
    whether the calls can be trusted. Raises InputError if no test is valid.

    method
        `combined`, `youn_simon`, or the baseline `ding`. See docs/driver-genes.md.
    genome, exons
        A FASTA file, to count the possible mutations from sequence. `exons` (gene, chrom, start from 0,
        end, strand) replaces the built-in transcripts, and then only its genes are tested.
    options
        For `youn_simon`: `scores` (`impact`, `oncogene` or `none`), `separate_rates` (a rate for each
        substitution) and `silent_genes` (the genes in which silent mutations were sought, if not all).
        For `combined`: `without` (parts to switch off) and `cancer_type` (a TCGA code whose own drivers get
        no weight in `q_known`; by default, that of most tumours in `sample_table`).
    """
    if not isinstance(cohort, Cohort):
        raise InputError(f"Expected a Cohort from read_cohort, not a {type(cohort).__name__}.")
    if method not in OPTIONS:
        raise InputError(f"method must be one of {', '.join(OPTIONS)}, not {method!r}.")
    if unknown := set(options) - set(OPTIONS[method]):
        raise InputError(f"{method} has no option {min(unknown)!r}; it has {', '.join(OPTIONS[method])}.")
    _refuse_one_tumour(cohort)
    catalogue = make_catalogue(cohort, _sites(cohort, genome, exons))
    if method == "combined":
        result = _combined(cohort, catalogue, **options)
    elif method == "youn_simon":
        result = youn_simon_test(catalogue, **options)
    else:
        result = ding_test(catalogue, **options)
    result.attrs["notes"] = catalogue.notes + result.attrs.get("notes", [])
    return result


def _refuse_one_tumour(cohort: Cohort) -> None:
    table = cohort.sample_table
    mutated = table[table.index.isin(cohort.mutations["sample"].unique())]
    if mutated.lineage.nunique() != 1:
        return
    reason = "only one tumour has mutations"
    if len(mutated) > 1:
        reason = f"these {len(mutated):,} samples share so many that they are one tumour"
    raise InputError(
        f"A gene test looks for mutations that recur across tumours, and {reason}. score_variants ranks the "
        "mutations of one tumour."
    )


def _combined(
    cohort: Cohort, catalogue: Catalogue, without: Collection[str] = (), cancer_type: str | None = None
) -> pd.DataFrame:
    prior = types_driven(cancer_type or _main_cancer_type(cohort))
    screened = screen(catalogue, listed_hotspots(), without)
    result = combined_test(screened, gene_covariates(catalogue)).set_index("gene")
    result.insert(2, "q_known", weighted_q_values(result.p_value, prior))
    result["share"] = _mutated_share(cohort, result.index)
    result["top_change"] = _top_changes(cohort, screened.trusted).reindex(result.index, fill_value="")
    result["known_driver"] = result.index.isin(known_drivers())
    result = result.reset_index()
    result.attrs = {
        "notes": screening_notes(cohort, screened),
        "checks": cohort_checks(cohort, screened, result),
    }
    return result


def _main_cancer_type(cohort: Cohort) -> str | None:
    """The type of most tumours, if the lists of drivers know it."""
    if "cancer_type" not in cohort.sample_table:
        return None
    shares = cohort.sample_table.cancer_type.value_counts(normalize=True, dropna=False)
    return shares.index[0] if shares.iloc[0] > 0.5 and shares.index[0] in set(cancer_types()) else None


def _mutated_share(cohort: Cohort, genes: pd.Index) -> pd.Series:
    """Of all tumours sequenced for each gene, hypermutated ones too, the share with a non-silent call."""
    pairs = cohort.mutations.loc[cohort.mutations.consequence.isin(NON_SILENT), ["gene", "sample"]]
    mutated = pairs.drop_duplicates().gene.value_counts()
    return mutated.reindex(genes, fill_value=0) / cohort.tumours_sequenced(genes)


def _top_changes(cohort: Cohort, trusted: Catalogue) -> pd.Series:
    """By gene, the commonest protein change among the trusted non-silent calls. Ties go by alphabet."""
    rows = trusted.calls.row[trusted.calls.effect != SILENT]
    changes = cohort.mutations[["gene", "protein_change"]].iloc[rows].dropna()
    counts = changes.groupby(["gene", "protein_change"], observed=True).size()
    commonest = counts.sort_values(ascending=False, kind="stable").reset_index().drop_duplicates("gene")
    return commonest.set_index("gene").protein_change.astype(object)


def _sites(cohort: Cohort, genome: str | Path | None, exons: pd.DataFrame | None) -> pd.DataFrame:
    if genome is None:
        if exons is not None:
            raise InputError("exons need a genome to be read from.")
        return site_counts(cohort.build)
    fasta = Genome(genome)
    if exons is not None:
        counted = count_sites(fasta, exons)
        refuse_other_build(fasta, exons, "the exons given")
        return counted
    table, known = site_counts(cohort.build), exons_on(cohort.build)
    refuse_other_build(fasta, known, f"{cohort.build}, the cohort's build")
    counted = count_sites(fasta, known[known.gene.isin(cohort.genes or table.index)])
    return counted.combine_first(table)  # the table stands in for genes that the genome lacks
