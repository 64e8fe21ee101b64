"""The built-in cohorts. They pass through the same checks as a user's file."""

from dataclasses import replace

from driverlab.cohort.model import Cohort
from driverlab.cohort.patients import hypermutated
from driverlab.cohort.read import read_cohort
from driverlab.datasets import genes, metabric, tumours
from driverlab.datasets.cache import stored


@stored
def tcga_cohort(study: str) -> Cohort:
    """Exomes of one of `tumours.STUDIES`. Flagged calls stay, with `flags`."""
    cohort = read_cohort(tumours.tcga_calls(study), build="GRCh37", exome=True)
    return replace(cohort, sample_table=cohort.sample_table.assign(cancer_type=study.split("_")[0]))


@stored
def msk_cohort() -> Cohort:
    """MSK-IMPACT, with one sample per patient: a primary tumour if there is one, and then the earliest."""
    samples = tumours.msk_samples().sort_values(["is_primary", "sample"], ascending=[False, True])
    samples = samples.drop_duplicates("patient").sort_index()
    panels = {name: list(genes.panel(name).gene) for name in sorted(samples.panel.unique())}
    sequenced = sorted(set().union(*panels.values()))
    cohort = read_cohort(tumours.msk_calls(), samples=samples.index, genes=sequenced, build="GRCh37")
    samples = samples.join(cohort.sample_table[["burden", "lineage"]])
    samples["hypermutated"] = hypermutated(samples, panels)
    return replace(cohort, sample_table=samples, panels=panels)


def metabric_cohort() -> Cohort:
    """METABRIC's sequenced breast tumours. A sample has its patient's name."""
    cohort = read_cohort(metabric.metabric_calls(), samples=metabric.metabric_samples().index, build="GRCh37")
    return cohort.with_genes(cohort.mutations.gene)
