"""Which repeats of a mutation are errors or inherited variants, judged by the cohort's other repeats.

Selection repeats a few changes of protein. Errors and inherited variants repeat many sites, silent ones
too, in any gene, and often in one batch of tumours. So each cohort tells how far its repeats can be trusted.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import nbinom

from driverlab.cohort.model import Cohort
from driverlab.cohort.patients import with_shared_once
from driverlab.datasets.genes import listed_hotspots
from driverlab.errors import InputError
from driverlab.genes.catalogue import (
    FRAMESHIFT,
    INFRAME,
    MISSENSE,
    NONSENSE,
    SILENT,
    SPLICE,
    Catalogue,
    has_effect,
    is_common,
    kind_counts,
    make_catalogue,
    places,
    site_of,
)

# Sites are compared with others of their sort, since each sort has errors of its own.
SORTS = {
    "silent": [SILENT],
    "substitution": [MISSENSE, NONSENSE],
    "splice": [SPLICE],
    "inframe": [INFRAME],
    "frameshift": [FRAMESHIFT],
}
# How many genes with no listed hot spot may have a true one in a cohort.
TRUE_HOTSPOTS = {"silent": 0, "substitution": 4, "splice": 2, "inframe": 2, "frameshift": 2}
TRUE_HOTSPOTS_BESIDE_SILENT = 10  # silent repeats would betray errors, so more substitutions can be believed
FULL_SILENT_SHARE = 0.25  # silent per missense call, above which most tumours have their silent calls
MOST_DOUBT = 1 / 3  # a repeat must be twice as likely to be somatic as not
CONTEXT_SHAPE = 0.25  # gamma shape of sites' rates: context gives up to five times the pairs of even rates
FEWEST_FOR_PATTERN = 3  # carriers; pairs are mostly chance, and say nothing about sites with more
TAIL_POWER = 2  # errors with twice as many carriers are taken to be four times as rare
BATCH_ODDS = 100  # by Markov's inequality, at most 1% of true hot spots have carriers this telling
BATCH_LOAD = 1  # other repeats per carrier; two true hot spots may share a subtype, so it must be more
INFRAME_BASES = 30  # callers place one change of a repeat's length anywhere in the repeat


def is_artefact(cohort: Cohort) -> np.ndarray:
    """For each of `cohort.mutations`, whether it is common in the population or at a doubtful repeat.

    The many repeats of hypermutated tumours count against their own calls alone.
    """
    artefact = is_common(cohort.mutations)
    try:
        catalogue = make_catalogue(cohort)
    except InputError:  # no coding call to judge
        return artefact
    hypermutated, hotspots = cohort.sample_table.hypermutated.to_numpy(), listed_hotspots()
    samples = cohort.sample_table.index
    for judged, affected in ((~hypermutated, samples), (hypermutated, samples[hypermutated])):
        part = catalogue.with_tumours(judged)
        if len(part.calls) and (doubted := repeat_doubts(part, hotspots) != "").any():
            # By site and not by row, so that the copies in related samples are marked too.
            sites = pd.MultiIndex.from_frame(cohort.mutations[["chrom", "pos", "alt"]])
            in_affected = cohort.mutations["sample"].isin(affected).to_numpy()
            artefact = artefact | (in_affected & sites.isin(sites[part.calls.row[doubted]]))
    return artefact


def without_artefacts(cohort: Cohort) -> Cohort:
    """The cohort without the calls that `is_artefact` marks, and without copies in related samples."""
    if (artefact := is_artefact(cohort)).any():
        note = (
            f"Left out: {artefact.sum():,} calls that are common in the population, or that recur as errors "
            "and inherited variants do in this cohort."
        )
        mutations = cohort.mutations[~artefact].reset_index(drop=True)
        cohort = replace(cohort, mutations=mutations, notes=[*cohort.notes, note])
    return with_shared_once(cohort)


def at_listed_hotspot(catalogue: Catalogue, calls: pd.DataFrame, hotspots: pd.DataFrame) -> np.ndarray:
    """Whether each call changes a residue in `hotspots`, a table like `listed_hotspots`."""
    listed = places(catalogue.genes.index.get_indexer(hotspots.gene), hotspots.residue)
    residue = pd.Index(places(calls.gene, calls.residue))
    at_codon, in_run = (residue.isin(listed[rows]) for rows in (~hotspots.inframe, hotspots.inframe))
    return np.where(
        calls.effect == INFRAME, in_run, at_codon & has_effect(calls, [MISSENSE, NONSENSE, SPLICE])
    )


def repeat_doubts(catalogue: Catalogue, hotspots: pd.DataFrame) -> np.ndarray:
    """For each call, why its site is not to be trusted: `batch`, `excess`, or "" if it is.

    A site at one of the `hotspots` is always trusted.
    """
    calls = catalogue.calls
    site = site_of(calls.assign(pos=_joined_positions(calls)))
    first_calls = np.unique(site, return_index=True)[1]
    sites = calls[["gene", "kind", "cpg", "effect"]].iloc[first_calls].reset_index(drop=True)
    sites["carriers"] = np.bincount(site)
    sites["listed"] = np.bincount(site, at_listed_hotspot(catalogue, calls, hotspots)) > 0
    has_hotspot = catalogue.genes.index.isin(hotspots.gene)

    in_batch = _in_batch(catalogue, sites, site, has_hotspot)
    unsettled, in_excess = ~sites.listed.to_numpy() & ~in_batch, np.zeros(len(sites), bool)
    in_excess[unsettled] = _doubt(catalogue, sites[unsettled], has_hotspot) > MOST_DOUBT
    return np.select([in_batch, in_excess], ["batch", "excess"], "")[site]


def _joined_positions(calls: pd.DataFrame) -> np.ndarray:
    """Each call's position, where a run of nearby in-frame indels takes that of its first."""
    pos, place = calls.pos.to_numpy(copy=True), places(calls.gene, calls.pos)
    rows = np.flatnonzero(calls.effect == INFRAME)
    rows = rows[np.argsort(place[rows])]
    starts_run = np.diff(place[rows], prepend=-np.inf) > INFRAME_BASES
    pos[rows] = pos[rows[starts_run]][np.cumsum(starts_run) - 1]
    return pos


