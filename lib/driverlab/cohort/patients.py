"""Whose tumours these are: one sample per patient, and what relatives and burden mean for the tests."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from driverlab.cohort.exons import coding_lengths
from driverlab.cohort.model import EXOME, Cohort
from driverlab.cohort.relatives import variant_numbers
from driverlab.errors import InputError
from driverlab.formats.text import some

_TCGA = re.compile(r"(TCGA[-.]\w\w[-.]\w{4})(?:[-.](\d\d)[A-Z]?(?:[-.]\d\d[A-Z]?(?:[-.]\w{4}[-.]\d\d)?)?)?")
_MSK = re.compile(r"((?:GENIE-MSK-)?P-\d{7})-T\d\d-\w{3}")
_PRIMARY_CODES = ("01", "03", "09")  # solid tumour, blood, and bone marrow
HYPERMUTATED_PER_BASE = 15e-6  # about 500 coding mutations in an exome
FEWEST_FOR_HYPERMUTATED = 30  # on a small panel, a handful of drivers would pass the limit per base
FEWEST_FOR_OWN_FENCE = 20  # tumours on one panel; fewer give poor quartiles


def patient_in_name(sample: str) -> str:
    """The patient that a TCGA or MSK barcode holds. Any other sample is its own patient."""
    match = _TCGA.fullmatch(sample) or _MSK.fullmatch(sample)
    return match[1].replace(".", "-") if match else sample


def sequenced_samples(found: list[str], listed: list[str], patients: Mapping[str, str]) -> list[str]:
    """The listed samples, under the names that the mutations use. A list may name patients instead."""
    by_name: dict[str, list[str]] = {}
    for sample in found:
        # TCGA's barcodes are cut to 15 or 16 characters as often as to the patient's 12.
        cuts = [sample[:15], sample[:16]] if _TCGA.fullmatch(sample) else []
        for name in {patients.get(sample) or patient_in_name(sample), *cuts}:
            by_name.setdefault(name, []).append(sample)
    by_name |= {sample: [sample] for sample in found}
    if not by_name.keys() & listed:
        raise InputError(
            f"No listed sample ({some(listed, 3)}) is among those with mutations ({some(found, 3)})."
        )
    return list(dict.fromkeys(sample for name in listed for sample in by_name.get(name, [name])))


def one_per_patient(samples: list[str], patients: Mapping[str, str], with_rows: set[str]) -> pd.DataFrame:
    """By sample, the patient. Each keeps one: with rows, primary if the barcode tells, and first by name."""

    def rank(sample: str) -> tuple[bool, bool, str]:
        barcode = _TCGA.fullmatch(sample)
        is_not_primary = barcode is not None and barcode[2] not in _PRIMARY_CODES
        return sample not in with_rows, is_not_primary, sample

    sample_of: dict[str, str] = {}
    for name in sorted(samples, key=rank):
        sample_of.setdefault(patients.get(name) or patient_in_name(name), name)
    patient_of = {name: patient for patient, name in sample_of.items()}
    kept = pd.Index([name for name in samples if name in patient_of], name="sample")
    return pd.DataFrame({"patient": kept.map(patient_of)}, kept)


def is_hypermutated(counts: np.ndarray, bases: np.ndarray | float) -> np.ndarray:
    """Whether each tumour's coding mutations exceed 15 per Mb sequenced, and Tukey's upper fence."""
    rate = counts / bases
    low, high = np.percentile(rate, [25, 75])
    is_outlier = rate > max(HYPERMUTATED_PER_BASE, high + 1.5 * (high - low))
    return is_outlier & (counts >= FEWEST_FOR_HYPERMUTATED)


def hypermutated(samples: pd.DataFrame, panels: Mapping[str, list[str]]) -> pd.Series:
    """By row of a table with burden, and with panel if there are any, `is_hypermutated` for its coverage.

    Panels are rich in drivers, and so have higher rates than exomes. Each has its own fence if it can.
    """
    panel = samples.panel if panels else pd.Series(EXOME, samples.index)
    bases = panel.map({name: coding_bases(panels.get(name)) for name in panel.unique()}).to_numpy()
    counts = samples.burden.to_numpy()
    flags = is_hypermutated(counts, bases)
    for rows in panel.groupby(panel).indices.values():
        if len(rows) >= FEWEST_FOR_OWN_FENCE:
            flags[rows] = is_hypermutated(counts[rows], bases[rows])
    return pd.Series(flags, samples.index)


def coding_burden(calls: pd.DataFrame, samples: pd.Index) -> pd.Series:
    """By sample, the number of coding mutations."""
    counts = calls["sample"][calls.consequence != "noncoding"].value_counts()
    return counts.set_axis(counts.index.astype(object)).reindex(samples, fill_value=0)


def coding_bases(panel: list[str] | None) -> float:
    """The coding sequence of a panel, or of the exome. A gene of unknown length counts as the median."""
    lengths = coding_lengths()
    if panel is None:
        return lengths.sum()
    return max(lengths.reindex(panel).fillna(lengths.median()).sum(), 1)


def with_shared_once(cohort: Cohort) -> Cohort:
    """The cohort with a mutation that related samples share counted in the first of them only."""
    mutations = cohort.mutations
    lineage = mutations["sample"].map(cohort.sample_table.lineage)
    is_copy = pd.DataFrame({"lineage": lineage, "variant": variant_numbers(mutations)}).duplicated()
    return replace(cohort, mutations=mutations[~is_copy].reset_index(drop=True)) if is_copy.any() else cohort
