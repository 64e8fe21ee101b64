"""METABRIC as a Cohort."""

from driverlab.cohort.model import Cohort
from driverlab.cohort.read import read_cohort
from driverlab.datasets.metabric import metabric_calls, metabric_samples


def metabric_cohort() -> Cohort:
    """The sequenced breast tumours. A sample has its patient's name."""
    cohort = read_cohort(metabric_calls(), samples=metabric_samples().index, build="GRCh37")
    return cohort.with_genes(cohort.mutations.gene)
