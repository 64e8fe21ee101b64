import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats
from scipy.special import rel_entr
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.metrics import matthews_corrcoef
from sklearn.tree import DecisionTreeClassifier

from driverlab import evaluation as ev
from driverlab.datasets import nbdriver
from driverlab.features.context import Encoding
from driverlab.models.nbdriver.final import NBDriver
from driverlab.models.nbdriver.forests import ForestGrid, TunedForest, pruned_scores
from driverlab.models.nbdriver.neighbourhood import BEST_ENCODING, Effort, neighbourhood_model
from driverlab.papers.nbdriver import densities, votes, windows

SMALL = Effort(5, ForestGrid(trees=(5,), leaf_sizes=(1,), max_features=("sqrt",)))


def noisy_classes(rows, dimensions):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, dimensions)).astype(np.float32)
    return X, (np.sin(3 * X[:, 0]) + rng.normal(0, 0.7, rows) > 0).astype(int)


def test_a_pruned_forest_equals_one_grown_with_those_limits():
    X, y = noisy_classes(600, 1)  # one feature leaves a tree no random choice
    grid = ForestGrid(trees=(1, 3), split_sizes=(2, 10, 60))

    def grow(**limits):
        return [DecisionTreeClassifier(**limits).fit(X[part::3], y[part::3]) for part in range(3)]

    found = pruned_scores([tree.tree_ for tree in grow(max_depth=7)], X, grid)
    for i, j, k in np.ndindex(found.shape[:3]):
        trees = grow(max_depth=grid.depths[i], min_samples_split=grid.split_sizes[j])[: grid.trees[k]]
        assert np.allclose(found[i, j, k], np.mean([tree.predict_proba(X)[:, 1] for tree in trees], axis=0))


@pytest.mark.parametrize(
    ("extra", "reference"), [(False, RandomForestClassifier), (True, ExtraTreesClassifier)]
)
def test_a_tuned_forest_agrees_with_scikit_learns(extra, reference):
    X, y = noisy_classes(400, 4)
    tuned = TunedForest(extra, ForestGrid((200,), (1, 6), (2,), (3,), ("sqrt",))).fit(X, y)
    assert tuned.best_.depths == (6,)  # a stump cannot follow a sine
    expected = reference(200, max_depth=6, min_samples_leaf=3, random_state=0).fit(X, y).predict_proba(X)
    assert np.abs(tuned.predict_proba(X) - expected).mean() < 0.03  # two random forests
    assert 0.6 < ev.auc(y, tuned.held_out_proba_[:, 1]) < ev.auc(y, expected[:, 1])


@pytest.mark.parametrize("shift", [0, 1, 3, 30])
def test_held_out_distance_recovers_that_of_two_gaussians(shift):
    def divergence(x):
        p, q = stats.norm.pdf(x, [0, shift])
        return rel_entr([p, q], (p + q) / 2).sum() / (2 * np.log(2))

    exact = np.sqrt(integrate.quad(divergence, -8, shift + 8, points=[0, shift])[0])
    labels = (np.arange(6000) % 3 == 0).astype(int)  # unequal classes must not matter
    X = np.random.default_rng(0).normal(shift * labels)[:, None]
    assert densities.held_out_js(X, labels) == pytest.approx(exact, abs=0.05)


def test_when_labels_follow_the_gene_only_a_global_shuffle_removes_the_distance():
    brown = nbdriver.brown().assign(label=lambda table: (table.gene == "TP53").astype(int))
    found = densities.held_out_distances(brown, [5], runs=3).groupby("contrast").distance.median()
    assert found["true labels"] == found["shuffled within genes"] > 0.8
    assert found["shuffled globally"] < 0.15


def test_the_published_statistic_finds_a_difference_in_random_labels():
    brown = nbdriver.brown()
    brown["label"] = np.random.default_rng(0).permutation(brown.label)
    table = densities.distance_table(densities.published_distances(brown, [BEST_ENCODING], runs=5))
    assert (
        table.loc[10, "driver against driver"] > table.loc[10, "true labels"] > table.loc[10, "random labels"]
    )


