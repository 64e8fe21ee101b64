"""The reference genome's annotation: coding exons and liftover chains."""

from pathlib import Path

import pandas as pd

from driverlab.datasets.cache import cached_table, with_stand_in
from driverlab.datasets.fetch import fetch
from driverlab.datasets.symbols import resolve_symbols


def read_exon_file(path: Path) -> pd.DataFrame:
    """A BED12 file, one row per gene: chrom, start, gene, strand, and lists of exon sizes and offsets."""
    columns = {0: "chrom", 1: "start", 3: "gene", 5: "strand", 10: "sizes", 11: "offsets"}
    table = pd.read_csv(path, sep="\t", header=None, usecols=list(columns), dtype=str).rename(columns=columns)
    blocks = {name: table[name].str.strip(",").str.split(",") for name in ("sizes", "offsets")}
    return table.assign(chrom=table.chrom.str.removeprefix("chr"), **blocks)


def exon_rows(genes: pd.DataFrame) -> pd.DataFrame:
    """From `read_exon_file`'s table to one row per exon."""
    exons = genes.explode(["sizes", "offsets"], ignore_index=True)
    start = exons.start.astype(int) + exons.offsets.astype(int)
    exons = exons.assign(start=start, end=start + exons.sizes.astype(int))
    return exons[["gene", "chrom", "start", "end", "strand"]]


def one_isoform(table: pd.DataFrame) -> pd.DataFrame:
    """dNdScv's tables list CDKN2A's two proteins apart; p16 is the one that mutation files name."""
    return table.replace({"gene": {"CDKN2A.p16INK4a": "CDKN2A"}}).query("gene != 'CDKN2A.p14arf'")


@cached_table
def coding_exons() -> pd.DataFrame:
    """GRCh37 coding exons of one transcript per gene: gene, chrom, start (from 0), end, strand."""
    genes = one_isoform(read_exon_file(fetch("reference/coding_exons")))
    resolved = resolve_symbols(genes.gene, genes.chrom)
    # Two old genes that now share a symbol would otherwise look like one transcript.
    clashes = resolved.duplicated(keep=False) & (resolved != genes.gene)
    return exon_rows(genes.assign(gene=resolved.mask(clashes, genes.gene)))


@with_stand_in
def chain_file(source: str) -> Path:
    """UCSC's liftover chain from `GRCh37` or `GRCh38` to the other build."""
    return fetch({"GRCh37": "reference/hg19ToHg38", "GRCh38": "reference/hg38ToHg19"}[source])
