from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import entropy

from driverlab import read_cohort, score_variants
from driverlab.cohort.builtin import msk_cohort, tcga_cohort
from driverlab.datasets import nbdriver, proteins
from driverlab.datasets.cache import stored
from driverlab.datasets.simulated import world
from driverlab.features.amino_acids import amino_acid_features, encode_protein, fold_features
from driverlab.features.conservation import alignment, profile
from driverlab.features.domains import in_domain, isoform_domains
from driverlab.features.isoforms import choose_isoform, encode_variants
from driverlab.features.recurrence import COUNTED_STUDIES, chance_counts, recurrence_q_values
from driverlab.features.variants import domains_as_numbered, variant_features
from driverlab.genetic_code import AMINO_ACIDS
from driverlab.models import combined, scorer
from driverlab.plots.lollipop import lollipops


@pytest.fixture
def cohort():
    return tcga_cohort("ACC").with_genes(["TP53", "KRAS", "PTEN", "TTN"])


def random_protein(length, seed=0):
    return "".join(np.random.default_rng(seed).choice(AMINO_ACIDS, length))


def test_chemistry_matches_the_published_tables():
    table = amino_acid_features(pd.DataFrame({"ref_aa": [*"LCEDR", None], "alt_aa": [*"IWKE*", "A"]}))
    assert table.grantham[:4].tolist() == pytest.approx([5, 215, 56, 45], abs=1)
    assert table.blosum62[:4].tolist() == [2, -2, 1, 2] and table.charge_change[2] == 2
    assert table[4:].isna().all(axis=None)


def test_strain_on_the_fold_has_no_sign():
    table = fold_features(pd.DataFrame({"ref_aa": [*"LDGW"], "alt_aa": [*"DLPG"]}))
    assert table.hydropathy_moved[0] == table.hydropathy_moved[1] == pytest.approx(7.3)
    assert table.core_weakened.tolist() == pytest.approx([3.8 * 7.3, 0, 0, 0])
    assert table.becomes_charged.tolist() == [1, 0, 0, 0] and table.to_proline.tolist() == [0, 0, 1, 0]
    assert table.volume_lost.tolist() == [57, 0, 0, 167]


@given(
    st.lists(st.text("ACD-", min_size=4, max_size=4), max_size=8), st.integers(0, 3), st.sampled_from("DE")
)
def test_conservation_equals_a_plain_count(orthologues, site, alt):
    sequences = ["ACAC", *(sequence for sequence in orthologues if sequence != "----")]
    codes = np.array([encode_protein(sequence) for sequence in sequences])
    ours = profile(codes).features(np.array([site]), encode_protein(alt))
    column = [sequence[site] for sequence in sequences]
    distances = [np.mean([a != b for a, b in zip(s, "ACAC", strict=True) if a != "-"]) for s in sequences]

    def at(letters):
        return [distance for distance, letter in zip(distances, column, strict=True) if letter in letters]

    counts = list(Counter(letter for letter in column if letter != "-").values())
    assert ours["conservation"] == pytest.approx(-entropy(counts) - column.count("-") / len(column))
    assert ours["distance_to_alt"] == pytest.approx(min(at(alt), default=1))
    assert ours["distance_to_change"] == pytest.approx(min(at(set("ACD") - {column[0]}), default=1))
    assert ours["distance_preserved"] == pytest.approx(max(at(column[0])))
    assert 0 < ours["sift_like"] <= 1 and ours["orthologues"] == sum(counts) - 1


def test_a_wrong_exon_is_masked_and_a_lone_substitution_kept():
    human = random_protein(200)
    wrong_exon, substituted = human[:50] + random_protein(40, 1) + human[90:], human[:70] + "W" + human[71:]
    codes = alignment(human, [wrong_exon, substituted, *[human] * 20])
    assert (codes[-1, 55:85] == -1).all() and (codes[-1, 110:] == codes[0, 110:]).all()
    assert (codes[-2] == encode_protein(substituted)).all()