def test_scores_and_thresholds_ignore_the_test_labels():
    brown = nbdriver.brown()
    folds = ev.stratified_folds(brown.label)[:1]
    flipped = brown.assign(label=brown.label.mask(brown.index.isin(folds[0][1]), 1 - brown.label))
    first, second = (windows.context_scores(t, [BEST_ENCODING], folds, SMALL) for t in (brown, flipped))
    assert first.drop(columns="label").equals(second.drop(columns="label"))
    pipeline = ev.held_out_scores(neighbourhood_model(SMALL.ranking_trees), brown, brown.label, folds)
    assert first.score[first.classifier == "KDE"].tolist() == pipeline.score.tolist()


def test_a_planted_motif_is_found_only_by_windows_that_reach_it():
    brown = nbdriver.brown().assign(label=lambda table: table.window.str[13].isin(["A", "C"]).astype(int))
    encodings = [Encoding(window, "one-hot") for window in (1, 3)]
    metrics = windows.fold_metrics(
        windows.context_scores(brown, encodings, ev.stratified_folds(brown.label), SMALL)
    )
    best = windows.best_of_each_window(metrics.mcc)
    assert best[1].median() < 0.35 and best[3].median() > 0.95
    assert windows.window_pairs(best).rises.tolist() == [True]
    assert windows.window_pairs(-best).rises.tolist() == [False]
    interval = stats.ttest_1samp(best[1], 0).confidence_interval()
    assert windows.fold_summary(best).iloc[0][["low", "high"]].tolist() == pytest.approx(list(interval))


def test_nbdriver_ranks_planted_features_first_and_copes_with_a_gap():
    train, test = nbdriver.described("brown_reduced"), nbdriver.described("martelotto")
    for table in (train, test):
        table["planted"] = np.random.default_rng(0).normal(table.label, 0.3)
    model = NBDriver(["AAEx", "planted"], 20, sizes=(2, 20)).fit(train, train.label)
    assert model.ranking_[0] == "planted"
    dropped = train.label.drop(model.kept_rows_)
    assert len(dropped) and not dropped.any()
    test.loc[0, "planted"] = np.nan
    assert ev.auc(test.label, model.predict_proba(test)[:, 1]) > 0.9


def test_all_votes_equal_a_count_by_hand():
    labels, calls = nbdriver.martelotto().label, nbdriver.martelotto_calls().iloc[:, :4]
    table = votes.all_votes(labels, calls)
    assert len(table) == 2**4 - 4 - 1
    for name, mcc in table.mcc.items():
        voters = calls[name.split(" + ")]
        by_hand = [int(row.count(1) > row.count(0)) for row in voters.to_numpy().tolist()]
        assert votes.majority(voters).tolist() == by_hand
        assert mcc == pytest.approx(matthews_corrcoef(labels, by_hand))


def test_only_intervals_that_are_apart_are_a_change():
    index = pd.MultiIndex.from_product([["new", "old"], ["a", "b", "c"]])
    intervals = pd.DataFrame({"low": [3, 1.5, 0, 1, 1, 1], "high": [4, 2.5, 0.5, 2, 2, 2]}, index)
    assert votes.changes(intervals, "new", "old", ["a", "b", "c"]).tolist() == [
        "higher",
        "no change",
        "lower",
    ]


def test_class_differences_follow_ranks_and_not_means():
    features = pd.DataFrame({"outlier": [1, 2, 3, 1000, 4, 5, 6, 7], "apart": [5, 6, 7, 8, 1, 2, 3, 4]})
    found = ev.class_differences(features, [1] * 4 + [0] * 4)
    assert found.direction.tolist() == ["lower", "higher"]
    assert found.p_value["apart"] == pytest.approx(2 / 70)  # 70 ways to choose four of eight


@pytest.mark.real
def test_the_real_sets_are_aligned_and_on_the_forward_strand():
    brown, train, test = (
        nbdriver.brown(),
        nbdriver.described("brown_reduced"),
        nbdriver.described("martelotto"),
    )
    assert (len(brown), brown.label.sum(), len(test), test.label.sum()) == (5265, 1134, 989, 849)
    snv = ["chrom", "pos", "alt"]
    assert train.merge(test, on=snv).empty and len(train) + len(brown.merge(test, on=snv)) == len(brown)
    for table in (brown, train, test, nbdriver.validation_drivers()):
        assert (table.ref == table.window.str[10]).all()
    for table in (train, test):  # the Grantham distance depends on the two amino acids alone
        pair = table.protein_change.str[0] + table.protein_change.str[-1]
        assert (table.AAGrantham == table.AAGrantham.groupby(pair).transform("median")).mean() > 0.95
