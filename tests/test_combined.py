from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from Bio.Seq import reverse_complement
from statsmodels.stats.multitest import multipletests

from driverlab import InputError, find_driver_genes, read_cohort
from driverlab.cohort.builtin import msk_cohort, tcga_cohort
from driverlab.datasets.gene_benchmark import consensus_drivers, peer_scores
from driverlab.datasets.reference import coding_exons
from driverlab.datasets.simulated import world
from driverlab.genes.catalogue import FRAMESHIFT, MISSENSE, SILENT, SPLICE, make_catalogue
from driverlab.genes.combined.gene_rates import gene_covariates
from driverlab.genes.combined.signals import combined_test
from driverlab.genes.simulation import null_cohort, uneven_gene_rates
from driverlab.papers.head_to_head import comparison

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
DRIVERS = {*world.ONCOGENES, *world.SUPPRESSORS}


@pytest.fixture
def cohort():
    return tcga_cohort("BRCA")


def called(result):
    return set(result.gene[result.q_value < 0.05])


def only(cohort, query):
    return replace(cohort, mutations=cohort.mutations.query(query))


def test_planted_drivers_and_their_roles_are_found(cohort):
    result = find_driver_genes(cohort)
    assert len(called(result) & DRIVERS) >= 17 and len(called(result) - DRIVERS) <= 1
    assert list(result)[:3] == ["gene", "p_value", "q_value"] and result.p_value.is_monotonic_increasing
    np.testing.assert_allclose(result.q_value, multipletests(result.p_value, method="fdr_bh")[1])
    assert set(result.role[result.q_value >= 0.1]) == {""}
    role = result.set_index("gene").role
    assert (role[world.ONCOGENES] == "oncogene").sum() >= 7
    assert (role[world.SUPPRESSORS] == "tumour suppressor").sum() >= 8


@pytest.mark.parametrize("silent", [True, False])
def test_uneven_genes_without_drivers_are_seldom_called(cohort, silent):
    catalogue = make_catalogue(cohort)
    features, runs = gene_covariates(catalogue), []
    for seed in range(20):
        null = null_cohort(catalogue, uneven_gene_rates(features, 0.2 + seed / 40, seed), seed)
        calls = null.calls if silent else null.calls[null.calls.effect != SILENT]
        runs.append(combined_test(replace(null, calls=calls), features))
    assert sum(bool(called(run)) for run in runs) <= 2
    assert (pd.concat(runs).filter(like="p_") < 0.01).mean().max() < 0.0125


@pytest.mark.parametrize("artefact", ["one splice site", "indels of a hypermutated tumour"])
def test_artefacts_do_not_make_a_driver(cohort, artefact):
    null = null_cohort(make_catalogue(cohort))
    extra = null.calls.sample(3000, random_state=0).assign(kind=10, cpg=0.0, effect=FRAMESHIFT, tumour=0)
    if artefact == "one splice site":
        extra = extra[:12].assign(gene=50, kind=0, effect=SPLICE, pos=7, tumour=range(12))
    spoilt = replace(null, calls=pd.concat([null.calls, extra], ignore_index=True))
    result = combined_test(spoilt, gene_covariates(null))
    assert not called(result)
    if artefact == "one splice site":
        assert called(combined_test(spoilt, gene_covariates(null), ["artefact guards"])) == {
            null.genes.index[50]
        }
    else:
        assert "hypermutated" in result.attrs["notes"][0]


def test_a_hot_spot_is_doubted_when_silent_sites_recur_too(cohort):
    null = null_cohort(make_catalogue(cohort))
    one_site = null.calls[:5].assign(
        gene=50, kind=0, cpg=0.0, effect=MISSENSE, pos=7, residue=3, tumour=range(5)
    )
    errors = [one_site.assign(gene=gene, effect=SILENT) for gene in range(100, 130)]
    p = []
    for extra in ([one_site], [one_site, *errors]):
        spoilt = replace(null, calls=pd.concat([null.calls, *extra], ignore_index=True))
        p.append(
            combined_test(spoilt, gene_covariates(null)).set_index("gene").p_clustering[null.genes.index[50]]
        )
    assert p[0] < 1e-4 and p[1] > 0.005


def test_a_panel_without_silent_calls_uses_what_stays_valid():
    panel = msk_cohort()
    result = find_driver_genes(panel)
    assert set(result.gene) == set(panel.genes)
    assert any("too few silent calls" in note for note in result.attrs["notes"])
    assert set(world.ONCOGENES) <= called(result) and len(called(result) - DRIVERS) <= 1


@pytest.mark.parametrize(("fold", "is_called"), [(8, False), (100, True)])
def test_without_silent_calls_only_an_extreme_burden_counts(cohort, fold, is_called):
    catalogue = make_catalogue(cohort)
    null = null_cohort(catalogue, np.where(np.arange(len(catalogue.genes)) == 50, fold, 1))
    result = combined_test(
        replace(null, calls=null.calls[null.calls.effect != SILENT]), gene_covariates(null)
    )
    assert called(result) == ({null.genes.index[50]} if is_called else set())
    assert not called(combined_test(null, gene_covariates(null)))  # silent calls show it to be a passenger


