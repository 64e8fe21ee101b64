"""The reference genome's annotation: coding exons and liftover chains."""

from pathlib import Path

import numpy as np
import pandas as pd

from driverlab.datasets.cache import cached_table, with_stand_in
from driverlab.datasets.drive import cancer_hotspots
from driverlab.datasets.fetch import fetch
from driverlab.datasets.symbols import resolve_symbols
from driverlab.datasets.tumours import msk_calls

# The share of an exon's mutated sites that must agree on its numbering. A few are on other transcripts.
AGREEMENT = 0.75
# The share of a gene's hot spots that MSK must have under the same name. It lacks those of blood cancers,
# and another numbering matches about one in a hundred.
HOTSPOTS_SEEN = 0.25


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


@cached_table
def usual_numbering() -> pd.DataFrame:
    """For the rows of `coding_exons` that lie on a cancer gene's usual protein: bases_before and shift.

    The usual protein is the one that MSK-IMPACT's calls are numbered on, if our transcript or the gene's
    hot spots on cancerhotspots.org are numbered so too. Its residue is the codon of our transcript, which
    has `bases_before` this exon, plus `shift`: -643 for GNAS, where R201 is codon 844.
    """
    exons = coding_exons()
    exons = exons.iloc[np.argsort(exons.start.where(exons.strand == "+", -exons.start), kind="stable")]
    size = exons.end - exons.start
    exons = exons.assign(exon=exons.index, bases_before=size.groupby(exons.gene).cumsum() - size)

    sites = _msk_sites()
    sites = pd.merge_asof(sites, exons.sort_values("start"), left_on="at", right_on="start", by="gene")
    sites = sites[sites["at"] < sites.end]
    into = np.where(sites.strand == "+", sites["at"] - sites.start, sites.end - 1 - sites["at"])
    sites = sites.assign(shift=sites.residue - ((sites.bases_before + into) // 3 + 1))

    exons = exons.assign(shift=_exon_shifts(exons, sites)).dropna()

    hotspots = cancer_hotspots()
    codons = sites[list(hotspots)].drop_duplicates()
    is_seen = hotspots.merge(codons, "left", indicator="found").found == "both"
    hotspots_agree = is_seen.groupby(hotspots.gene.to_numpy()).mean() >= HOTSPOTS_SEEN
    transcript_agrees = (exons["shift"] == 0).groupby(exons.gene).transform("all")
    is_usual = transcript_agrees | exons.gene.isin(hotspots_agree.index[hotspots_agree])
    return exons.loc[is_usual, ["bases_before", "shift"]].astype(int).sort_index()


def _msk_sites() -> pd.DataFrame:
    """Each site of a substitution: gene, at (from 0, sorted), ref_aa and residue."""
    calls = msk_calls().drop_duplicates(["chrom", "pos", "alt"])
    sites = calls.protein_change.str.extract(r"^p\.(?P<ref_aa>[A-Z])(?P<residue>\d+)[A-Z*]$")
    sites = sites.assign(gene=resolve_symbols(calls.gene, calls.chrom), at=calls.pos - 1).dropna()
    sites = sites.astype({"ref_aa": object, "residue": int, "at": int})
    return sites.drop_duplicates(["gene", "at"]).sort_values("at")


def _exon_shifts(exons: pd.DataFrame, sites: pd.DataFrame) -> pd.Series:
    """The shift of each exon's sites, where they agree. `exons` are in the order of their transcripts."""
    votes = sites.astype({"exon": int}).value_counts(["exon", "shift"]).reset_index()
    is_clear = votes["count"] >= AGREEMENT * votes.groupby("exon")["count"].transform("sum")
    found = votes[is_clear].set_index("exon").reindex(exons.index)
    # One site is no proof, so such an exon must agree with a neighbour. One with none needs both to agree.
    proven = found["shift"].where(found["count"] > 1).groupby(exons.gene)
    before, after = proven.ffill(), proven.bfill()
    shift = found["shift"].where((found["shift"] == before) | (found["shift"] == after))
    return shift.fillna(before.where(before == after))


@with_stand_in
def chain_file(source: str) -> Path:
    """UCSC's liftover chain from `GRCh37` or `GRCh38` to the other build."""
    return fetch({"GRCh37": "reference/hg19ToHg38", "GRCh38": "reference/hg38ToHg19"}[source])
