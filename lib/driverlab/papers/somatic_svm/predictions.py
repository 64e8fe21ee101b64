"""The SVM applied to breast cancer patients, and the counts of Tables 2 to 4."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from driverlab.cohort.lift import lift_positions
from driverlab.cohort.model import Cohort
from driverlab.datasets.cache import remembered
from driverlab.datasets.metabric import metabric_locations
from driverlab.features.gold_standard import REGIONS, SITE, patient_snvs
from driverlab.models.somatic_svm import TrainedSVM
from driverlab.papers.somatic_svm import paper

BySet = Mapping[str, pd.DataFrame]  # a table for each of `paper.SETS`


def snv_names(snvs: pd.DataFrame) -> pd.Series:
    """Such as `17:7577538 C>T`."""
    chrom, pos, ref, alt = (snvs[column].astype(str) for column in SITE)
    return chrom + ":" + pos + " " + ref + ">" + alt


def carried_snvs(cohort: Cohort, follow_up: pd.DataFrame) -> pd.DataFrame:
    """The table of `patient_snvs` with young, from the follow-up's age_group. An unknown age is not young."""
    snvs = patient_snvs(cohort)
    young = follow_up.index[follow_up.age_group == "young"]
    gene = snvs.gene.mask(snvs.gene == "Unknown")  # a MAF's word for a site between genes
    return snvs.assign(gene=gene, young=snvs.patient.isin(young))


def census(cohorts: Mapping[str, Cohort], carried: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """By study, the counts of Section 2.7."""
    rows = {}
    for study, snvs in carried.items():
        young = snvs[snvs.young]
        rows[study] = {
            "patients": cohorts[study].sample_table.patient.nunique(),
            "snvs": len(snvs),
            "young_patients": young.patient.nunique(),
            "young_snvs": len(young),
            **{f"young_{region}": (young.region == region).sum() for region in REGIONS},
        }
    rows["metabric"]["genes"] = len(cohorts["metabric"].genes or [])
    rows["metabric"]["mutations"] = metabric_locations().mutations.sum()
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("study")


def predict(
    carried: Mapping[str, pd.DataFrame], svms: Mapping[str, TrainedSVM], gold: Mapping[str, pd.DataFrame]
) -> dict[str, pd.DataFrame]:
    """By set, its rows of `carried_snvs` with snv (a name), score, pathogenic and in_training (positive).

    Older patients serve only for comparison, so they are scored only in the genes that a screen could hold.
    """
    scored = {}
    for name, (study, region) in paper.SETS.items():
        snvs = carried[study][carried[study].region == region]
        young_calls = snvs.groupby("gene", dropna=False, observed=True).young.transform("sum")
        screened = (young_calls >= paper.RECURRENT[name]) | snvs.gene.isin([paper.PROGNOSTIC_GENE])
        snvs = snvs[snvs.young | screened]
        snvs = snvs.assign(snv=snv_names(snvs))
        distinct = snvs.drop_duplicates("snv").set_index("snv")
        score = snvs.snv.map(pd.Series(svms[region].score(distinct), distinct.index))
        positives = snv_names(gold[region].query("label == 1"))
        scored[name] = snvs.assign(
            score=score, pathogenic=score >= svms[region].threshold, in_training=snvs.snv.isin(positives)
        )
    return scored


def young_snvs(scored: pd.DataFrame) -> pd.DataFrame:
    """By snv, from a table of `predict`: those of young patients, and how many such patients have each."""
    rows = scored[scored.young]
    columns = ["gene", "protein_change", "score", "pathogenic", "in_training"]
    table = rows.drop_duplicates("snv").set_index("snv")[columns].astype({"gene": object})
    table["patients"] = rows.snv.value_counts()
    return table.sort_values("patients", ascending=False, kind="stable")


def as_many_at_random(candidates: BySet, draws: int, random_state: int = 0) -> list[BySet]:
    """In each draw, for each table of `young_snvs`, as many random rows as the SVM called."""
    rng = np.random.default_rng(random_state)
    return [
        {name: snvs.sample(snvs.pathogenic.sum(), random_state=rng) for name, snvs in candidates.items()}
        for _ in range(draws)
    ]


def genes_with(called: pd.DataFrame, at_least: int) -> list[str]:
    """The genes with that many distinct SNVs among some rows of `young_snvs`."""
    counts = called.gene.value_counts()
    return sorted(counts.index[counts >= at_least])


def table2(called: BySet) -> pd.DataFrame:
    """By set, the called SNVs and their genes: all, and those of at least 2, 3 and 4 patients."""
    rows = {}
    for name, snvs in called.items():
        counts = {"predicted": len(snvs), "in_training": snvs.in_training.sum(), "genes": snvs.gene.nunique()}
        for patients in 2, 3, 4:
            genes = snvs.gene[snvs.patients >= patients]
            counts[f"snvs_{patients}"] = len(genes)
            counts[f"genes_{patients}"] = genes.nunique()
        rows[name] = counts
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("set")


def table3(called: BySet) -> pd.DataFrame:
    """By set and snv, the recurrent calls, and whether the paper lists each."""
    tables = {}
    for name, snvs in called.items():
        recurrent = snvs[snvs.patients >= paper.RECURRENT[name]].drop(columns="pathogenic")
        tables[name] = recurrent.assign(in_paper=recurrent.index.isin(listed_snvs(name)))
    return pd.concat(tables, names=["set", "snv"])


def table4(called: BySet) -> pd.DataFrame:
    """By set, the genes with at least 1, 2, ... 9 different called SNVs."""
    rows = {}
    for name, snvs in called.items():
        per_gene = snvs.gene.value_counts().to_numpy()
        rows[name] = {at_least: (per_gene >= at_least).sum() for at_least in range(1, 10)}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("set")


def overlaps(called: BySet) -> pd.DataFrame:
    """One row: by set, the share of Table 3 found; our recurrent coding genes; the SNVs of both studies."""
    recurrent = {name: snvs[snvs.patients >= paper.RECURRENT[name]] for name, snvs in called.items()}
    row = {name: listed_snvs(name).isin(snvs.index).mean() for name, snvs in recurrent.items()}
    genes = pd.concat([recurrent["METABRIC"].gene, recurrent["TCGA-CD"].gene]).dropna()
    row["genes"] = " ".join(sorted(set(genes))) or "none"
    row["shared"] = len(called["METABRIC"].index.intersection(called["TCGA-CD"].index))
    return pd.DataFrame([row])


@remembered
def listed_snvs(name: str) -> pd.Series:
    """The GRCh37 names of a set's SNVs in Table 3. NaN if it lifts to nowhere or to the other strand."""
    sites = pd.Series(paper.table3(name)).str.extract(r"(?P<chrom>\w+):(?P<pos>\d+) (?P<ref>\w)>(?P<alt>\w)")
    lifted = lift_positions(sites.astype({"pos": int}), "GRCh38")
    names = snv_names(lifted.join(sites[["ref", "alt"]]))
    return names.where(lifted.pos.notna() & ~lifted.reversed)
