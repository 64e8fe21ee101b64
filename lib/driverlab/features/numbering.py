"""Placing a variant that has a residue number and no genomic position.

People number a gene on whichever transcript their source used: MYD88 L252P is L265P in most papers, and
L273P in TCGA. The known changes show which numberings are in use, at each part of each protein.
"""

import re

import numpy as np

from driverlab.features.atlas import Atlas
from driverlab.features.isoforms import holds
from driverlab.features.recurrence import change_key

NOWHERE, AMBIGUOUS = -1, -2
# Papers number histones without the first methionine, and files with it: H3-3A K27M is K28M.
_HISTONE = re.compile(r"H(1|2A|2B|3|4)(-|C?\d)")


def place_by_number(atlas: Atlas, gene: str, variants: np.ndarray) -> np.ndarray:
    """For `encode_variants` records, the site (from 0) on the gene's protein, `NOWHERE` or `AMBIGUOUS`.

    A number is read as the aligned protein's if its reference amino acid fits there and some study numbers
    that part alike. Otherwise exactly one numbering must fit, or of several exactly one must give a change
    that has been seen.
    """
    span, number = atlas.span(gene), variants["site"]
    known = atlas.known.iloc[slice(*atlas.known.place.searchsorted([span.start, span.stop]))]
    known_site = known.place.to_numpy() - span.start
    shifts = [np.zeros_like(number)]
    for rows in known.groupby("study", observed=True).indices.values():
        shifts += _neighbours_shifts(known.site.to_numpy()[rows], known_site[rows], number)
    is_histone = _HISTONE.match(gene) is not None
    if is_histone:
        shifts.append(np.ones_like(number))
    sites = number + np.array(shifts)  # numberings by variants, the aligned protein's first
    fits = holds(atlas.profile.human[span], sites, variants["ref"])
    is_seen = np.isin(change_key(sites, variants["alt"]), change_key(known_site, known.alt.to_numpy()))

    is_plain = fits[0] & (sites[1:] == number).any(axis=0) & (not is_histone)
    fitting, seen = _only_site(sites, fits), _only_site(sites, fits & is_seen)
    return np.select([is_plain, seen >= 0], [number, seen], fitting)


def _neighbours_shifts(numbered: np.ndarray, site: np.ndarray, number: np.ndarray) -> list[np.ndarray]:
    """The site less the study's own number, at its nearest known change on either side of each `number`."""
    order = np.argsort(numbered, kind="stable")
    shift, numbered = (site - numbered)[order], numbered[order]
    before, after = np.searchsorted(numbered, number, "right") - 1, np.searchsorted(numbered, number, "left")
    return [shift.take(before, mode="clip"), shift.take(after, mode="clip")]


def _only_site(sites: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    highest = np.where(allowed, sites, NOWHERE).max(axis=0)
    return np.where((allowed & (sites != highest)).any(axis=0), AMBIGUOUS, highest)
