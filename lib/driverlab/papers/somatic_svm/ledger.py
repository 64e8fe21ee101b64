"""From notebook 03's tables to the paper's claims and conclusions."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from driverlab.claims import Control, Ledger, Measured, NotRun, NotTestable, Result, Tables, printed
from driverlab.claims.verdicts import judge
from driverlab.datasets.annotated import RIVALS
from driverlab.datasets.gene_sets import LIBRARIES
from driverlab.features.gold_standard import REGIONS
from driverlab.models.svm import SENSITIVITY
from driverlab.papers.somatic_svm import conclusions, paper
from driverlab.papers.somatic_svm.classifiers import FOLDS, SPLIT
from driverlab.papers.somatic_svm.fair import PANEL_ONLY
from driverlab.papers.somatic_svm.outcomes import AGE_GROUPS

ledger = Ledger("somatic_svm", paper.SETTING)

REBUILT = "labels rebuilt from TCGA and MSK-IMPACT"
PREDICTED = "predictions of the rebuilt SVM"
# The parameters that each region's labels, and then the young patients' predictions, depend on.
LABELS = {"coding": ["min_patients", "min_cancer_types"], "noncoding": []}
PREDICTIONS = ["age_cutoff", *LABELS["coding"]]
MARKER = ["age_cutoff", "gene", "protein_change"]

SHUFFLED = "the same scoring of shuffled labels"
RANDOM_SNVS = "a pick of as many random SNVs"
RANDOM_PATIENTS = "a pick of as many random patients"
NO_SKILL = "a model with no skill"
OTHER_MODEL = "Our labels and features are not the authors'."
WEAK_MODEL = "Our non-coding labels come from the edges of exons, and the model has no conservation scores."


def _passes(claim: str, value: float | str) -> bool:
    """Whether the value that an experiment gives would meet a claim's rule."""
    return judge(f"{ledger.paper}.{claim}", Measured(claim, value), "", "recomputed")["verdict"] != "differs"


def _with_experiment(
    claim: str, value: float, control: Control, *, cause: str, borne_out: bool, finding: str, guess: str
) -> Measured:
    """A result whose `cause` stands only if an experiment bore it out. Its `finding` is told either way."""
    if borne_out:
        return Measured(claim, value, control=control, cause=f"{cause} {finding}")
    return Measured(claim, value, control=control, guess=f"{guess} {finding}")


@ledger.claims("gold.*", evidence="gold_sizes", data=REBUILT, kind="size")
def gold(tables: Tables) -> Iterator[Result]:
    extracts = "Needs the authors' COSMIC and dbSNP extracts."
    yield NotTestable("gold.coding.recurrent", extracts)
    yield NotTestable("gold.coding.two_types", extracts)
    for region in REGIONS:
        yield NotTestable(f"gold.{region}.positives", extracts)
        yield NotTestable(f"gold.{region}.negatives", extracts)
        yield NotTestable(f"gold.{region}.features", "Needs the authors' CADD and VEP annotation.")


def _register_census(study: str, data: str, guess: str) -> None:
    counts = paper.census().loc[study].dropna().index
    of_young = counts.str.startswith("young")

    def register(names: pd.Index, depends_on: list[str]) -> None:
        claims = {name: f"cohort.{study}.{name}" for name in names}

        @ledger.claims(*claims.values(), evidence="census", data=data, kind="size", depends_on=depends_on)
        def census(tables: Tables) -> Iterator[Result]:
            for name, claim in claims.items():
                yield Measured(claim, tables["census"].at[study, name], guess=guess)

    register(counts[~of_young], [])
    register(counts[of_young], ["age_cutoff"])


_register_census("metabric", "METABRIC", "The paper kept only the SNVs that it could annotate; we keep all.")
_register_census("tcga", "TCGA-BRCA, MC3 calls", "MC3 is another set of calls than the paper's.")


def _if_too_few_rows(
    claim: str, value: float, control: Control, region: str, shrunk: float, quantity: str
) -> Measured:
    """Too few rows explain a non-coding result only if the coding model, cut to that size, fails too."""
    if region == "coding":
        return Measured(claim, value, control=control, guess=OTHER_MODEL)
    return _with_experiment(
        claim,
        value,
        control,
        cause="Our non-coding set is small, which is enough to miss the rule.",
        borne_out=not _passes(claim, shrunk),
        finding=f"Cut to the non-coding set's size, the coding set gives {quantity} of {shrunk:.2f}.",
        guess=WEAK_MODEL,
    )


