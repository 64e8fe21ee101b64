"""Protein domains. A gene's isoforms are told apart by their lengths."""

import numpy as np


def isoform_domains(domains: np.ndarray, length: int) -> np.ndarray:
    """Of one gene's domain records, those of the isoform nearest in length. Empty if none is within 5%."""
    nearest = min(sorted(domains["length"]), key=lambda other: abs(other - length), default=0)
    return domains[(domains["length"] == nearest) & (abs(nearest - length) <= 0.05 * length)]


def in_domain(domains: np.ndarray, residue: np.ndarray) -> np.ndarray:
    """1 or 0 for each residue (from 1), or NaN if the protein has no annotation at all."""
    inside = ((domains["start"] <= residue[:, None]) & (residue[:, None] <= domains["end"])).any(axis=1)
    return inside.astype(float) if len(domains) else np.full(len(residue), np.nan)
