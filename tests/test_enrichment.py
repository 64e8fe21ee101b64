from itertools import combinations

import matplotlib.pyplot as plt
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import false_discovery_control

from driverlab.datasets.gene_sets import gene_sets
from driverlab.datasets.simulated import world
from driverlab.enrichment import enrich
from driverlab.errors import InputError
from driverlab.papers.somatic_svm.enrichr import GENOME, enrichr
from driverlab.plots.enrichment import dot_plot

GENES = list("ABCDEFGHIJ")


def library(**sets):
    rows = [("library", term, gene) for term, genes in sets.items() for gene in genes]
    return pd.DataFrame(rows, columns=["library", "term", "gene"], dtype="category")


@given(st.sets(st.sampled_from(GENES)), st.sets(st.sampled_from(GENES), min_size=1))
def test_p_value_equals_enumeration(listed, members):
    (row,) = enrich(listed, GENES, library(term=[*members, "UNSEQUENCED"], unseen="XYZ")).itertuples()
    overlaps = pd.Series([len(members & set(draw)) for draw in combinations(GENES, len(listed))])
    assert row.p_value == pytest.approx((overlaps >= len(listed & members)).mean())
    assert row.expected == pytest.approx(overlaps.mean())
    assert (row.set_size, row.genes) == (len(members), " ".join(sorted(listed & members)))


def test_sets_without_overlap_count_in_the_correction():
    table = enrich("ABC", GENES, library(other="DE", hit="ABC", another="FG")).set_index("term")
    assert table.q_value["hit"] == pytest.approx(3 / 120)
    assert table.genes.to_dict() == {"hit": "A B C", "other": "", "another": ""}


def test_a_listed_gene_must_have_been_sequenced():
    with pytest.raises(InputError, match="such as Z"):
        enrich("AZ", GENES, library(term="AB"))


def test_gseapy_agrees_on_the_same_background_but_corrects_for_less():
    genes, sets = world.ONCOGENES, gene_sets()
    genome = [*world.genes().index, *map(str, range(GENOME - world.N_GENES))]
    theirs = enrichr({"drivers": genes, "none": []}, sets)
    both = theirs["drivers"].merge(
        enrich(genes, genome, sets), on=["library", "term"], suffixes=("", "_ours")
    )
    assert both.term[0] == "Planted drivers" and theirs["none"].empty
    assert both.p_value.tolist() == pytest.approx(both.p_value_ours.tolist())
    within_library = both.groupby("library").p_value.transform(false_discovery_control)
    assert both.q_value.tolist() == pytest.approx(within_library.tolist())


def test_dot_plot_shows_only_overlapping_sets():
    sets = library(hit="ABC", other="DE")
    figure = dot_plot({"some": enrich("AB", GENES, sets), "none": enrich("", GENES, sets)})
    assert [[label.get_text() for label in ax.get_yticklabels()] for ax in figure.axes] == [["hit (2/3)"], []]
    plt.close(figure)


@pytest.mark.real
def test_real_libraries_keep_commas_in_terms_and_out_of_genes():
    sets = gene_sets()
    assert (
        "ATP-dependent microtubule motor activity, minus-end-directed (GO:0008569)"
        in sets.term.cat.categories
    )
    assert not sets.gene.cat.categories.str.contains('[,"]').any()
    assert "KMT2D" in set(sets.gene[sets.term == "Lysine degradation"])