def _register_classifiers(region: str) -> None:
    labels, guess = LABELS[region], OTHER_MODEL if region == "coding" else WEAK_MODEL

    @ledger.claims(
        f"figure2.{region}.*", f"scaling.{region}.*", evidence="figure2_aucs", data=REBUILT, depends_on=labels
    )
    def aucs(tables: Tables) -> Iterator[Result]:
        ours, shuffled = tables["figure2_aucs"].loc[region, FOLDS], tables["figure2_shuffled"].loc[region]
        panel = tables["fair_aucs"].at[(region, FOLDS), PANEL_ONLY]
        control = Control("knowing only whether the gene is on MSK-IMPACT's panel", panel)
        shrunk = tables["coding_at_noncoding_size"].auc.item()
        yield _if_too_few_rows(f"figure2.{region}.auc", ours.SVM, control, region, shrunk, "an AUC")
        contrasts = {
            f"figure2.{region}.svm_lead": ("SVM", "Lasso"),
            f"scaling.{region}.svm": ("SVM", "SVM, unscaled"),
            f"scaling.{region}.lasso": ("Lasso", "Lasso, unscaled"),
        }
        for claim, (model, other) in contrasts.items():
            control = Control(SHUFFLED, shuffled[model] - shuffled[other])
            yield Measured(claim, ours[model] - ours[other], control=control, guess=guess)

    @ledger.claims(f"lasso.{region}.*", evidence="lasso_coefficients", data=REBUILT, depends_on=labels)
    def lasso(tables: Tables) -> Iterator[Result]:
        weights = tables["lasso_coefficients"].loc[region]
        control = Control("a Lasso on shuffled labels", tables["lasso_shuffled"].kept[region])
        kept, shrunk = weights.coefficient.ne(0).mean(), tables["coding_at_noncoding_size"].kept.item()
        yield _if_too_few_rows(f"lasso.{region}.kept", kept, control, region, shrunk, "a share")
        control = Control("a feature picked at random", weights.group)
        top_group = weights.group.iloc[0] if kept else np.nan
        yield Measured(f"lasso.{region}.top_group", top_group, control=control, guess=guess)

    @ledger.claims(f"threshold.{region}.*", evidence="thresholds", data=REBUILT, depends_on=labels)
    def threshold(tables: Tables) -> Iterator[Result]:
        ours, checks = tables["thresholds"].loc[region], tables["threshold_checks"].loc[region]
        claim = f"threshold.{region}.threshold"
        yield _if_rarer_positives(claim, ours.threshold, checks, guess)
        control = Control(NO_SKILL, SENSITIVITY)  # it passes negatives as often as positives
        claim = f"threshold.{region}.false_positive_rate"
        yield Measured(claim, ours.false_positive_rate, control=control, guess=guess)


def _if_rarer_positives(claim: str, value: float, checks: pd.Series, guess: str) -> Measured:
    return _with_experiment(
        claim,
        value,
        Control(NO_SKILL, checks.no_skill),
        cause="Positives are rarer in our training set, which lowers every probability.",
        borne_out=_passes(claim, checks.rebalanced),
        finding=f"At the paper's share of positives it would be {round(checks.rebalanced, 2):,g}.",
        guess=guess,
    )


for _region in REGIONS:
    _register_classifiers(_region)


@ledger.claims("figure3a.*", "figure3b.*", evidence="figure3_aucs", data="regBase's non-coding tables")
def figure3(tables: Tables) -> Iterator[Result]:
    yield NotTestable("figure3a.order", "Needs CScape and FATHMM-XF scores of labelled coding SNVs.")
    guesses = {
        "noncoding_cancer": "Neither tool was made for labels like these, so their order means little.",
        "noncoding_pathogenic": "FATHMM-XF was trained on inherited disease variants like these.",
    }
    measures = {
        "lead": lambda aucs: aucs.SVM - aucs[RIVALS].max(),
        "order": lambda aucs: " > ".join(aucs[["SVM", *RIVALS]].sort_values(ascending=False).index),
    }
    for name, guess in guesses.items():
        ours, shuffled = tables["figure3_aucs"].loc[name, SPLIT], tables["figure3_shuffled"].loc[name]
        for quantity, measure in measures.items():
            control = Control(SHUFFLED, shuffled.apply(measure, axis=1))
            yield Measured(f"figure3b.{name}.{quantity}", measure(ours), control=control, guess=guess)