def _in_batch(
    catalogue: Catalogue, sites: pd.DataFrame, site: np.ndarray, has_hotspot: np.ndarray
) -> np.ndarray:
    """By site, whether its carriers are the tumours that carry the repeats of other genes too.

    A tumour's load is its number of such repeats. A true hot spot picks tumours nearly evenly, by the root
    of their burden. An error of a batch picks them half that way, and half by their load.
    """
    is_suspect = ((sites.carriers >= FEWEST_FOR_PATTERN) & ~sites.listed).to_numpy()
    calls = catalogue.calls[["gene", "tumour"]].assign(site=site)[is_suspect[site]]
    calls["loads"] = ~has_hotspot[calls.gene]
    load = catalogue.per_tumour(calls[calls.loads])
    other_load = load[calls.tumour] - calls.groupby(["gene", "tumour"]).loads.transform("sum").to_numpy()
    total_load = catalogue.sum_over_sequenced(load) - catalogue.per_gene(calls[calls.loads])
    by_load = other_load / total_load[calls.gene].clip(min=1)
    root = np.sqrt(catalogue.per_tumour(catalogue.calls))
    evenly = root[calls.tumour] / catalogue.sum_over_sequenced(root)[calls.gene]

    log_odds = np.bincount(calls.site, np.log((evenly + by_load) / 2 / evenly), len(sites))
    mean_load = np.bincount(calls.site, other_load, len(sites)) / sites.carriers.to_numpy()
    return (log_odds > np.log(BATCH_ODDS)) & (mean_load > BATCH_LOAD)


