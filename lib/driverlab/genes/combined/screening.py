"""Which calls count as independent evidence, before the combined test weighs them."""

import numpy as np
import pandas as pd

from driverlab.cohort.patients import is_hypermutated
from driverlab.genes.catalogue import INFRAME, Catalogue, kind_counts

_GRAVITY = np.array([0, 1, 4, 3, 2, 5])  # by effect


def one_call_per_event(calls: pd.DataFrame) -> pd.DataFrame:
    """Calls within 10 bases of each other in one tumour are one event, which keeps its gravest call."""
    calls = calls.sort_values(["tumour", "gene", "pos"], ignore_index=True)
    continues = (calls.tumour.diff() == 0) & (calls.gene.diff() == 0) & (calls.pos.diff() <= 10)
    event = (~continues).cumsum().to_numpy()
    order = np.lexsort((-_GRAVITY[calls.effect], event))
    return calls.iloc[order[np.diff(event, prepend=0) > 0]]


def without_hypermutated(catalogue: Catalogue) -> Catalogue:
    """Leave out hypermutated tumours, whose broken DNA repair favours other genes and sites than the rest."""
    counts = np.bincount(catalogue.calls.tumour, minlength=len(catalogue.panel))
    return catalogue.with_tumours(~is_hypermutated(counts, catalogue.bases_sequenced))


def in_ordinary_tumours(catalogue: Catalogue) -> pd.DataFrame:
    """The calls of tumours with at most 100 mutations or ten times the median: repeats mean most there."""
    counts = np.bincount(catalogue.calls.tumour, minlength=len(catalogue.panel))
    burden = counts / catalogue.bases_sequenced
    return catalogue.calls[((burden <= 10 * np.median(burden)) | (counts <= 100))[catalogue.calls.tumour]]


def with_repeats_capped(catalogue: Catalogue) -> pd.DataFrame:
    """At most two calls of one substitution, and more only in cohorts so large that chance repeats them.

    One fragile base or artefact then cannot make a gene's burden. The clustering test judges the repeats.
    """
    calls = catalogue.calls
    per_site = kind_counts(calls) / np.maximum(catalogue.sites.sum(axis=(0, 2)), 1)
    calls = calls.iloc[
        np.argsort(np.bincount(calls.tumour)[calls.tumour], kind="stable")
    ]  # quiet tumours first
    repeat = calls.groupby(["gene", "pos", "kind"], sort=False).cumcount()
    return calls[(repeat < 2 + int(10 * per_site.max())) | (calls.effect >= INFRAME)]
