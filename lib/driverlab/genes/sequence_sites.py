"""Counting each gene's possible mutations from a genome, in place of the published table."""

import numpy as np
import pandas as pd
from Bio.Seq import reverse_complement

from driverlab.datasets.sites import SITE_COLUMNS, SITE_SUBSTITUTIONS, tally_sites
from driverlab.errors import InputError
from driverlab.formats.genome import Genome
from driverlab.genetic_code import possible_snvs

EXON_COLUMNS = ["gene", "chrom", "start", "end", "strand"]
EXON_FLANK = 3  # two splice bases, and one more to tell a CpG


def count_sites(genome: Genome, exons: pd.DataFrame) -> pd.DataFrame:
    """A table like `site_counts`, from one transcript's coding exons per gene (start from 0; strand + or -).

    A gene is left out if the genome lacks some of its bases, or if they are not whole codons.
    """
    if missing := [column for column in EXON_COLUMNS if column not in exons]:
        raise InputError(f"The table of exons needs the columns {', '.join(missing)}.")
    if not exons.strand.isin(["+", "-"]).all():
        raise InputError("The strand of each exon must be + or -.")
    pieces: dict[str, list[str]] = {}
    exons = exons.astype({"chrom": str}).sort_values(["gene", "start"])
    for gene, chrom, start, end, _ in exons[EXON_COLUMNS].itertuples(index=False):
        piece = genome.fetch(chrom.removeprefix("chr"), start - EXON_FLANK, end + EXON_FLANK)
        pieces.setdefault(gene, []).append(piece)
    genes = exons.assign(length=exons.end - exons.start).groupby("gene")
    table = genes.agg({"chrom": "first", "start": "min", "length": "sum", "strand": "first"})
    readable = [set("".join(pieces[gene])) <= set("ACGT") for gene in table.index]
    table = table[np.array(readable) & (table.length % 3 == 0)]
    if table.empty:
        raise InputError(f"{genome.name} holds the whole coding sequence of none of the genes.")
    for gene in table.index[table.strand == "-"]:
        pieces[gene] = [reverse_complement(piece) for piece in reversed(pieces[gene])]
    counts = [gene_sites(pieces[gene]) for gene in table.index]
    return table.drop(columns="strand").join(pd.DataFrame(counts, table.index))


def refuse_other_build(genome: Genome, exons: pd.DataFrame, source: str) -> None:
    """Refuse a genome in which most of the genes that it holds do not begin with ATG where `exons` say."""
    exons = exons.astype({"chrom": str}).sort_values("start")
    first = exons[exons.strand == "+"].drop_duplicates("gene")
    last = exons[exons.strand == "-"].drop_duplicates("gene", keep="last")

    def triplets(chroms: pd.Series, starts: pd.Series) -> list[str]:
        places = zip(chroms.str.removeprefix("chr"), starts, strict=True)
        return [genome.fetch(chrom, start, start + 3) for chrom, start in places]

    codons = [
        *triplets(first.chrom, first.start),
        *map(reverse_complement, triplets(last.chrom, last.end - 3)),
    ]
    held = [codon for codon in codons if "N" not in codon]
    if 2 * held.count("ATG") < len(held):
        raise InputError(
            f"{genome.name} does not fit {source}: only {held.count('ATG'):,} of {len(held):,} genes begin "
            "with ATG there. Give the genome of the same build."
        )


def gene_sites(exons: list[str]) -> pd.Series:
    """`SITE_COLUMNS` for one gene, from its exons on the coding strand, each with 3 bases either side."""
    bases = np.frombuffer("".join(exons).encode(), "S1")
    starts_cpg = np.append((bases[:-1] == b"C") & (bases[1:] == b"G"), False)
    cpg = starts_cpg | np.roll(starts_cpg, 1)
    # 0 in an exon, 1 at a splice site and 2 elsewhere. The gene's two ends have no intron.
    role = np.concatenate([[2, 1, 1, *[0] * (len(exon) - 2 * EXON_FLANK), 1, 1, 2] for exon in exons])
    role[:EXON_FLANK] = role[-EXON_FLANK:] = 2
    snvs = possible_snvs(bases[role == 0].tobytes().decode())
    counts = tally_sites(snvs.assign(cpg=np.repeat(cpg[role == 0], 3))).to_numpy(copy=True)
    pair = np.isin(bases, [b"C", b"G"]).astype(int) + cpg  # A:T, C:G, or C:G at a CpG
    counts[-len(SITE_SUBSTITUTIONS) :] = np.repeat(np.bincount(pair[role == 1], minlength=3), 3)
    return pd.Series(counts, SITE_COLUMNS)
