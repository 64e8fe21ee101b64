"""Whether a cohort's calls can be trusted, and what the combined test did about it, in sentences."""

from typing import TypedDict

import pandas as pd
from scipy.stats import binom

from driverlab.cohort.model import Cohort
from driverlab.genes.catalogue import SILENT, is_common
from driverlab.genes.combined.screening import Screened

FEWEST_TUMOURS = 30  # with fewer, a gene mutated in a tenth of tumours is seen about twice
MOST_HYPERMUTATED = 0.1  # with more, a subtype of the cohort goes untested
MOST_INHERITED = 0.05  # of coding calls; with more, rare inherited variants are there too, and cannot be seen
MOST_DOUBTED = 0.02  # of coding calls; curated cohorts mostly stay under it
MOST_IN_BATCH = 0.002  # of coding calls; a site or two may share their carriers in any cohort
FEWEST_WITH_SILENT = 0.9  # of tumours; those with a handful of calls are uncertain in any cohort
CALLED = 0.05  # the q-value at which the checks count a gene as called


class Check(TypedDict):
    check: str
    finding: str
    passed: bool
    decisive: bool


def cohort_checks(cohort: Cohort, screened: Screened, result: pd.DataFrame) -> list[Check]:
    """`passed` is false where the file has the fault. Only a `decisive` fault puts the result in doubt."""
    of_calls = {
        "Number of tumours": _size(screened),
        "Related samples": _relatives(cohort),
        "Hypermutated tumours": _hypermutated(cohort, screened),
        "Inherited variants": _inherited(cohort),
        "Repeated sites": _repeats(screened),
        "Errors of a batch": _batch(screened),
        "Silent calls": _silent(screened),
    }
    of_result = {}
    if cohort.genes is None:  # a panel's genes were chosen as suspects, so these two would say nothing
        of_result = {"Fit of the background": _fit(result), "Known drivers": _known(result)}
    return [
        Check(check=name, finding=text, passed=bool(passed), decisive=name in of_result)
        for name, (text, passed) in (of_calls | of_result).items()
    ]


def screening_notes(cohort: Cohort, screened: Screened) -> list[str]:
    """What the combined test left out or assumed."""
    notes, tumours = [], len(cohort.sample_table)
    if left_out := tumours - len(screened.seen.panel):
        notes.append(f"The gene test leaves out {left_out:,} hypermutated of the {tumours:,} tumours.")
    if doubted := (screened.doubts != "").sum():
        notes.append(
            f"The gene test leaves out {doubted:,} calls that recur as errors or inherited variants do."
        )
    finding, passed = _silent(screened)
    return notes if passed else [*notes, finding]


def _size(screened: Screened) -> tuple[str, bool]:
    tested = len(screened.seen.panel)
    if tested >= FEWEST_TUMOURS:
        return f"{tested:,} tumours were tested.", True
    return f"Only {tested} tumours were tested, so only the commonest drivers can be found.", False


def _relatives(cohort: Cohort) -> tuple[str, bool]:
    samples = len(cohort.sample_table)
    relatives = samples - cohort.sample_table.lineage.nunique()
    if not relatives:
        return f"No two of the {samples:,} samples share enough mutations to come from one patient.", True
    return (
        f"{relatives:,} of {samples:,} samples share many mutations with another, as regions of one tumour "
        "do. The test counts each shared mutation once."
    ), False


def _hypermutated(cohort: Cohort, screened: Screened) -> tuple[str, bool]:
    flags = cohort.sample_table.hypermutated
    if not flags.any():
        return f"None of the {len(flags):,} tumours is hypermutated.", True
    done = "left out of the test, so drivers that act only in them are missed"
    if "hypermutation filter" in screened.without:
        done = "tested with the rest, as asked"
    return (
        f"Hypermutated: {flags.sum():,} of {len(flags):,} tumours, {done}.",
        flags.mean() <= MOST_HYPERMUTATED,
    )


