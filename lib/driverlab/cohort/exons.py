"""Where the genes are, on either build."""

import numpy as np
import pandas as pd

from driverlab.cohort.lift import lift_positions
from driverlab.datasets.cache import remembered, stored
from driverlab.datasets.reference import coding_exons
from driverlab.formats.text import CHROMOSOMES, TEXT, by_value
from driverlab.formats.variants import POSITION_BITS

SPLICE_BASES = 2  # at each end of an intron


@remembered
def exons_on(build: str) -> pd.DataFrame:
    """`coding_exons` on `GRCh37`, or lifted to `GRCh38` without the genes that do not lift whole."""
    exons = known_exons(build)
    together = exons.groupby(["gene", "chrom", "strand"]).gene.transform("size")
    return exons[together == exons.gene.map(coding_exons().gene.value_counts())].reset_index(drop=True)


@remembered
@stored
def known_exons(build: str) -> pd.DataFrame:
    """The rows of `coding_exons` that lift to the build, under their own labels."""
    exons = coding_exons()
    if build == "GRCh37":
        return exons
    # Most genes move as one piece, which saves lifting each of their exons.
    spans = _spans(exons).set_index("gene")
    moved = _lifted(spans)
    moved = moved[(moved.chrom == spans.chrom[moved.index]) & (moved.strand == spans.strand[moved.index])]
    shift = exons.gene.map(moved.start - spans.start)
    shifted = exons.assign(start=exons.start + shift, end=exons.end + shift)[shift.notna()]
    return pd.concat([shifted, _lifted(exons[shift.isna()])]).astype({"start": int, "end": int}).sort_index()


@remembered
def gene_spans(build: str) -> pd.DataFrame:
    """From each gene's first coding base to its last: gene, chrom, strand, start (from 0) and end."""
    return _spans(known_exons(build))


def _spans(exons: pd.DataFrame) -> pd.DataFrame:
    genes = exons.groupby(["gene", "chrom", "strand"], as_index=False, sort=False)
    return genes.agg({"start": "min", "end": "max"})


def _lifted(intervals: pd.DataFrame) -> pd.DataFrame:
    """The intervals that keep their length on GRCh38."""
    first = lift_positions(intervals.assign(pos=intervals.start + 1), "GRCh37")
    last = lift_positions(intervals.assign(pos=intervals.end), "GRCh37")
    ends = np.column_stack([first.pos.astype(float), last.pos.astype(float)])
    strand = np.where((intervals.strand == "+") != first.reversed, "+", "-")
    lifted = intervals.assign(chrom=first.chrom, start=ends.min(1) - 1, end=ends.max(1), strand=strand)
    same_length = lifted.end - lifted.start == intervals.end - intervals.start
    return lifted[same_length & (first.chrom == last.chrom)]


def site_numbers(chrom: pd.Series, pos: pd.Series) -> np.ndarray:
    """One integer per site, in the order of the genome."""
    numbers = {name: number for number, name in enumerate(CHROMOSOMES)}
    order = by_value(chrom, lambda name: numbers.get(name, len(numbers)), int).to_numpy()
    return (order << POSITION_BITS) + pos.to_numpy(int)


@remembered
@stored
def _intervals(build: str, introns: bool) -> tuple[np.ndarray, np.ndarray, pd.Series]:
    """Sorted first sites, each with the last site and gene of the furthest-reaching interval so far."""
    table = gene_spans(build) if introns else known_exons(build)
    first = site_numbers(table.chrom, table.start + 1 - SPLICE_BASES)
    order = np.argsort(first, kind="stable")
    last = site_numbers(table.chrom, table.end + SPLICE_BASES)[order]
    is_furthest = last > np.append(-1, np.maximum.accumulate(last)[:-1])
    furthest = np.maximum.accumulate(np.where(is_furthest, np.arange(len(last)), 0))
    genes = pd.Series([*table.gene.to_numpy()[order[furthest]], ""], dtype=TEXT)
    return first[order], last[furthest], genes


def genes_at(sites: pd.DataFrame, build: str, introns: bool = False) -> pd.Series:
    """The gene whose coding exons or splice sites (or introns too) hold each chrom and pos, else ""."""
    first, last, genes = _intervals(build, introns)
    numbers = site_numbers(sites.chrom, sites.pos)
    order, before = np.argsort(numbers), np.empty(len(numbers), int)  # sorted sites are found faster
    before[order] = np.searchsorted(first, numbers[order], side="right") - 1
    return genes.take(np.where((before >= 0) & (numbers <= last[before]), before, -1)).set_axis(sites.index)


def genes_in(regions: pd.DataFrame, build: str) -> pd.Series:
    """By gene, the number of its coding exons that overlap any of the regions: chrom, start (from 0), end."""
    exons = known_exons(build)
    starts, ends = site_numbers(regions.chrom, regions.start), site_numbers(regions.chrom, regions.end)
    begun = np.searchsorted(np.sort(starts), site_numbers(exons.chrom, exons.end), side="left")
    ended = np.searchsorted(np.sort(ends), site_numbers(exons.chrom, exons.start), side="right")
    return exons.gene[begun > ended].value_counts()


@remembered
def coding_lengths() -> pd.Series:
    """By gene, the number of coding bases."""
    exons = coding_exons()
    return (exons.end - exons.start).groupby(exons.gene).sum()
