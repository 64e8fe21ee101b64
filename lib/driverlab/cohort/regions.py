"""The genes of a panel that is given as the regions which it captures."""

from pathlib import Path

from driverlab.cohort.build import BUILDS
from driverlab.cohort.exons import genes_in
from driverlab.datasets.symbols import is_approved, resolve_symbols
from driverlab.errors import InputError
from driverlab.formats.bed import read_regions
from driverlab.formats.lists import Names


def genes_of_regions(source: Names, build: str) -> Names:
    """For a BED file, the gene that each region is named after, or else lies in. Any other list as it is."""
    if not isinstance(source, str | Path) or (regions := read_regions(Path(source).expanduser())) is None:
        return source
    names = resolve_symbols(regions.name, regions.chrom)
    is_named = is_approved(names)
    # The file need not be on the mutations' build, which settles only a tie.
    builds = sorted(BUILDS, key=lambda other: other != build)
    own_build = max(builds, key=lambda other: genes_in(regions, other).sum())
    genes = sorted({*names[is_named], *genes_in(regions[~is_named], own_build).index})
    if not genes:
        raise InputError(f"No region of {Path(source).name} overlaps a coding exon, on GRCh37 or GRCh38.")
    return genes
