"""The public entry to the driver-gene tests."""

from pathlib import Path
from typing import Any

import pandas as pd

from driverlab.cohort.exons import exons_on
from driverlab.cohort.model import Cohort
from driverlab.datasets.sites import site_counts
from driverlab.errors import InputError
from driverlab.formats.genome import Genome
from driverlab.genes.catalogue import make_catalogue
from driverlab.genes.combined.gene_rates import gene_covariates
from driverlab.genes.combined.signals import combined_test
from driverlab.genes.sequence_sites import count_sites
from driverlab.genes.youn_simon.statistic import ding_test, youn_simon_test

OPTIONS = {
    "combined": ["without"],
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
    `result.attrs["notes"]` says what was left out or assumed. Raises InputError if no test is valid.

    method
        `combined`, `youn_simon`, or the baseline `ding`. See docs/driver-genes.md.
    genome, exons
        A FASTA file, to count the possible mutations from sequence. `exons` (gene, chrom, start from 0,
        end, strand) replaces the built-in transcripts, and then only its genes are tested.
    options
        For `youn_simon`: `scores` (`impact`, `oncogene` or `none`), `separate_rates` (a rate for each
        substitution) and `silent_genes` (the genes in which silent mutations were sought, if not all).
        For `combined`: `without`, parts to switch off.
    """
    if not isinstance(cohort, Cohort):
        raise InputError(f"Expected a Cohort from read_cohort, not a {type(cohort).__name__}.")
    if method not in OPTIONS:
        raise InputError(f"method must be one of {', '.join(OPTIONS)}, not {method!r}.")
    if unknown := set(options) - set(OPTIONS[method]):
        raise InputError(f"{method} has no option {min(unknown)!r}; it has {', '.join(OPTIONS[method])}.")
    catalogue = make_catalogue(cohort, _sites(cohort, genome, exons))
    if method == "combined":
        result = combined_test(catalogue, gene_covariates(catalogue), **options)
    else:
        result = (ding_test if method == "ding" else youn_simon_test)(catalogue, **options)  # type: ignore[operator]
    result.attrs["notes"] = catalogue.notes + result.attrs.get("notes", [])
    return result


def _sites(cohort: Cohort, genome: str | Path | None, exons: pd.DataFrame | None) -> pd.DataFrame:
    if genome is None:
        if exons is not None:
            raise InputError("exons need a genome to be read from.")
        return site_counts(cohort.build)
    if exons is not None:
        return count_sites(Genome(genome), exons)
    table, known = site_counts(cohort.build), exons_on(cohort.build)
    counted = count_sites(Genome(genome), known[known.gene.isin(cohort.genes or table.index)])
    return counted.combine_first(table)  # the table stands in for genes that the genome lacks
