"""The coding and non-coding SVMs of Feizi et al. (2022), trained on rebuilt labels, for any cohort."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import Pipeline

from driverlab.claims import fair_test_notes, printed
from driverlab.cohort.builtin import msk_cohort, tcga_cohort
from driverlab.cohort.lift import lift_positions
from driverlab.cohort.model import Cohort
from driverlab.datasets.cache import stored
from driverlab.features import gold_standard
from driverlab.features.genomic import gene_features, has_landmarks, snv_features
from driverlab.models.svm import margin_model, margin_probabilities, operating_point, svm_model

FOLDS = 10  # the paper's
UNPLACED = "no position on an annotated chromosome of GRCh37"


@dataclass(frozen=True)
class TrainedSVM:
    """One region's fitted `svm_model`, with the threshold that finds 80% of held-out positives."""

    region: str
    model: Pipeline
    threshold: float
    false_positive_rate: float

    def score(self, snvs: pd.DataFrame) -> np.ndarray:
        """The probability that each SNV of GRCh37 is a positive."""
        if snvs.empty:
            return np.empty(0)
        return self.model.predict_proba(snv_features(snvs, self.region == "coding"))[:, 1]


def train_svm(
    region: str, features: pd.DataFrame, labels: ArrayLike, margins: ArrayLike, random_state: int = 0
) -> TrainedSVM:
    """Fit on all rows. The threshold comes from `margins`, each row's score while it was held out."""
    model = svm_model(random_state).fit(features, labels)
    point = operating_point(labels, margin_probabilities(model, margins))
    return TrainedSVM(region, model, point.threshold, point.false_positive_rate)


@stored
def trained_svms() -> dict[str, TrainedSVM]:
    """By region, the model that notebook 03 trains in its default run."""
    snvs = gold_standard.recurrence([*map(tcga_cohort, gold_standard.LABEL_STUDIES), msk_cohort()])
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=0)
    svms = {}
    for region in gold_standard.REGIONS:
        gold = gold_standard.gold_standard(snvs, region)
        features = snv_features(gold, region == "coding")
        margins = cross_val_predict(
            margin_model(), features, gold.label, cv=folds, method="decision_function"
        )
        svms[region] = train_svm(region, features, gold.label, margins)
    return svms


def score_snvs(snvs: pd.DataFrame, svms: Mapping[str, TrainedSVM], build: str = "GRCh37") -> pd.DataFrame:
    """Adds driver_score, its region's threshold, pathogenic (at or above that) and reason to rows of SNVs."""
    sites = snvs.reset_index(drop=True).dropna(subset=["chrom", "pos"])
    if build != "GRCh37" and len(sites):
        # A change has the same features on either strand, so the alleles stay as they are.
        lifted = lift_positions(sites, build)
        sites = sites.assign(chrom=lifted.chrom, pos=lifted.pos)
    sites = sites[has_landmarks(sites.chrom)]

    score, threshold = np.full((2, len(snvs)), np.nan)
    for region, rows in sites.groupby(gold_standard.region_of(sites)):
        score[rows.index] = svms[region].score(rows)
        threshold[rows.index] = svms[region].threshold
    unscored = np.isnan(score)
    return snvs.assign(
        driver_score=score,
        threshold=threshold,
        pathogenic=pd.arrays.BooleanArray(score >= threshold, mask=unscored),
        reason=pd.Series(UNPLACED, snvs.index).where(unscored),
    )


def somatic_svm_scores(cohort: Cohort) -> pd.DataFrame:
    """The cohort's SNV rows with the columns of `score_snvs`, and what to know of them in `attrs["notes"]`.

    A score does not depend on the rest of the cohort. The first call trains the models.
    """
    svms = trained_svms()
    snvs = cohort.mutations[gold_standard.is_snv(cohort.mutations)]
    scored = score_snvs(snvs, svms, cohort.build)
    scored.attrs["notes"] = _notes(svms, scored)
    return scored


def _notes(svms: Mapping[str, TrainedSVM], scored: pd.DataFrame) -> list[str]:
    published = printed("somatic_svm.figure2.{region}.auc")
    coding, noncoding = svms["coding"], svms["noncoding"]
    of_gene = gene_features(scored.gene[scored.driver_score.notna()])
    notes = [
        f"Feizi et al. (2022) report an AUC of {published['coding']:g} for coding SNVs and "
        f"{published['noncoding']:g} for non-coding ones. These models are reduced versions: their labels "
        "are rebuilt from TCGA and MSK-IMPACT, and they have no conservation scores.",
        *fair_test_notes("somatic_svm.coding_auc", "somatic_svm.noncoding_auc"),
        f"This is largely a score of the gene. Of the coding model's {coding.model.n_features_in_} features "
        f"and the non-coding model's {noncoding.model.n_features_in_}, {of_gene.shape[1]} are the same for "
        "every SNV of a gene, and most coding positives lie in MSK-IMPACT's cancer genes. A high score in "
        "such a gene says little about the mutation itself.",
        f"A coding SNV is called pathogenic from {coding.threshold:.2f}, and a non-coding one from "
        f"{noncoding.threshold:.2f}. These thresholds find 80% of held-out positives, and also pass "
        f"{coding.false_positive_rate:.0%} and {noncoding.false_positive_rate:.0%} of held-out negatives, "
        "which are inherited variants. The share of a tumour's passengers that they pass can be far higher.",
    ]
    if unknown := of_gene.isna().all(axis=1).sum():
        notes.append(f"SNVs in no gene that we have features for, so that those were imputed: {unknown:,}.")
    return notes