def _doubt(catalogue: Catalogue, sites: pd.DataFrame, has_hotspot: np.ndarray) -> np.ndarray:
    """For each site, the share of errors among the sites of its sort that recur as often.

    Genes with a listed hot spot are judged apart, at the others' rate of errors: their own repeats may all
    be true. Only their silent repeats can raise that rate, as when a pipeline looks harder at cancer genes.
    """
    carriers, in_hotspot_gene = sites.carriers.to_numpy(), has_hotspot[sites.gene]
    levels = np.union1d([2, FEWEST_FOR_PATTERN], carriers[carriers > 1])
    of_sort = {sort: has_effect(sites, effects) for sort, effects in SORTS.items()}
    allowed = dict(TRUE_HOTSPOTS)
    if of_sort["silent"].sum() > FULL_SILENT_SHARE * of_sort["substitution"].sum():
        allowed["substitution"] = TRUE_HOTSPOTS_BESIDE_SILENT

    def error_rate(sort: str, genes: np.ndarray) -> np.ndarray:
        among = sites[of_sort[sort] & genes[sites.gene]]
        repeats = among[among.carriers > 1]
        if sort != "silent":  # one new driver may have many hot spots, and errors spread over genes
            repeats = repeats.sort_values("carriers").drop_duplicates("gene", keep="last")
        beyond_chance = _at_levels(repeats.carriers, levels) - _by_chance(
            catalogue, among, genes, sort, levels
        )
        return _errors(beyond_chance.clip(min=0), levels, allowed[sort]) / max(len(among), 1)

    rates = {sort: error_rate(sort, ~has_hotspot) for sort in SORTS}
    everywhere = np.maximum(rates["silent"], rates["substitution"])  # what repeats these spares no other sort
    in_hotspot_genes = error_rate("silent", has_hotspot)

    doubt = np.zeros(len(sites))
    for sort, rows in of_sort.items():
        rate = np.maximum(rates[sort], everywhere)
        groups = [
            (rows & ~in_hotspot_gene, rate, TRUE_HOTSPOTS[sort]),
            (rows & in_hotspot_gene, np.maximum(rate, in_hotspot_genes), min(TRUE_HOTSPOTS[sort], 1)),
        ]
        for group, group_rate, fewest_true in groups:
            errors = group_rate * group.sum()
            somatic = np.maximum(_as_often(_at_levels(carriers[group], levels), levels) - errors, fewest_true)
            share = errors / (errors + somatic).clip(min=1e-9)
            repeated = group & (carriers > 1)
            doubt[repeated] = share[np.searchsorted(levels, carriers[repeated])]
    return doubt


def _errors(beyond_chance: np.ndarray, levels: np.ndarray, true_hotspots: int) -> np.ndarray:
    """By level, the errors that recur so often. True hot spots may be at any, and take a share of each."""
    excess = _as_often(beyond_chance, levels)
    whole_excess = excess[np.searchsorted(levels, levels.clip(max=FEWEST_FOR_PATTERN))]
    return excess * (1 - true_hotspots / whole_excess.clip(min=1e-9)).clip(min=0)


def _at_levels(carriers: ArrayLike, levels: np.ndarray) -> np.ndarray:
    """The number of sites at each level, which is a number of carriers."""
    return np.bincount(np.asarray(carriers), minlength=levels.max() + 1)[levels]


def _as_often(counts: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """From the sites with each number of carriers, those with at least as many, and a share of the rest."""
    weights = (levels / levels[:, None]).clip(max=1) ** TAIL_POWER
    is_pair = levels < FEWEST_FOR_PATTERN
    weights[np.ix_(~is_pair, is_pair)] = 0
    return weights @ counts


def _by_chance(
    catalogue: Catalogue, sites: pd.DataFrame, genes: np.ndarray, sort: str, levels: np.ndarray
) -> np.ndarray:
    """How many sites of these genes and this sort chance would give each number of carriers."""
    # On mixed panels, genes that more tumours sequenced have more repeats.
    per_base = catalogue.per_tumour(catalogue.calls) / catalogue.bases_sequenced
    group, exposure = pd.factorize(catalogue.sum_over_sequenced(per_base))
    in_group = (group == np.arange(len(exposure))[:, None]) & genes
    possible = sum(in_group @ catalogue.sites[:, :, effect] for effect in SORTS[sort])
    mean = np.outer(exposure, kind_counts(sites) / (exposure @ possible).clip(min=1e-12))
    chances = nbinom.pmf(levels[:, None, None], CONTEXT_SHAPE, CONTEXT_SHAPE / (CONTEXT_SHAPE + mean))
    return (chances * possible).sum(axis=(1, 2))
