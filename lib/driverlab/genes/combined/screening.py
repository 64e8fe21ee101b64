"""Which calls count as independent evidence, before the combined test weighs them."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from driverlab.errors import InputError
from driverlab.genes.artefacts import repeat_doubts
from driverlab.genes.catalogue import (
    EFFECTS,
    FEWEST_SILENT,
    MISSENSE,
    SILENT,
    Catalogue,
    is_indel,
    kind_counts,
    places,
    site_of,
)
from driverlab.genes.combined import tuning

OPTIONAL_PARTS = ("covariates", "hypermutation filter", "artefact guards", "listed hot spots")
_GRAVEST_FIRST = pd.Index(["frameshift", "nonsense", "splice", "inframe", "missense", "silent"])


@dataclass(frozen=True)
class Screened:
    """A catalogue made ready for the combined test, `without` some of `OPTIONAL_PARTS`.

    seen, doubts
        The tumours that are tested, with one call for each event; and `repeat_doubts` for those calls.
    trusted
        The same without the doubted calls. Its silent sites count only as far as they were searched.
    sought, has_silent
        By tumour, `silent_sought`. By gene, whether its silent calls can be its background.
    hotspots
        The listed hot spots that the clustering test may count as evidence.
    """

    seen: Catalogue
    doubts: np.ndarray
    trusted: Catalogue
    sought: np.ndarray
    has_silent: np.ndarray
    hotspots: pd.DataFrame
    without: Collection[str]

    @property
    def is_guarded(self) -> bool:
        return "artefact guards" not in self.without


def screen(catalogue: Catalogue, hotspots: pd.DataFrame, without: Collection[str] = ()) -> Screened:
    """Decide what the test may use. `hotspots` is a table like `listed_hotspots`."""
    if unknown := set(without) - set(OPTIONAL_PARTS):
        raise InputError(
            f"The combined test has no part {min(unknown)!r}; it has {', '.join(OPTIONAL_PARTS)}."
        )
    _refuse_cut_to_sites(catalogue)
    _refuse_cut_to_genes(catalogue)
    seen = catalogue if "hypermutation filter" in without else without_hypermutated(catalogue)
    _refuse_without_background(seen.calls)
    seen = replace(seen, calls=one_call_per_event(seen.calls))
    doubts = np.full(len(seen.calls), "") if "artefact guards" in without else repeat_doubts(seen, hotspots)
    trusted = replace(seen, calls=seen.calls[doubts == ""])
    _refuse_without_background(trusted.calls)

    sought = silent_sought(trusted)
    trusted, searched = _with_silent_where_sought(trusted, sought)
    has_silent = (searched >= tuning.FEWEST_SOUGHT) & (
        (trusted.calls.effect == SILENT).sum() >= FEWEST_SILENT
    )
    as_evidence = hotspots[:0] if "listed hot spots" in without else hotspots
    return Screened(seen, doubts, trusted, sought, has_silent, as_evidence, without)


def _refuse_without_background(calls: pd.DataFrame) -> None:
    silent, missense = (calls.effect == SILENT).sum(), (calls.effect == MISSENSE).sum()
    if silent < FEWEST_SILENT and missense < tuning.FEWEST_MISSENSE:
        raise InputError(
            f"A gene test needs substitutions for its background, and it can use only {silent} silent and "
            f"{missense} missense calls."
        )


def _with_silent_where_sought(catalogue: Catalogue, sought: np.ndarray) -> tuple[Catalogue, np.ndarray]:
    """Drop the stray silent calls, and scale each gene's silent sites to the share that was searched."""
    calls = catalogue.calls
    is_silent = (calls.effect == SILENT).to_numpy()
    rate = catalogue.per_tumour(calls[~is_silent]) / catalogue.bases_sequenced
    searched = catalogue.sum_over_sequenced(rate * sought) / catalogue.sum_over_sequenced(rate).clip(
        min=1e-300
    )
    sites = catalogue.sites.copy()
    sites[:, :, SILENT] *= searched[:, None]
    is_stray = is_silent & (sought[calls.tumour] < 0.5)
    return replace(catalogue, calls=calls[~is_stray], sites=sites), searched


def one_call_per_event(calls: pd.DataFrame) -> pd.DataFrame:
    """Calls within a few bases of each other in one tumour are one event, which keeps its gravest call."""
    gene_in_tumour = pd.factorize(places(calls.tumour, calls.gene), sort=True)[0]
    place = places(gene_in_tumour, calls.pos)
    order = np.argsort(place, kind="stable")
    event = np.cumsum(np.diff(place[order], prepend=place[order[0]]) > tuning.EVENT_BASES)
    rank = _GRAVEST_FIRST.get_indexer(EFFECTS)[calls.effect.to_numpy()[order]]
    order = order[np.argsort(event * len(EFFECTS) + rank, kind="stable")]
    return calls.iloc[order[np.diff(event, prepend=-1) > 0]].reset_index(drop=True)


