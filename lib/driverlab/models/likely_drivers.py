"""Each tumour's likely driver mutations, from what the gene test, the hot spots and the scorer found."""

import numpy as np
import pandas as pd

from driverlab.cohort.model import NON_SILENT, TRUNCATING, Cohort
from driverlab.cohort.patients import coding_burden
from driverlab.datasets.genes import vogelstein
from driverlab.genes.artefacts import is_artefact

MUTATION = ["sample", "chrom", "pos", "ref", "alt"]
HIGH_SCORE = 0.5
MOSTLY_SELECTED = 2  # at this dN/dS, half of a gene's missense mutations are beyond its background
OFTEN_SEEN = 10  # public tumours with the very change


def likely_driver_mutations(
    cohort: Cohort, drivers: pd.DataFrame, hotspots: pd.DataFrame, variants: pd.DataFrame
) -> pd.DataFrame:
    """The mutations that one of the rules picks, with their `change` and the first rule as `evidence`.

    `drivers` and `hotspots` are the significant rows of `find_driver_genes` and `find_hotspots`, and
    `variants` is the result of `score_variants`.
    """
    suppressors = vogelstein().query("role == 'tumour suppressor'").index
    rows = cohort.mutations[cohort.mutations.consequence.isin(NON_SILENT) & ~is_artefact(cohort)]
    rows = rows.merge(variants[[*MUTATION, "driver_score", "public_tumours"]], "left", MUTATION)
    gene = drivers.set_index("gene").reindex(rows.gene).set_axis(rows.index)
    is_called, is_missense = rows.gene.isin(drivers.gene), rows.consequence == "missense"
    is_high = rows.driver_score >= HIGH_SCORE
    codons = pd.MultiIndex.from_frame(rows[["gene", "residue"]].fillna({"residue": 0}))
    is_hot = codons.isin(list(zip(hotspots.gene, hotspots.residue, strict=True)))
    is_suppressor = (gene.role == "tumour suppressor") | rows.gene.isin(suppressors)
    # The ratio says nothing of hypermutated tumours, and an oncogene owes it to its hot spots.
    is_hypermutated = rows["sample"].isin(cohort.sample_table.query("hypermutated").index)
    is_mostly_selected = (
        (gene.dnds_missense_low >= MOSTLY_SELECTED) & (gene.role != "oncogene") & ~is_hypermutated
    )
    rules = {
        "hot spot": is_missense & is_hot,
        "truncates a tumour suppressor": rows.consequence.isin(TRUNCATING) & is_suppressor,
        "high score in a driver gene": is_high & is_called,
        "high score, and frequent in public cohorts": is_high & (rows.public_tumours >= OFTEN_SEEN),
        "unscored missense in a gene with many": is_missense & rows.driver_score.isna() & is_mostly_selected,
        "in-frame in a driver gene": (rows.consequence == "inframe") & is_called,
    }
    evidence = np.select([fits.to_numpy(bool, na_value=False) for fits in rules.values()], list(rules), "")
    change = rows.protein_change.astype(object).fillna("")
    change = change.where(change != "", rows.consequence.astype(object))
    return rows.assign(change=change, evidence=evidence)[evidence != ""]


def patient_table(cohort: Cohort, likely: pd.DataFrame) -> pd.DataFrame:
    """A row for every tumour, with the number and the names of its `likely_driver_mutations`."""
    names = likely.gene.astype(object) + " " + likely.change
    samples = cohort.sample_table.index
    by_sample = likely.assign(name=names).sort_values("name").groupby("sample", observed=True)
    return pd.DataFrame(
        {
            "patient": cohort.sample_table.patient,
            "panel": cohort.panel_of,
            "coding_mutations": coding_burden(cohort.mutations, samples),
            "hypermutated": cohort.sample_table.hypermutated,
            "likely_drivers": by_sample.size().reindex(samples, fill_value=0),
            "mutations": by_sample.name.agg("; ".join).reindex(samples, fill_value=""),
            "evidence": by_sample.evidence.agg("; ".join).reindex(samples, fill_value=""),
        },
        samples,
    )