def test_a_small_panel_that_is_mostly_drivers(cohort):
    result = find_driver_genes(cohort.with_genes([*DRIVERS, "TTN", "MUC16", "POLE"]))
    assert len(called(result)) >= 15 and called(result) <= DRIVERS


@pytest.mark.parametrize("method", ["combined", "youn_simon"])
def test_a_gene_is_judged_only_by_the_tumours_that_sequenced_it(cohort, method):
    genes = list(world.genes().index)
    table = cohort.sample_table.assign(panel=np.where(np.arange(len(cohort.samples)) % 4, "small", "large"))
    mixed = replace(cohort, sample_table=table, panels={"small": genes[:200], "large": genes})
    result = find_driver_genes(mixed, method).set_index("gene")
    for part in (result.loc[genes[30:200]], result.loc[genes[200:]]):
        assert part.tumours.sum() / part.expected.sum() == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize("method", ["combined", "youn_simon"])
def test_positions_stand_in_for_protein_changes(cohort, method):
    bare = cohort.mutations.assign(
        ref_aa=None, alt_aa=None, residue=pd.array([None] * len(cohort.mutations), "Int64")
    )
    assert len(called(find_driver_genes(replace(cohort, mutations=bare), method)) & DRIVERS) >= 16


def test_the_order_of_rows_does_not_matter(cohort):
    shuffled = replace(cohort, mutations=cohort.mutations.sample(frac=1, random_state=0))
    pd.testing.assert_frame_equal(find_driver_genes(shuffled), find_driver_genes(cohort))


def test_one_tumour_gives_no_driver():
    result = find_driver_genes(read_cohort(world.calls("one", ["only"], 150), build="GRCh37", exome=True))
    assert result.p_value.between(0, 1).all() and not called(result)


def test_a_genome_gives_the_same_answer_as_the_table(cohort, tmp_path):
    rows, gap = [], "GT" + "A" * (world.INTRON - 4) + "AG"
    for chrom, genes in world.genes().head(66).groupby("chrom"):
        sequence = ""
        for gene in genes.itertuples():
            spliced = gap.join(map("".join, np.split(np.array(list(gene.cds)), world.EXONS)))
            sequence = sequence.ljust(gene.start, "A") + (
                spliced if gene.strand == "+" else reverse_complement(spliced)
            )
        rows.append(f">{chrom}\n{sequence}AAA\n")
    (tmp_path / "genome.fa").write_text("".join(rows))
    table, counted = (
        find_driver_genes(cohort, genome=g).set_index("gene") for g in (None, tmp_path / "genome.fa")
    )
    np.testing.assert_allclose(counted.expected[table.index], table.expected, rtol=0.05)
    assert not counted.expected[table.index].equals(table.expected)
    exons = coding_exons().query("gene in ['TP53', 'KRAS', 'TTN', 'MUC16']")
    assert len(find_driver_genes(cohort, genome=tmp_path / "genome.fa", exons=exons)) == 4


@pytest.mark.parametrize(
    ("query", "options", "message"),
    [
        ("alt == '-'", {}, "needs substitutions"),
        ("consequence == 'silent'", {}, "no non-silent mutation"),
        ("consequence == 'noncoding'", {}, "no non-silent mutation"),
        ("pos > 0", {"method": "mutsig"}, "method must be one of"),
        ("pos > 0", {"scores": "none"}, "combined has no option 'scores'"),
        ("pos > 0", {"without": ["luck"]}, "no part 'luck'"),
        ("pos > 0", {"method": "youn_simon", "scores": "best"}, "scores must be one of"),
        ("pos > 0", {"exons": pd.DataFrame()}, "need a genome"),
    ],
)
def test_what_cannot_be_tested_names_its_cause(cohort, query, options, message):
    with pytest.raises(InputError, match=message):
        find_driver_genes(only(cohort, query), **options)


def test_a_design_is_chosen_without_the_cohort_that_scores_it():
    f1 = pd.DataFrame({"steady": [0.6, 0.6, 0.6], "lucky": [1.0, 0.5, 0.5]})
    assert comparison.leave_cohorts_out(f1).f1.tolist() == [0.6, 0.5, 0.5]


def test_precision_and_recall_by_hand():
    p = pd.DataFrame({"some": [1e-9, 1e-9, 0.5, 0.5], "none": 1.0}, list("ABCD"))
    scores = comparison.precision_and_recall(p, {"A", "C", "D", "E"})
    assert scores[["recall", "precision"]].to_numpy().tolist() == [[0.25, 0.5], [0, 0]]


@pytest.mark.real
def test_real_mesothelioma_on_both_builds():
    cohort, truth = tcga_cohort("MESO"), set(consensus_drivers("MESO").gene)
    for build in ("GRCh37", "GRCh38"):
        assert len(called(find_driver_genes(replace(cohort, build=build))) ^ truth) <= 1
    assert len(peer_scores("MESO")) == 8
