"""How many mutations of each kind and effect are possible in each gene."""

import numpy as np
import pandas as pd
from Bio import SeqIO

from driverlab.datasets.cache import cached_table
from driverlab.datasets.fetch import fetch
from driverlab.datasets.reference import coding_exons
from driverlab.datasets.symbols import by_gene, is_approved

# A substitution is named from the strand that has A or C. The last three are the middle three at a CpG.
SITE_SUBSTITUTIONS = ["A>G", "A>C", "A>T", "C>T", "C>A", "C>G", "CpG>T", "CpG>A", "CpG>G"]
FIRST_OF_C = SITE_SUBSTITUTIONS.index("C>T")
TO_CPG = SITE_SUBSTITUTIONS.index("CpG>T") - FIRST_OF_C  # add it to a substitution of C to get that at a CpG
SITE_EFFECTS = ["silent", "missense", "nonsense", "splice"]
SITE_COLUMNS = [f"{effect} {name}" for effect in SITE_EFFECTS for name in SITE_SUBSTITUTIONS]
_OTHER_STRAND = ["T>C", "T>G", "T>A", "G>A", "G>T", "G>C"]
_NUMBER = {name: number % 6 for number, name in enumerate([*SITE_SUBSTITUTIONS[:6], *_OTHER_STRAND])}
_TABLE = np.array([[_NUMBER.get(f"{ref}>{alt}", -1) for alt in "ACGT?"] for ref in "ACGT?"])


def substitution_numbers(ref: pd.Series, alt: pd.Series, cpg: pd.Series | bool = False) -> np.ndarray:
    """Positions in `SITE_SUBSTITUTIONS`, and -1 for anything but a change of one base to another."""
    bases = pd.Index(list("ACGT"))
    number = _TABLE[bases.get_indexer(ref), bases.get_indexer(alt)]
    at_cpg = (number >= FIRST_OF_C) & np.asarray(cpg)
    return np.where(at_cpg, number + TO_CPG, number)


def tally_sites(snvs: pd.DataFrame) -> pd.Series:
    """`SITE_COLUMNS` from substitutions with ref, alt, cpg and consequence. A lost stop is missense."""
    effect = pd.Index(SITE_EFFECTS).get_indexer(snvs.consequence)
    effect[effect < 0] = SITE_EFFECTS.index("missense")
    cell = effect * len(SITE_SUBSTITUTIONS) + substitution_numbers(snvs.ref, snvs.alt, snvs.cpg)
    return pd.Series(np.bincount(cell, minlength=len(SITE_COLUMNS)), SITE_COLUMNS)


def with_splice_sites(sites: pd.DataFrame, introns: pd.Series | int) -> pd.DataFrame:
    """Count an intron's first and last two bases, GT and AG: two A:T pairs and two C:G pairs."""
    counts = {f"splice {name}": 0 if "CpG" in name else 2 * introns for name in SITE_SUBSTITUTIONS}
    return sites.assign(**counts)


@cached_table
def published_sites(build: str) -> pd.DataFrame:
    """DriverML's counts over all RefSeq isoforms, by gene: chrom, start, length and `SITE_COLUMNS`."""
    name = {"GRCh37": "reference/sites_hg19", "GRCh38": "reference/sites_hg38"}[build]
    table = pd.read_csv(fetch(name), sep="\t", dtype={"chr": str})
    table.columns = ["gene", "chrom", "start", "end", "strand", *SITE_COLUMNS, "length"]
    return by_gene(table, table.chrom)[["chrom", "start", "length", *SITE_COLUMNS]]


@cached_table
def site_counts(build: str) -> pd.DataFrame:
    """`published_sites`, completed from the coding exons, with 4 splice bases an intron in place of 8.

    A gene that the table lacks gets the average composition. One whose transcript is longer than the
    table has it is scaled up, so that mutations in the extra exons are expected.
    """
    table, exons = published_sites(build), coding_exons()
    transcripts = (
        exons.assign(length=exons.end - exons.start)
        .groupby("gene")
        .agg(chrom=("chrom", "first"), length=("length", "sum"), exons=("length", "size"))
    )
    genes = table.index.union(transcripts.index[is_approved(transcripts.index.to_series())])
    per_base = table[SITE_COLUMNS].div(table.length, axis=0)
    transcripts, table = transcripts.reindex(genes), table.reindex(genes)
    length = np.fmax(table.length, transcripts.length)
    counts = per_base.reindex(genes).fillna(per_base.mean()).mul(length, axis=0)
    published_introns = table.filter(like="splice").sum(axis=1) // (8 * 3)  # 8 bases, with 3 changes each
    introns = (transcripts.exons - 1).fillna(published_introns)
    place = table[["chrom", "start"]].fillna({"chrom": transcripts.chrom})
    return with_splice_sites(place.assign(length=length).join(counts), introns)


@cached_table
def coding_sequences() -> pd.DataFrame:
    """By gene, cds: the real coding sequence of 100 genes."""
    records = SeqIO.parse(fetch("reference/100_genes_sequence"), "fasta")
    exons = [(record.id.split(";")[0], str(record.seq)) for record in records if record.id.count(";") == 1]
    return by_gene(pd.DataFrame(exons, columns=["gene", "cds"]).groupby("gene", as_index=False).sum())