@pytest.mark.parametrize("strand", ["+", "-"])
def test_position_places_variants_across_an_exon_that_the_protein_lacks(strand):
    transcript, codon = random_protein(150), np.arange(150)
    protein = transcript[:50] + transcript[100:]
    along = 3 * codon + 850 * (codon // 50)
    pos = along + 1 if strand == "+" else 2150 - along
    exons = pd.DataFrame({"start": [0, 1000, 2000], "end": [150, 1150, 2150], "strand": strand})
    rows = pd.DataFrame({"pos": pos, "residue": codon + 1, "ref_aa": [*transcript], "alt_aa": "A"})
    variants = encode_variants(rows)
    isoform = choose_isoform([random_protein(300, 1), protein], exons.to_records(), variants[::4])
    assert isoform.protein == protein
    assert isoform.place(variants).tolist() == [*range(50), *[-1] * 50, *range(50, 100)]


def test_a_protein_that_no_known_mutation_fits_places_nothing():
    rows = pd.DataFrame({"pos": 1, "residue": range(1, 301), "ref_aa": [*random_protein(300)], "alt_aa": "A"})
    no_exons, variants = pd.DataFrame(columns=["start", "end", "strand"]).to_records(), encode_variants(rows)
    assert (choose_isoform([random_protein(300, 1)], no_exons, variants).place(variants) == -1).all()


def test_domains_come_from_the_isoform_of_that_length():
    domains = pd.DataFrame({"length": [100, 400], "start": [10, 300], "end": [20, 350]}).to_records()
    residues = np.array([9, 10, 20, 21, 320])
    assert in_domain(isoform_domains(domains, 102), residues).tolist() == [0, 1, 1, 0, 0]
    assert np.isnan(in_domain(isoform_domains(domains, 200), residues)).all()


def test_scores_follow_the_planted_conservation(cohort):
    scored = score_variants(cohort)
    assert len(scored) == (cohort.mutations.consequence == "missense").sum()
    assert scored.driver_score.isna().equals(scored.reason.notna())
    assert set(scored.gene[scored.reason == "no orthologue alignment for this gene"]) == {"TTN"}
    every = world.forward_strand(world.snvs().query("gene == 'NF1' and consequence == 'missense'"))
    assert score_variants(replace(cohort, mutations=every)).driver_score.corr(every.conservation) > 0.6


def test_a_score_ignores_company_numbering_and_build(cohort):
    rows = cohort.mutations[cohort.mutations.consequence == "missense"]
    expected = score_variants(cohort).driver_score.to_numpy()

    def scores(mutations, build="GRCh37"):
        return score_variants(replace(cohort, mutations=mutations, build=build)).driver_score.to_numpy()

    np.testing.assert_array_equal(scores(pd.concat([rows[::-1]] * 3))[: len(rows)], expected[::-1])
    kras = np.flatnonzero(rows.gene == "KRAS")[:1]
    assert scores(rows.iloc[kras]) == expected[kras]
    renumbered = rows.assign(residue=rows.residue + 31)
    np.testing.assert_array_equal(scores(renumbered), expected)
    np.testing.assert_array_equal(
        scores(renumbered.assign(pos=rows.pos + world.GRCH38_SHIFT), "GRCh38"), expected
    )


def test_each_unusable_variant_gets_its_reason(cohort, monkeypatch):
    row = cohort.mutations.query("protein_change == 'R248Q' and gene == 'TP53'").head(1)
    rows = pd.concat([row, row.assign(ref_aa="W"), row.assign(alt_aa=None), row.assign(alt_aa="R")])
    reasons = score_variants(replace(cohort, mutations=rows)).reason
    assert reasons[0] is None and "reference amino acid" in reasons[1]
    assert reasons[2:].str.contains("not a single").all()
    assert score_variants(replace(cohort, mutations=row.head(0), build="GRCh38")).empty
    monkeypatch.setattr("driverlab.features.variants.MIN_ORTHOLOGUES", 1000)
    assert "orthologues cover this residue" in score_variants(replace(cohort, mutations=row)).reason[0]


def test_training_never_sees_brca1(monkeypatch):
    expected, brown = combined.trained_weights(COUNTED_STUDIES), nbdriver.brown()
    flipped = brown.assign(label=brown.label.mask(brown.gene == "BRCA1", 1 - brown.label))
    monkeypatch.setattr(nbdriver, "brown", lambda: flipped)
    pd.testing.assert_frame_equal(scorer.train().weights_, expected)


def test_stored_results_are_kept_apart_by_source_and_code(monkeypatch, tmp_path):
    monkeypatch.setenv("DRIVERLAB_CACHE", str(tmp_path))
    numbers = iter(range(9))

    def count():
        return pd.DataFrame({"number": [next(numbers)]})

    count.__module__ = "driverlab.features"
    counter = stored(count)
    assert [counter().number[0], counter().number[0]] == [0, 0]
    monkeypatch.setenv("DRIVERLAB_DATA", "real")
    assert counter().number[0] == 1
    monkeypatch.setattr("driverlab.datasets.cache.library_digest", lambda _: "changed")
    assert counter().number[0] == 2


def test_the_scorer_is_calibrated_and_gains_nothing_from_a_genes_share_of_drivers():
    rng = np.random.default_rng(0)
    gene, signal = rng.integers(30, size=20_000), rng.normal(size=20_000)
    X = pd.DataFrame({"gene": gene, "signal": signal, "gene_level": rng.normal(size=30)[gene]})
    truth = expit(2 * signal - 1.5)
    calibrated = scorer.VariantScorer(["signal"]).fit(X, rng.binomial(1, truth))
    assert calibrated.predict_proba(X)[:, 1] == pytest.approx(truth, abs=0.03)
    X["beyond_chance"] = np.where(signal > 1, 2.0, 0)
    truth = expit(signal - 1.5 + X.beyond_chance.to_numpy())
    with_offset = scorer.VariantScorer(["signal", "beyond_chance"]).fit(X, rng.binomial(1, truth))
    assert with_offset.predict_proba(X)[:, 1] == pytest.approx(truth, abs=0.03)
    confounded = scorer.VariantScorer(["signal", "gene_level"]).fit(
        X, rng.binomial(1, expit(signal + X.gene_level))
    )
    weights = confounded.weights_.weight  # an unweighted fit would give 1 to both
    assert weights[["signal", "gene_level"]].tolist() == pytest.approx([1, 0], abs=0.15)


def test_recurrence_finds_planted_hot_spots_and_not_fast_sites():
    rng = np.random.default_rng(0)
    human, gene = rng.integers(19, size=60_000), np.repeat(np.arange(30), 2000)
    rate = 0.05 * np.where(human == 0, 10, 1) * rng.uniform(0.5, 2, 30)[gene] * rng.exponential(size=60_000)
    tumours = rng.poisson(rate)
    hot = rng.choice(np.flatnonzero(human > 0), 40, replace=False)
    tumours[hot] += 6
    place = np.flatnonzero(tumours)
    q_values = recurrence_q_values(tumours[place], chance_counts(human, gene, place, np.full(len(place), 19)))
    called = set(place[q_values < 0.05])
    assert (np.delete(tumours, hot) >= 6).sum() > 10  # a count alone would not do
    assert called >= set(hot) and len(called) < 1.25 * len(hot)
    assert (q_values[tumours[place] == 1] == 1).all()


def test_the_scorer_scores_as_the_stored_weights_do():
    table = scorer.with_features(nbdriver.brown())
    by_name = score_variants(table[["gene", "protein_change"]]).dropna(subset="driver_score")
    assert len(by_name) > 0.95 * len(table) and table.beyond_chance.max() > 4
    assert scorer.train().predict_proba(table)[by_name.index, 1] == pytest.approx(by_name.driver_score)


def test_a_study_that_is_left_out_counts_for_nothing():
    rows = msk_cohort().mutations.query("gene == 'KRAS' and consequence == 'missense'")
    both, tcga, msk = (
        combined.evidence(rows, studies=studies) for studies in [COUNTED_STUDIES, ("TCGA",), ("MSK",)]
    )
    assert (both.public_tumours == tcga.public_tumours + msk.public_tumours).all()
    assert (msk.public_tumours > 0).all() and (tcga.public_tumours == 0).any()


def test_lollipop_stems_are_the_counts(cohort):
    genes = ["KRAS", "NOT_MUTATED"]
    domains = domains_as_numbered(cohort.mutations, genes)
    pd.testing.assert_frame_equal(domains, proteins.domains().query("gene == 'KRAS'").reset_index(drop=True))
    heads = lollipops(cohort.mutations, genes, domains).axes[0].collections[1].get_offsets().tolist()
    counts = cohort.mutations.query("gene == 'KRAS' and consequence == 'missense'").residue.value_counts()
    assert all([residue, count] in heads for residue, count in counts.items())


@pytest.mark.real
def test_real_isoform_numberings_meet_at_one_residue():
    rows = [("GNAS", "20", 57484420, "R", number, "C") for number in (201, 844)]
    rows += [("MYD88", "3", 38182641, "L", number, "P") for number in (252, 265, 273)]
    table = pd.DataFrame(rows, columns=["gene", "chrom", "pos", "ref_aa", "residue", "alt_aa"])
    assert variant_features(table).aligned_residue.tolist() == [201, 201, 252, 252, 252]


@pytest.mark.real
def test_a_known_driver_outscores_a_common_polymorphism():
    columns = ["sample", "gene", "chrom", "pos", "ref", "alt", "protein_change"]
    rows = [("A", "TP53", "17", 7577538, "C", "T", "R248Q"), ("A", "TP53", "17", 7579472, "G", "C", "P72R")]
    calls = pd.DataFrame(rows, columns=columns).assign(variant_class="Missense_Mutation")
    score = score_variants(read_cohort(calls, build="GRCh37")).set_index("protein_change").driver_score
    assert score.R248Q > 0.8 and score.P72R < 0.2


@pytest.mark.real
def test_established_drivers_score_high_and_one_offs_of_hypermutated_tumours_low():
    cohort = msk_cohort()
    scored = score_variants(cohort).dropna(subset="driver_score")
    by_change = scored.groupby(["gene", "protein_change"]).driver_score
    assert (by_change.first()[by_change.size() >= 10] > 0.5).mean() >= 0.97
    is_one_off = (by_change.transform("size") == 1) & scored["sample"].map(cohort.sample_table.hypermutated)
    assert scored.driver_score[is_one_off].median() < 0.2


@pytest.mark.real
@pytest.mark.parametrize(
    "names",
    [
        ["GNAS R201C", "GNAS R844C"],
        ["MYD88 L252P", "MYD88 L265P", "MYD88 L273P"],
        ["H3-3A K28M", "H3F3A K27M"],
        ["ERBB2 R678Q", "her2 r678q"],
    ],
)
def test_a_real_change_has_one_score_under_each_of_its_names(names):
    scores = score_variants(names).driver_score
    assert (scores == scores[0]).all() and scores[0] > 0.8