def without_hypermutated(catalogue: Catalogue) -> Catalogue:
    """Leave out hypermutated tumours, whose broken DNA repair favours other genes and sites than the rest."""
    kept = ~np.isin(np.arange(len(catalogue.panel)), catalogue.hypermutated)
    if kept.sum() < 2 and not kept.all():
        raise InputError(
            "Fewer than two tumours are left once the hypermutated ones are left out. To test those, pass "
            "without=['hypermutation filter']."
        )
    return catalogue.with_tumours(kept)


def _refuse_cut_to_sites(catalogue: Catalogue) -> None:
    """Refuse a file of recurrent mutations alone: it has lost the passengers that are the background.

    It counts tumours and not calls, since a patient with two samples gets all shared calls through the cut.
    """
    calls = catalogue.calls
    base = pd.Index(places(calls.gene, calls.pos))
    codon = pd.Index(places(calls.gene, np.where(calls.residue > 0, -calls.residue, calls.pos)))
    is_alone = ~codon.duplicated(keep=False) & ~base.duplicated(keep=False)
    with_own = calls.tumour[is_alone].nunique()
    chance_of_shared = -np.expm1(-len(calls) / (catalogue.genes.length.sum() / 3))
    by_chance = (1 - chance_of_shared ** catalogue.per_tumour(calls)).sum()
    if codon.nunique() >= tuning.FEWEST_CODONS and with_own < tuning.FEWEST_WITH_OWN * by_chance:
        raise InputError(
            f"Only {with_own:,} of {calls.tumour.nunique():,} tumours have a mutation at a codon of their "
            "own. The file seems cut to its recurrent sites or to known hot spots, and a gene test needs "
            "the passengers too. Give all somatic coding calls."
        )


def _refuse_cut_to_genes(catalogue: Catalogue) -> None:
    """Refuse a file in which many genes have some count of mutations, and next to none has fewer."""
    for calls in (catalogue.calls, catalogue.calls[catalogue.calls.effect != SILENT]):
        genes_with = np.bincount(catalogue.per_gene(calls), minlength=3)[1:]
        with_fewer = np.cumsum(genes_with) - genes_with
        is_cliff = (genes_with >= tuning.CLIFF_GENES) & (genes_with > tuning.CLIFF_FOLD * with_fewer)
        if is_cliff[1:].any():
            at = 1 + is_cliff[1:].argmax()
            raise InputError(
                f"{genes_with[at]:,} genes have {at + 1} mutations, and only {with_fewer[at]:,} mutated "
                "genes have fewer. The file seems cut to its recurrently mutated genes, and a gene test "
                "needs the passengers too. Give all somatic coding calls."
            )


def silent_sought(catalogue: Catalogue) -> np.ndarray:
    """By tumour, the chance that its silent calls are in the file.

    Tumours are a mixture of those with the usual share of silent calls and those with almost none. One with
    few calls cannot tell which it is, and follows the others on its panel.
    """
    calls, panel = catalogue.calls, catalogue.panel
    silent = catalogue.per_tumour(calls[calls.effect == SILENT])
    others = catalogue.per_tumour(calls[~is_indel(calls)]) - silent
    usual, stray = tuning.SILENT_SHARE, tuning.STRAY_SILENT_SHARE
    log_ratio = silent * np.log(usual / stray) + others * np.log((1 - usual) / (1 - stray))
    sought, sizes = expit(log_ratio), np.bincount(panel).clip(min=1)
    for _ in range(100):  # expectation-maximisation
        share = (np.bincount(panel, sought) / sizes).clip(1e-9, 1 - 1e-9)
        sought = expit(log_ratio + logit(share)[panel])
    return sought


def in_ordinary_tumours(catalogue: Catalogue) -> pd.DataFrame:
    """The calls of the tumours that are not far busier than most: repeats mean most there."""
    counts = catalogue.per_tumour(catalogue.calls)
    burden = counts / catalogue.bases_sequenced
    is_busy = (burden > tuning.BUSY_FOLD * np.median(burden)) & (counts > tuning.BUSY_CALLS)
    return catalogue.calls[~is_busy[catalogue.calls.tumour]]


def with_repeats_capped(catalogue: Catalogue) -> pd.DataFrame:
    """At most two calls of one substitution, and more only in cohorts so large that chance repeats them.

    One fragile base then cannot make a gene's burden. The clustering test judges the repeats.
    """
    calls = catalogue.calls
    per_site = kind_counts(calls) / np.maximum(catalogue.sites.sum(axis=0).sum(axis=1), 1)
    most = tuning.REPEATS_IN_BURDEN + int(tuning.FRAGILE_FOLD * per_site.max())
    site = site_of(calls)
    rows = np.flatnonzero((np.bincount(site)[site] > most) & ~is_indel(calls))
    quiet_first = rows[np.argsort(catalogue.per_tumour(calls)[calls.tumour.iloc[rows]], kind="stable")]
    earlier = calls.iloc[quiet_first].groupby(site[quiet_first]).cumcount()
    return calls.drop(index=earlier.index[earlier >= most])