def _if_not_in_our_calls(claim: str, value: float, control: Control, ceiling: float, guess: str) -> Measured:
    """Our calls explain a shortfall if even a model that called every SNV would fall short."""
    if ceiling < printed(f"{ledger.paper}.{claim}") and not _passes(claim, ceiling):
        cause = f"Our calls are not the paper's: even with every SNV predicted it would be {ceiling:,.3g}."
        return Measured(claim, value, control=control, cause=cause)
    return Measured(claim, value, control=control, guess=guess)


def _register_predictions(name: str, region: str) -> None:
    key, guess = name.lower(), OTHER_MODEL if region == "coding" else WEAK_MODEL
    depends_on = ["age_cutoff", *LABELS[region]]

    @ledger.claims(f"table2.{key}.*", evidence="table2", data=PREDICTED, depends_on=depends_on)
    def table2(tables: Tables) -> Iterator[Result]:
        every_snv, drawn = tables["table2_every_snv"].loc[name], tables["table2_random"].xs(name, level="set")
        for column, count in tables["table2"].loc[name].items():
            control = Control(RANDOM_SNVS, drawn[column])
            if column == "predicted":  # as many random SNVs would match it by construction
                control = Control(NO_SKILL, every_snv.no_skill)
            yield _if_not_in_our_calls(f"table2.{key}.{column}", count, control, every_snv[column], guess)

    @ledger.claims(f"table3.{key}", evidence="table3", data=PREDICTED, depends_on=depends_on)
    def table3(tables: Tables) -> Iterator[Result]:
        control = Control(RANDOM_SNVS, tables["overlaps_random"][name])
        share, ceiling = tables["overlaps"][name].item(), tables["overlaps_every_snv"][name].item()
        yield _if_not_in_our_calls(f"table3.{key}", share, control, ceiling, guess)

    @ledger.claims(f"table4.{key}.*", evidence="table4", data=PREDICTED, depends_on=depends_on)
    def table4(tables: Tables) -> Iterator[Result]:
        drawn = tables["table4_random"].xs(name, level="set")
        for snvs, genes in tables["table4"].loc[name].items():
            yield Measured(
                f"table4.{key}.{snvs}", genes, control=Control(RANDOM_SNVS, drawn[snvs]), guess=guess
            )


for _name, (_, _region) in paper.SETS.items():
    _register_predictions(_name, _region)


@ledger.claims("table3.genes", "shared", evidence="overlaps", data=PREDICTED, depends_on=PREDICTIONS)
def overlaps(tables: Tables) -> Iterator[Result]:
    for claim, column in {"table3.genes": "genes", "shared": "shared"}.items():
        control = Control(RANDOM_SNVS, tables["overlaps_random"][column])
        yield Measured(claim, tables["overlaps"][column].item(), control=control, guess=OTHER_MODEL)


@ledger.claims("strict.*", evidence="strict_counts", data=PREDICTED, depends_on=PREDICTIONS)
def strict(tables: Tables) -> Iterator[Result]:
    for name, counts in tables["strict_counts"].iterrows():
        yield _if_rarer_positives(f"strict.{name.lower()}", counts.predicted, counts, OTHER_MODEL)


def _why_untested(test: pd.Series) -> str:
    return f"Too few to test: {test.reason}." if test.reason else ""


@ledger.claims(
    "r248q.*.young", "r248q.*.old", evidence="survival_p_values", data="METABRIC", depends_on=MARKER
)
def r248q(tables: Tables) -> Iterator[Result]:
    for endpoint in "disease-specific", "overall":
        for age in AGE_GROUPS:
            test = tables["survival_p_values"].loc[paper.MARKER, endpoint, age]
            note = _why_untested(test) or "Unsequenced patients count as non-carriers."
            guess = "The paper does not say which patients it kept."
            yield Measured(f"r248q.{endpoint}.{age}", test.p_value, note, guess=guess)


