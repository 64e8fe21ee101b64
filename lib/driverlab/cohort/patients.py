"""Whose tumours these are: one sample per patient, undeclared relatives, and hypermutated tumours."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from driverlab.cohort.exons import coding_lengths, site_numbers
from driverlab.cohort.model import Cohort
from driverlab.errors import InputError
from driverlab.formats.text import some

_TCGA = re.compile(r"(TCGA[-.]\w\w[-.]\w{4})(?:[-.](\d\d)[A-Z]?(?:[-.]\d\d[A-Z]?(?:[-.]\w{4}[-.]\d\d)?)?)?")
_MSK = re.compile(r"((?:GENIE-MSK-)?P-\d{7})-T\d\d-\w{3}")
HYPERMUTATED_PER_BASE = 15e-6  # about 500 coding mutations in an exome
FEWEST_FOR_HYPERMUTATED = 30  # on a small panel, a handful of drivers would pass the limit per base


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
        return sample not in with_rows, bool(barcode and barcode[2] not in ("01", "03", "09")), sample

    patient = pd.Series(
        {name: patients.get(name) or patient_in_name(name) for name in sorted(samples, key=rank)}
    )
    kept = patient.drop_duplicates()
    return kept[[name for name in samples if name in kept]].rename_axis("sample").to_frame("patient")


def lineages(calls: pd.DataFrame, samples: pd.Index) -> pd.Series:
    """By sample, the first of the samples with which it shares too many rare mutations to be unrelated.

    That is at least 3, and a quarter of the smaller one's mutations. Rare means in at most 10 samples.
    """
    variant = _variant_numbers(calls)
    codes, names = pd.factorize(calls["sample"])
    sample = samples.get_indexer(names)[codes]
    carriers = np.bincount(variant)[variant]
    is_rare = (carriers > 1) & (carriers <= 10)
    shape = len(samples), len(variant)
    holds = sparse.csr_array((np.ones(is_rare.sum()), (sample[is_rare], variant[is_rare])), shape)
    shared = (holds @ holds.T).tocoo()
    burden = np.bincount(sample, minlength=len(samples))
    shared.data = shared.data >= np.maximum(3, np.minimum(burden[shared.row], burden[shared.col]) / 4)
    shared.eliminate_zeros()
    return samples.to_series().groupby(connected_components(shared)[1]).transform("first")


def _variant_numbers(calls: pd.DataFrame) -> np.ndarray:
    allele, alleles = pd.factorize(calls.alt)
    return pd.factorize(site_numbers(calls.chrom, calls.pos) * len(alleles) + allele)[0]


def is_hypermutated(counts: np.ndarray, bases: np.ndarray | float) -> np.ndarray:
    """Whether each tumour's coding mutations exceed 15 per Mb sequenced, and Tukey's upper fence."""
    burden = counts / bases
    low, high = np.percentile(burden, [25, 75])
    is_outlier = burden > max(HYPERMUTATED_PER_BASE, high + 1.5 * (high - low))
    return is_outlier & (counts >= FEWEST_FOR_HYPERMUTATED)


def coding_burden(calls: pd.DataFrame, samples: pd.Index) -> pd.Series:
    """By sample, the number of coding mutations."""
    counts = calls["sample"][calls.consequence != "noncoding"].value_counts()
    return counts.set_axis(counts.index.astype(object)).reindex(samples, fill_value=0)


def coding_bases(panel: list[str] | None) -> float:
    """The coding sequence of a panel, or of the exome. A gene of unknown length counts as the median."""
    lengths = coding_lengths()
    return (lengths if panel is None else lengths.reindex(panel).fillna(lengths.median())).sum()


def with_shared_once(cohort: Cohort) -> Cohort:
    """The cohort with a mutation that related samples share counted in the first of them only."""
    mutations = cohort.mutations
    lineage = mutations["sample"].map(cohort.sample_table.lineage)
    is_copy = pd.DataFrame({"lineage": lineage, "variant": _variant_numbers(mutations)}).duplicated()
    return replace(cohort, mutations=mutations[~is_copy].reset_index(drop=True)) if is_copy.any() else cohort
