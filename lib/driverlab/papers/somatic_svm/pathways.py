"""The gene lists of Table 5, what is read off their enrichment, and its fair test."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.stats import t

from driverlab.enrichment import short_terms
from driverlab.papers.somatic_svm import paper
from driverlab.papers.somatic_svm.predictions import BySet, genes_with

# The paper does not define its lists. Ours are a set's genes with at least so many predicted SNVs.
LISTS = {
    "A": ("METABRIC", 1),
    "B": ("TCGA-CD", 1),
    "C": ("TCGA-CD", 2),
    "D": ("METABRIC", 4),
    "NC": ("TCGA-NC", 1),
}
CODING_LISTS = ["A", "B", "C", "D"]
KEGG = "KEGG_2019_Human"
CANCER_PATHWAYS = ["Breast cancer", "Pathways in cancer"]  # Table 5 names both for lists A and B
ALL_GENES, NEW_GENES = "all", "without a training positive"


def title(key: str) -> str:
    name, at_least = LISTS[key]
    return f"{key}: {name} genes with {at_least} or more predicted SNVs"


def gene_lists(called: BySet) -> dict[str, list[str]]:
    return {key: genes_with(called[name], at_least) for key, (name, at_least) in LISTS.items()}


def significant(results: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The significant sets of each list, best first, with the list's key in `list`."""
    tables = [table[table.q_value < paper.ALPHA].assign(list=key) for key, table in results.items()]
    columns = ["list", "library", "term", "p_value", "q_value", "overlap", "set_size"]
    return pd.concat(tables, ignore_index=True)[columns]


def table5_summary(results: Mapping[str, pd.DataFrame], libraries: Iterable[str]) -> pd.DataFrame:
    """One row of what the paper reports of its enrichment.

    By library, the share of Table 5's sets that are significant for a coding list; breast_cancer, that set's
    best rank in KEGG; and noncoding, the significant sets of the non-coding list.
    """
    found = significant(results)
    coding = found[found.list.isin(CODING_LISTS)]
    row: dict[str, float] = {}
    for library in libraries:
        terms = short_terms(coding.term[coding.library == library].drop_duplicates().astype(object))
        # A factor and a PubMed id name a ChEA set, and one library's copy has lost its commas.
        ours = set(terms.str.replace(r" ChIP-.*|,", "", regex=True))
        row[library] = float(np.mean([term.replace(",", "") in ours for term in paper.table5(library)]))
    ranks = []
    for key in CODING_LISTS:
        kegg = results[key][results[key].library == KEGG]
        ranks += kegg.p_value.rank(method="min")[kegg.term == "Breast cancer"].tolist()
    row["breast_cancer"] = min(ranks, default=np.nan)
    row["noncoding"] = (found.list == "NC").sum()
    return pd.DataFrame([row])


def cancer_pathway_shares(
    called: BySet, at_random: Sequence[BySet], gene_sets: pd.DataFrame, trained_genes: Iterable[str]
) -> pd.DataFrame:
    """By coding set, the share of its called genes in `CANCER_PATHWAYS`, beside that of as many random SNVs.

    Random SNVs fall in long and in sequenced genes as the calls do. low and high span 95% of their draws.
    The rows `NEW_GENES` leave out the genes that the model was taught to favour.
    """
    in_pathway = set(gene_sets.gene[(gene_sets.library == KEGG) & gene_sets.term.isin(CANCER_PATHWAYS)])

    def share(snvs: pd.DataFrame, left_out: set[str]) -> float:
        genes = set(snvs.gene.dropna()) - left_out
        return len(genes & in_pathway) / len(genes) if genes else np.nan

    rows = {}
    for name in "METABRIC", "TCGA-CD":
        for genes, left_out in (ALL_GENES, set()), (NEW_GENES, set(trained_genes)):
            drawn = pd.Series([share(draw[name], left_out) for draw in at_random])
            reach = t.ppf(0.975, len(drawn) - 1) * drawn.std() * np.sqrt(1 + 1 / len(drawn))
            rows[name, genes] = {
                "share": share(called[name], left_out),
                "at_random": drawn.mean(),
                "low": max(drawn.mean() - reach, 0),
                "high": drawn.mean() + reach,
            }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(["set", "genes"])
