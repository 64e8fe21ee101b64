"""Applying our scorer, alone or with AlphaMissense. Once it is trained, this needs no scikit-learn."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from driverlab.datasets.cache import remembered, stored
from driverlab.features.atlas import protein_atlas
from driverlab.features.recurrence import COUNTED_STUDIES
from driverlab.features.variants import NO_ALIGNMENT, variant_features

UNFITTED = "beyond_chance"
# AlphaMissense is the stronger of the two, by far in genes that hardly vary between species. With an equal
# share, our score would drag it down there.
ALPHAMISSENSE_SHARE = 0.75
ALPHAMISSENSE_STEP = 1e-4  # its scores have four decimals, and a 0 or a 1 would have infinite log odds
OURS, BOTH, THEIRS = "driverlab", "driverlab and AlphaMissense", "AlphaMissense"


@remembered
@stored
def trained_weights(studies: tuple[str, ...]) -> pd.DataFrame:
    """`VariantScorer.weights_` of the scorer that counts recurrence in `studies`."""
    from driverlab.models.scorer import train

    return train(studies).weights_


def prepare_scorer() -> None:
    """Measure the proteins and train the scorer, unless they are stored already."""
    trained_weights(COUNTED_STUDIES)


def log_odds(weights: pd.DataFrame, features: pd.DataFrame) -> np.ndarray:
    """The linear score. A missing feature takes its mean, and so adds nothing."""
    total = np.full(len(features), weights.weight["intercept"])
    # Column by column, since a matrix product's last digit can depend on the number of rows.
    for name, mean, weight in weights.drop("intercept").itertuples():
        total += weight * np.nan_to_num(features[name].to_numpy(float) - mean)
    return total


def evidence(
    variants: pd.DataFrame, build: str = "GRCh37", studies: tuple[str, ...] = COUNTED_STUDIES
) -> pd.DataFrame:
    """For rows as `variant_features` takes them, with a unique index, all that `combined_scores` needs.

    Columns: aligned_residue, public_tumours, beyond_chance, fitted (the other features' log odds), reason.
    """
    # Most rows of an exome are in other genes, and empty features for them would take gigabytes.
    features = variant_features(variants[variants.gene.isin(protein_atlas().genes)], build, studies)
    fitted = log_odds(trained_weights(studies).drop(UNFITTED), features)
    table = features[["aligned_residue", "public_tumours", UNFITTED]].astype({"public_tumours": "Int64"})
    table = table.assign(fitted=np.where(features.reason.isna(), fitted, np.nan)).reindex(variants.index)
    return table.assign(reason=features.reason.reindex(variants.index, fill_value=NO_ALIGNMENT))


def combined_scores(found: pd.DataFrame, alphamissense: pd.Series | None = None) -> pd.DataFrame:
    """From `evidence`, and any AlphaMissense scores: public_tumours, driver_score, rests_on and reason.

    Both models judge the protein, so their log odds are averaged. The tumours' evidence is added after.
    """
    ours = found.fitted.to_numpy()
    theirs = np.full(len(found), np.nan) if alphamissense is None else alphamissense.to_numpy(float)
    has_ours, has_theirs = ~np.isnan(ours), ~np.isnan(theirs)
    their_log_odds = logit(theirs.clip(ALPHAMISSENSE_STEP, 1 - ALPHAMISSENSE_STEP))
    blend = (1 - ALPHAMISSENSE_SHARE) * ours + ALPHAMISSENSE_SHARE * their_log_odds
    score = expit(np.where(has_theirs, blend, ours) + found[UNFITTED].to_numpy())
    return found[["public_tumours"]].assign(
        driver_score=np.where(has_ours, score, theirs),
        rests_on=np.array([None, OURS, THEIRS, BOTH])[has_ours + 2 * has_theirs],
        reason=np.where(has_theirs, None, found.reason),  # type: ignore[call-overload]
    )
