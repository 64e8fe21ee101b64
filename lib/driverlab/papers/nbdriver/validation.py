"""The five sets of drivers that NBDriver was validated on, and the genes that they lie in."""

import pandas as pd
from Bio.Seq import reverse_complement, translate

from driverlab.datasets import genes, proteins, reference
from driverlab.datasets.cache import stored
from driverlab.papers.nbdriver.paper import VOTES
from driverlab.papers.nbdriver.votes import majority


@stored
def panel_proteins() -> pd.DataFrame:
    """The human proteins of the orthologue files: gene, protein, chrom, strand."""
    rows = [
        (gene, protein)
        for gene in proteins.aligned_genes().gene
        for protein in proteins.orthologues(gene).human.unique()
    ]
    places = reference.coding_exons().drop_duplicates("gene")[["gene", "chrom", "strand"]]
    return pd.DataFrame(rows, columns=["gene", "protein"]).merge(places)


def _peptides(bases: str) -> list[str]:
    """The translation in each of the three frames."""
    return [translate(bases[frame : len(bases) - (len(bases) - frame) % 3]) for frame in range(3)]


def genes_by_translation(mutations: pd.DataFrame, known: pd.DataFrame) -> pd.Series:
    """For each window, the one protein of `known` on its chromosome that holds its translation.

    It is None where there are none or several, as for a window that runs into an intron.
    """
    on_chromosome = {chrom: list(rows.itertuples()) for chrom, rows in known.groupby("chrom")}
    names = []
    for chrom, window in zip(mutations.chrom, mutations.window, strict=True):
        peptides = {"+": _peptides(window), "-": _peptides(reverse_complement(window))}
        matches = {
            row.gene
            for row in on_chromosome.get(chrom, [])
            for peptide in peptides[row.strand]
            if peptide in row.protein
        }
        names.append(matches.pop() if len(matches) == 1 else None)
    return pd.Series(names, mutations.index, object)


def counted(drivers: pd.DataFrame) -> pd.DataFrame:
    """The paper's choice of `validation_drivers`: only the hotspots may be in training too."""
    return drivers[~drivers.in_training | (drivers.source == "rheinbay")]


def beside_passengers(drivers: pd.DataFrame, test: pd.DataFrame) -> pd.DataFrame:
    """The distinct `validation_drivers` with a gene and outside training, and the test set's passengers."""
    unseen = drivers[~drivers.in_training].dropna(subset="gene").drop_duplicates(["chrom", "window", "alt"])
    return pd.concat([unseen, test[test.label == 0]], ignore_index=True)


def recall(drivers: pd.DataFrame) -> pd.DataFrame:
    """By source, the share that each model and vote calls. `called` has the retrained model's calls."""
    table = counted(drivers).groupby("source").called.agg(drivers="size", retrained="mean")
    rare = counted(drivers).dropna(subset="NBDriver")  # the only sets with saved calls
    trio = rare[VOTES["three tools"]]
    calls = {
        "authors": rare.NBDriver,
        "authors vote": majority(trio),
        "retrained vote": majority(trio.assign(NBDriver=rare.called.astype(int))),
    }
    table = table.join(pd.DataFrame(calls).groupby(rare.source).mean())
    table["genes"] = rare[rare.NBDriver == 1].groupby("source").gene.nunique()
    return table.join(drivers.groupby("source").in_training.sum())


def listed_genes(drivers: pd.DataFrame) -> pd.DataFrame:
    """By gene of `drivers`: their number, how many were `called`, and which lists of cancer genes hold it."""
    table = drivers.groupby("gene").called.agg(drivers="size", called="sum")
    intogen = genes.intogen()
    lists = {"Bailey": genes.bailey(), "Dietlein": genes.dietlein(), "IntOGen": intogen}
    for name, listed in lists.items():
        table[name] = table.index.isin(listed.gene)
    table["census"] = table.index.isin(intogen.gene[intogen.in_census])
    table["any list"] = table[list(lists)].any(axis=1)
    return table
