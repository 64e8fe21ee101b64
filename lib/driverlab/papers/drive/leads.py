"""How far one model leads another, with an interval or a control for that lead."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from driverlab.evaluation import auc_draws, within_gene_auc

TREES = ["Random Forest", "Gradient Boosting"]
# From a table with a column for each model to the two columns that are compared.
Contrast = Callable[[pd.DataFrame], tuple[pd.Series, pd.Series]]


def by_row(held_out: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Tables of `held_out_scores` as one column each, in the order of the rows that they scored."""
    return pd.DataFrame({name: table.set_index("row").score for name, table in held_out.items()}).sort_index()


def trees_and_others(aucs: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    return aucs[TREES].mean(axis=1), aucs.drop(columns=TREES).mean(axis=1)


def both_and_better_one(aucs: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    return aucs["both"], aucs[["frequency", "impact"]].max(axis=1)


def first_and_second(values: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    return values.iloc[:, 0], values.iloc[:, 1]


def lead(values: pd.Series, drawn: pd.DataFrame, contrast: Contrast = first_and_second) -> pd.Series:
    """The two sides of a contrast (value and control), the lead, and its 95% interval over paired draws."""
    value, control = (side.item() for side in contrast(values.to_frame().T))
    drawn_value, drawn_control = contrast(drawn)
    low, high = (drawn_value - drawn_control).quantile([0.025, 0.975])
    return pd.Series({"value": value, "control": control, "lead": value - control, "low": low, "high": high})


def within_gene_lead(
    rows: pd.DataFrame,
    scores: pd.DataFrame,
    contrast: Contrast = first_and_second,
    draws: int = 1000,
    random_state: int = 0,
) -> pd.Series:
    """The `lead` in AUC within genes, for `rows` (gene and label) and the same rows of `scores`."""
    scores = scores.loc[rows.index]
    aucs = scores.apply(lambda score: within_gene_auc(rows.label, score, rows.gene))
    return lead(aucs, auc_draws(rows.label, scores, rows.gene, draws, random_state), contrast)


def gains_by_chance(labels: pd.Series, scores: pd.DataFrame, draws: int, random_state: int = 0) -> pd.Series:
    """The AUC of both kinds of evidence less that of the better one, when the labels are shuffled."""
    rng, ranks = np.random.default_rng(random_state), scores.rank().to_numpy()
    drivers, passengers = labels.sum(), (1 - labels).sum()
    if not drivers or not passengers:
        return pd.Series(np.nan, range(draws))
    mean_ranks = [ranks[rng.choice(len(ranks), drivers, replace=False)].mean(axis=0) for _ in range(draws)]
    aucs = (pd.DataFrame(mean_ranks, columns=scores.columns) - (drivers + 1) / 2) / passengers
    both, better_one = both_and_better_one(aucs)
    return both - better_one
