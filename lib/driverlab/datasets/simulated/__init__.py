"""Stand-ins for the loaders: `simulated.X.f` returns the same table as `datasets.X.f`, from one world."""

from driverlab.datasets.simulated import (
    annotated,
    assays,
    ding,
    drive,
    follow_up,
    gene_benchmark,
    gene_sets,
    genes,
    landmarks,
    metabric,
    nbdriver,
    proteins,
    reference,
    sites,
    symbols,
    tumours,
)

__all__ = [
    "annotated",
    "assays",
    "ding",
    "drive",
    "follow_up",
    "gene_benchmark",
    "gene_sets",
    "genes",
    "landmarks",
    "metabric",
    "nbdriver",
    "proteins",
    "reference",
    "sites",
    "symbols",
    "tumours",
]