def _inherited(cohort: Cohort) -> tuple[str, bool]:
    common = is_common(cohort.mutations)[cohort.mutations.consequence != "noncoding"]
    if not common.any():
        return (
            f"The file marks none of its {len(common):,} coding calls as common in the population. Unmarked "
            "inherited variants would show as repeated sites."
        ), True
    return (
        f"{common.sum():,} of {len(common):,} coding calls ({common.mean():.1%}) are common in the "
        "population, and were left out."
    ), common.mean() <= MOST_INHERITED


def _repeats(screened: Screened) -> tuple[str, bool]:
    doubted = screened.doubts == "excess"
    if not screened.is_guarded:
        return "Repeated sites were not checked, as asked.", False
    if not doubted.any():
        return (
            f"Among {len(doubted):,} calls, no more sites recur than chance and a few hot spots explain.",
            True,
        )
    return (
        f"{doubted.sum():,} of {len(doubted):,} calls ({doubted.mean():.1%}) are at sites that recur as "
        "errors and inherited variants do. They were left out, and a true hot spot that is on no list may be "
        "among them."
    ), doubted.mean() <= MOST_DOUBTED


def _batch(screened: Screened) -> tuple[str, bool]:
    in_batch = screened.doubts == "batch"
    if not screened.is_guarded:
        return "Batches were not checked, as asked.", False
    if not in_batch.any():
        return f"No group of the {len(screened.seen.panel):,} tumours shares a set of repeated sites.", True
    calls = screened.seen.calls[in_batch]
    return (
        f"{len(calls):,} calls in {calls.gene.nunique():,} genes recur together in the same tumours "
        f"({calls.tumour.nunique():,} in all), as errors of one sequencing batch do. They were left out."
    ), in_batch.mean() <= MOST_IN_BATCH


def _silent(screened: Screened) -> tuple[str, bool]:
    calls, sought = screened.seen.calls, screened.sought
    share = f"{(calls.effect == SILENT).sum():,} of {len(calls):,} coding calls"
    instead = (
        "p-values rest on clustering, and on truncating mutations relative to the gene's own missense ones. "
        "Burden counts only where it is far beyond the spread among genes, so a moderate excess of scattered "
        "missense mutations is missed."
    )
    if not screened.has_silent.any():
        return f"There are too few silent calls for a background ({share}). The {instead}", False
    if sought.mean() >= FEWEST_WITH_SILENT and screened.has_silent.all():
        return f"Silent calls ({share}) give each gene a background of its own.", True
    finding = (
        f"About {(1 - sought).sum():,.0f} of {len(sought):,} tumours lack their silent calls, so silent "
        "mutations are expected only in the others."
    )
    if lacking := (~screened.has_silent).sum():
        finding += f" In {lacking:,} genes that is too few for a background, and the {instead}"
    return finding, False


def _fit(result: pd.DataFrame) -> tuple[str, bool]:
    """Passengers must not have small p-values more often than chance gives."""
    others = result.p_value[~result.known_driver]
    small = (others < 0.01).sum()
    finding = (
        f"Of {len(others):,} genes on no list of drivers, {small:,} have p < 0.01, where chance allows about "
        f"{0.01 * len(others):,.0f}."
    )
    if binom.sf(small - 1, len(others), 0.01) >= 0.001:
        return finding, True
    return f"{finding} The background misses something, so distrust the calls that are on no list.", False


def _known(result: pd.DataFrame) -> tuple[str, bool]:
    known = result.known_driver[result.q_value < CALLED]
    if known.empty:
        return f"No gene has q < {CALLED}.", True
    finding = f"IntOGen or Bailey et al. list {known.sum():,} of the {len(known):,} genes with q < {CALLED}."
    if known.mean() >= 0.5:
        return finding, True
    return f"{finding} That is unusually few: look at the reads behind the others.", False
