"""Which build a cohort is on. The coordinates decide, since headers are often wrong."""

import re

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from driverlab.cohort.exons import coding_lengths, exons_on, genes_at, site_numbers
from driverlab.errors import InputError
from driverlab.formats.genome import Genome
from driverlab.formats.text import by_value, is_among, is_blank, some

BUILDS = ["GRCh37", "GRCh38"]
STRAY_RATE = 0.002  # generous: the share of a cohort's named coding mutations that fit only the other build
STRAY_RATE_UNNAMED = 0.02  # with no gene names, any exon of the other build counts as a fit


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
    is_coding = ~calls.consequence.isin(["noncoding", ""])
    # Of a huge file, each tumour's first rows and an even share of the rest are evidence enough.
    turn = is_coding.groupby(calls["sample"], observed=True).cumsum()
    is_asked = is_coding & ((turn <= 10) | (turn % (1 + len(calls) // 100_000) == 0))
    coding = calls.loc[is_asked, ["sample", "gene", "chrom", "pos"]]
    is_named = is_among(coding.gene, coding_lengths().index)
    by_name = is_named.mean() > 0.5
    coding = coding[is_named] if by_name else coding
    genes = pd.DataFrame({build: genes_at(coding, build) for build in BUILDS})
    fits = genes.eq(coding.gene, axis=0) if by_name else genes != ""
    votes = fits[fits.GRCh37 != fits.GRCh38]
    if len(votes) and fits.any(axis=1).mean() >= 0.3:
        found = votes.sum().idxmax()
        _refuse_mixture(~votes[found], coding.loc[votes.index], STRAY_RATE if by_name else STRAY_RATE_UNNAMED)
        if (
            len(claims) > 1
            and not votes[found].groupby(stated[votes.index]).any().reindex(claims, fill_value=False).all()
        ):
            raise _mixed(f"Its build column has {some(claims)}.")
    elif len(claims) > 1:
        raise _mixed(f"Its build column has {some(claims)}.")
    elif genome is not None:
        found = genome_build(genome)
    elif claims and claims[0] in BUILDS:
        doubt = (
            f"Few coding mutations fall in exons of either build; the stated {claims[0]} was taken on trust."
        )
        return claims[0], [doubt] * (len(coding) >= 20 and fits.any(axis=1).mean() < 0.3)
    elif claims or len(coding) >= 20 and fits.any(axis=1).mean() < 0.3:
        said = f" The file states {claims[0]}." if claims else ""
        raise InputError(f"The coordinates fit neither GRCh37 nor GRCh38.{said} Lift them to one of these.")
    else:
        return "GRCh37", ["Neither the file nor its coordinates tell the build. GRCh37 was assumed."]
    if claims == [found]:
        return found, []
    said = f"states {some(claims)}, but" if claims else "states no build;"
    return found, [f"The file {said} its coordinates are on {found}."]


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