@ledger.claims("r248q.tcga", evidence="replication", data="TCGA-BRCA", depends_on=MARKER)
def replication(tables: Tables) -> Iterator[Result]:
    test = tables["replication"].loc[paper.MARKER, "overall", "young"]
    if test.reason:
        yield Measured("r248q.tcga", np.nan, _why_untested(test))
        return
    words = {True: "replicated", False: "not replicated"}
    drawn = tables["replication_random"].p_value < paper.ALPHA
    control = Control(RANDOM_PATIENTS, drawn.map(words))
    guess = "MC3 is another set of calls than the paper's."
    yield Measured("r248q.tcga", words[test.p_value < paper.ALPHA], control=control, guess=guess)


@ledger.claims("muc16.*", evidence="survival_p_values", data=f"METABRIC, {PREDICTED}", depends_on=PREDICTIONS)
def muc16(tables: Tables) -> Iterator[Result]:
    guess = "Who counts as a carrier depends on the SVM, and ours is not the paper's."
    for endpoint in "relapse-free", "overall":
        for age in AGE_GROUPS:
            test = tables["survival_p_values"].loc[paper.PROGNOSTIC_GENE, endpoint, age]
            control = Control(RANDOM_PATIENTS, tables["muc16_random"].p_value[endpoint, age])
            yield Measured(f"muc16.{endpoint}.{age}", test.p_value, _why_untested(test), control, guess=guess)


@ledger.claims("table5.*", evidence="table5", data=PREDICTED, depends_on=PREDICTIONS)
def table5(tables: Tables) -> Iterator[Result]:
    ours, drawn = tables["table5_summary"].iloc[0], tables["table5_random"]
    guesses = dict.fromkeys(LIBRARIES, "The paper does not define its lists, so ours may differ.")
    guesses["breast_cancer"] = "Other cancers' KEGG sets share its genes, and rank above it."
    guesses["noncoding"] = WEAK_MODEL
    for column, guess in guesses.items():
        claim = f"table5.{column.lower()}"
        if column in ours:
            yield Measured(claim, ours[column], control=Control(RANDOM_SNVS, drawn[column]), guess=guess)
        else:
            yield NotRun(claim, "The quick profile leaves out this library; the default profile tests it.")


ledger.conclusion(
    f"An SVM tells harmful coding mutations from harmless ones with an AUC near {paper.aucs()['coding']:g}.",
    rests_on=["figure2.coding.auc"],
    evidence="fair_folds",
    depends_on=LABELS["coding"],
    main=True,
)(conclusions.coding_auc)
ledger.conclusion(
    f"Outside protein-coding DNA, a second SVM reaches an AUC near {paper.aucs()['noncoding']:g}.",
    rests_on=["figure2.noncoding.auc"],
    evidence="fair_aucs",
)(conclusions.noncoding_auc)
ledger.conclusion(
    "Putting the features on one scale improves the SVM, and leaves the Lasso as it was.",
    rests_on=["scaling.*"],
    evidence="fair_scaling",
    depends_on=LABELS["coding"],
)(conclusions.scaling_helps)
ledger.conclusion(
    "The SVM ranks mutations better than the tools CScape and FATHMM-XF.",
    rests_on=["figure3a.*", "figure3b.*"],
    evidence="fair_rivals",
)(conclusions.beats_rivals)
ledger.conclusion(
    "TP53 R248Q predicts survival in breast cancer patients under 45, and not in older ones.",
    rests_on=["r248q.*"],
    evidence="survival_steps",
    depends_on=[*MARKER, *LABELS["coding"]],  # the predictions decide what else is in the screen
    main=True,
)(conclusions.r248q_prognostic)
ledger.conclusion(
    "Harmful mutations of MUC16 predict survival in patients under 45, and not in older ones.",
    rests_on=["muc16.*"],
    evidence="survival_steps",
    depends_on=PREDICTIONS,
)(conclusions.muc16_prognostic)
ledger.conclusion(
    "The genes with predicted harmful mutations gather in cancer pathways, which supports the predictions.",
    rests_on=["table5.*"],
    evidence="fair_pathways",
    depends_on=PREDICTIONS,
)(conclusions.enrichment_supports)
