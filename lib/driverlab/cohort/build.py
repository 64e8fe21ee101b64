"""Which build a cohort is on. The coordinates decide, since headers are often wrong."""

import re

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from driverlab.cohort.exons import coding_lengths, exons_on, gene_spans, genes_at, site_numbers
from driverlab.cohort.gene_names import on_own_chromosome
from driverlab.errors import InputError
from driverlab.formats.genome import Genome
from driverlab.formats.species import refuse_if_animal
from driverlab.formats.text import by_value, is_among, is_blank, some

BUILDS = ["GRCh37", "GRCh38"]
STRAY_RATE = 0.002  # generous: the share of a cohort's named coding mutations that fit only the other build
STRAY_RATE_UNNAMED = 0.02  # with no gene names, any exon of the other build counts as a fit
LEAST_FIT = (
    0.3  # of coding mutations in their genes' exons. The right build has 0.9, and a wrong one under 0.1.
)
FEWEST_MISFITS = 20  # coding mutations, for a poor fit to be no accident
FEWEST_BESIDE = 3  # genes, for the same where mutations just miss them
BUILD_SHIFTS = (10_000, 5_000_000)  # bases, by which most genes move from one build to the next
MOST_CHECKED, FIRST_CHECKED = 100_000, 10  # rows in all, and the first of each tumour


def build_name(text: str) -> str:
    """`GRCh37` for `hg19`, `37` and the like. The name of any other build is returned as it is."""
    if re.search(r"hg19|grch37|hs37|^(b|ncbi ?|build ?)?(19|37)(\.\d+)?$", text, re.IGNORECASE):
        return "GRCh37"
    if re.search(r"hg38|grch38|^(b|build ?)?38(\.\d+)?$", text, re.IGNORECASE):
        return "GRCh38"
    return "" if is_blank(text) else text


def find_build(calls: pd.DataFrame, genome: Genome | None) -> tuple[str, list[str]]:
    """The build on which the coding mutations fall in their genes' exons, and notes."""
    stated = by_value(calls.build, build_name) if "build" in calls else pd.Series("", calls.index)
    claims = sorted(set(stated.unique()) - {""})
    coding = _coding_sample(calls)
    is_named = is_among(coding.gene, coding_lengths().index)
    by_name = is_named.mean() > 0.5
    if by_name:
        coding = coding[is_named]
    genes = pd.DataFrame({build: genes_at(coding, build) for build in BUILDS})
    fits = genes.eq(coding.gene, axis=0) if by_name else genes != ""
    misfits = fits.any(axis=1).mean() < LEAST_FIT
    votes = fits[fits.GRCh37 != fits.GRCh38]

    if len(votes) and not misfits:
        found = votes.sum().idxmax()
        _refuse_mixture(~votes[found], coding.loc[votes.index], STRAY_RATE if by_name else STRAY_RATE_UNNAMED)
        is_borne_out = votes[found].groupby(stated[votes.index]).any().reindex(claims, fill_value=False)
        if len(claims) > 1 and not is_borne_out.all():
            raise _mixed(f"Its build column has {some(claims)}.")
    elif len(claims) > 1:
        raise _mixed(f"Its build column has {some(claims)}.")
    elif genome is not None:
        found = genome_build(genome)
    else:
        return _stated_build(claims[0] if claims else "", coding, misfits)
    if claims == [found]:
        return found, []
    said = f"states {some(claims)}, but" if claims else "states no build;"
    return found, [f"The file {said} its coordinates are on {found}."]


def _coding_sample(calls: pd.DataFrame) -> pd.DataFrame:
    """Of a huge file, each tumour's first coding rows and an even share of the rest are evidence enough."""
    is_coding = ~calls.consequence.isin(["noncoding", ""])
    turn = is_coding.groupby(calls["sample"], observed=True).cumsum()
    step = 1 + len(calls) // MOST_CHECKED
    is_checked = is_coding & ((turn <= FIRST_CHECKED) | (turn % step == 0))
    return calls.loc[is_checked, ["sample", "gene", "chrom", "pos"]]


