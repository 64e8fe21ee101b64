"""The gene lists of Table 5, what is read off their enrichment, and its fair test."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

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
PATHWAY_DRAWS = 2000  # a conclusion hangs on their 97.5th percentile, so it must hardly move with the seed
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
    candidates: BySet, gene_sets: pd.DataFrame, trained_genes: Iterable[str], random_state: int = 0
) -> pd.DataFrame:
    """By coding set, the share of its called genes in `CANCER_PATHWAYS`, beside that of as many random SNVs.

    Random SNVs fall in long and in sequenced genes as the calls do. low and high span 95% of their draws.
    The rows `NEW_GENES` leave out the genes that the model was taught to favour.
    """
    in_pathway = gene_sets.gene[(gene_sets.library == KEGG) & gene_sets.term.isin(CANCER_PATHWAYS)]
    rng, rows = np.random.default_rng(random_state), {}
    for name in "METABRIC", "TCGA-CD":
        gene_of_snv, genes = pd.factorize(candidates[name].gene, use_na_sentinel=False)
        is_called = candidates[name].pathogenic.to_numpy(bool)
        listed = np.zeros((1 + PATHWAY_DRAWS, len(genes)), bool)  # the SVM's list, then the random ones
        listed[0, gene_of_snv[is_called]] = True
        for draw in listed[1:]:
            draw[rng.choice(gene_of_snv, is_called.sum(), replace=False)] = True
        choices = {ALL_GENES: genes.notna(), NEW_GENES: genes.notna() & ~genes.isin(trained_genes)}
        for choice, counted in choices.items():
            hits = pd.Series(listed[:, counted & genes.isin(in_pathway)].sum(axis=1))
            shares = hits / listed[:, counted].sum(axis=1)
            low, high = shares[1:].quantile([0.025, 0.975])
            rows[name, choice] = {
                "share": shares[0],
                "at_random": shares[1:].mean(),
                "low": low,
                "high": high,
            }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(["set", "genes"])
