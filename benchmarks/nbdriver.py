"""The KDE and the bootstrap of notebook 01, beside their scikit-learn equivalents."""

import numpy as np
import pandas as pd
from sklearn import metrics
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KernelDensity
from timing import Timing, timed

from driverlab import KDEClassifier, best_bandwidth
from driverlab.datasets import nbdriver
from driverlab.evaluation import bootstrap_weights, call_intervals, stratified_folds
from driverlab.features.context import ContextEncoder, Encoding
from driverlab.models.kde import BANDWIDTHS
from driverlab.models.nbdriver.neighbourhood import inner_folds, selected_context


def bench_bandwidth_search() -> Timing:
    """1,100 draws of drivers as TF-IDF 4-mers, as in the density experiment; 30 bandwidths, 5 folds."""
    brown = nbdriver.brown()
    X = np.random.default_rng(0).choice(ContextEncoder().fit_transform(brown)[brown.label == 1], 1100)
    ours, ours_s = timed(lambda: best_bandwidth(X, BANDWIDTHS), repeats=5)
    search, baseline_s = timed(lambda: GridSearchCV(KernelDensity(), {"bandwidth": BANDWIDTHS}).fit(X))
    assert ours == search.best_params_["bandwidth"]
    return Timing("Bandwidth search, 1,100 x 258, 30 bandwidths", ours_s, baseline_s)


def _calls_from_kernel_density(
    X: np.ndarray, y: np.ndarray, queries: np.ndarray, bandwidth: float
) -> np.ndarray:
    classes = [X[y == label] for label in (0, 1)]
    joint = [
        KernelDensity(bandwidth=bandwidth).fit(c).score_samples(queries) + np.log(len(c)) for c in classes
    ]
    return np.argmax(joint, axis=0)


def bench_kde_classifier() -> Timing:
    """One fold of Brown's set after feature selection: 30 bandwidths in 3 inner folds, then the test rows."""
    brown, cv = nbdriver.brown(), inner_folds(0)
    train, test = stratified_folds(brown.label)[0]
    y, features = brown.label.to_numpy()[train], selected_context(Encoding(10, "TF-IDF 4"), 50, 0)
    X, unseen = features.fit_transform(brown.iloc[train], y), features.transform(brown.iloc[test])

    def accuracy(bandwidth: float) -> float:
        return sum(
            (_calls_from_kernel_density(X[a], y[a], X[b], bandwidth) == y[b]).mean()
            for a, b in cv.split(X, y)
        )

    ours, ours_s = timed(lambda: KDEClassifier(BANDWIDTHS, cv).fit(X, y).predict(unseen), repeats=5)
    theirs, baseline_s = timed(
        lambda: _calls_from_kernel_density(X, y, unseen, max(BANDWIDTHS, key=accuracy))
    )
    assert (ours == theirs).all()
    return Timing("Tuning and predicting with the KDE classifier, one Brown fold", ours_s, baseline_s)


def _metrics_in_a_loop(labels: np.ndarray, calls: np.ndarray, weights: np.ndarray) -> np.ndarray:
    found = []
    for counts in weights.astype(int):
        y, called = labels.repeat(counts), calls.repeat(counts)
        (npv, ppv), (specificity, sensitivity), _, _ = metrics.precision_recall_fscore_support(y, called)
        rates = [sensitivity, specificity, ppv, npv]
        found.append(
            [metrics.accuracy_score(y, called), *rates, sum(rates), metrics.matthews_corrcoef(y, called)]
        )
    return np.quantile(found, [0.025, 0.975], axis=0).T


def bench_bootstrap_intervals() -> Timing:
    """1,000 draws for all 13 tools. The loop is timed on two tools and scaled, as each costs the same."""
    labels, calls = nbdriver.martelotto().label.to_numpy(), nbdriver.martelotto_calls()
    ours, ours_s = timed(lambda: call_intervals(labels, calls), repeats=5)
    weights, tools = bootstrap_weights(len(labels)), calls.columns[:2]
    theirs, baseline_s = timed(
        lambda: [_metrics_in_a_loop(labels, calls[t].to_numpy(), weights) for t in tools]
    )
    assert np.allclose(pd.concat([ours.loc[tool][:7] for tool in tools])[["low", "high"]], np.vstack(theirs))
    return Timing(
        "Martelotto bootstrap intervals, all tools", ours_s, baseline_s * calls.shape[1] / len(tools)
    )