def _stated_build(claim: str, coding: pd.DataFrame, misfits: bool) -> tuple[str, list[str]]:
    """Where the coordinates tell no build, the file's word holds unless they speak against it."""
    is_other = misfits and (len(coding) >= FEWEST_MISFITS or _genes_beside(coding) >= FEWEST_BESIDE)
    if is_other or claim not in (*BUILDS, ""):
        said = f" The file states {claim}." if claim else ""
        raise InputError(
            f"The coordinates fit neither GRCh37 nor GRCh38: coding mutations miss their genes' exons.{said} "
            "If they are on another build, such as NCBI36, lift them. If the stated build is right, give it "
            "as build."
        )
    if not claim:
        return "GRCh37", ["Neither the file nor its coordinates tell the build. GRCh37 was assumed."]
    if misfits:
        return claim, [
            f"Few coding mutations fall in exons of either build; the stated {claim} was taken on trust."
        ]
    return claim, []


def _genes_beside(coding: pd.DataFrame) -> int:
    """The number of genes whose mutations lie outside them but nearby, as on an older build."""
    spans = gene_spans("GRCh37").drop_duplicates("gene").set_index("gene").reindex(coding.gene.astype(object))
    pos = coding.pos.to_numpy()
    distance = np.maximum(spans.start - pos, pos - spans.end)
    is_beside = (spans.chrom == coding.chrom.to_numpy()) & distance.between(*BUILD_SHIFTS)
    return spans.index[is_beside].nunique()


def refuse_if_not_human(calls: pd.DataFrame) -> None:
    """By the build column, or by symbols that are spelled as a rodent's and lie on other chromosomes."""
    if "build" in calls:
        for claim in calls.build.unique():
            refuse_if_animal(claim, "The file")
    genes = calls[["gene", "chrom"]][:MOST_CHECKED].drop_duplicates("gene")
    rodents = genes[genes.gene.str.fullmatch(r"[A-Z][a-z][a-z0-9]+") & ~genes.gene.isin(["Unknown", "None"])]
    if len(rodents) > max(len(genes) / 2, 1) and on_own_chromosome(rodents).mean() < 0.5:
        raise InputError(
            f"The file is not human: its genes ({some(rodents.gene, 3)}) are spelled and placed as another "
            "species'. Only human tumours can be read."
        )


def _refuse_mixture(is_stray: pd.Series, calls: pd.DataFrame, rate: float) -> None:
    """Refuse if more mutations fit only the other build than chance allows, in a tumour or in all."""
    counts = is_stray.groupby(calls["sample"], observed=True).agg(["sum", "size"])
    odd = counts.index[bdtrc(counts["sum"] - 1, counts["size"], rate) < 0.001 / len(counts)]
    strays = calls[is_stray]
    stray_sites = len(np.unique(site_numbers(strays.chrom, strays.pos)))  # a hotspot counts once
    if len(odd) or bdtrc(stray_sites - 1, len(calls), rate) < 0.01:
        tumours = some(odd if len(odd) else strays["sample"].unique())
        raise _mixed(
            f"{len(strays):,} of {len(calls):,} coding mutations checked are on the other one, in {tumours}."
        )


def _mixed(evidence: str) -> InputError:
    return InputError(
        f"The mutations mix builds, such as GRCh37 and GRCh38. {evidence} Lift them to one build."
    )


def genome_build(genome: Genome) -> str:
    """The build on which the genome's genes begin with ATG."""
    found = {}
    for build in BUILDS:
        exons = exons_on(build).sort_values("start")
        forward = exons[exons.strand == "+"].drop_duplicates("gene")
        reverse = exons[exons.strand == "-"].drop_duplicates("gene", keep="last")
        starts = [
            genome.fetch(c, at, at + 3) == "ATG" for c, at in zip(forward.chrom, forward.start, strict=True)
        ]
        starts += [
            genome.fetch(c, at - 3, at) == "CAT" for c, at in zip(reverse.chrom, reverse.end, strict=True)
        ]
        found[build] = sum(starts)
    if max(found.values()) <= 3 * min(found.values()):  # chance alone puts ATG at a few starts of both
        raise InputError(
            f"{genome.name} is neither GRCh37 nor GRCh38: it has no genes where they have theirs."
        )
    return max(BUILDS, key=found.__getitem__)
