"""DRIVE's claims and conclusions, from the tables of notebook 02."""

from collections.abc import Iterator
from itertools import combinations

import pandas as pd

from driverlab.claims import (
    Control,
    FairTest,
    Ledger,
    Measured,
    NotTestable,
    Result,
    Tables,
    outcome_of,
    printed,
)
from driverlab.features.drive import B_SCORE
from driverlab.papers.drive import paper
from driverlab.papers.drive.leads import TREES

ledger = Ledger("drive", paper.SETTING)

MSK, FOLLOW_UP = "MSK-IMPACT", "follow-up table"
MSK_DATA, FOLLOW_UP_DATA = "MSK-IMPACT, rule-labelled", "The DRIVE group's follow-up table"
LABELS = ["cancer_type", "max_burden"]  # the parameters that change MSK-IMPACT's rows or their labels
GENE_ALONE = "the gene's name alone"
NEGLIGIBLE = 0.01  # a lead in AUC or precision that no user would notice
EXPLAINED = 0.5  # an experiment bears out a cause if it removes this share of the gap to the paper


@ledger.claims("section2.1.*", evidence="labels", data="none", kind="size")
def genie(tables: Tables) -> Iterator[Result]:
    for count in paper.genie().index:
        yield NotTestable(f"section2.1.{count}", "AACR GENIE may not be redistributed.")


@ledger.claims("table1.msk.*", "figure3a.msk.*", evidence="table1", data=MSK_DATA, depends_on=LABELS)
def table1_on_msk(tables: Tables) -> Iterator[Result]:
    table, gene_alone = tables["table1"].loc[MSK], tables["gene_only"].loc[MSK]
    guess = (
        f"The gene all but decides our labels: its name alone gives an AUC of {gene_alone.auc:.2f}. The "
        "paper's tumours, gene lists or folds may have made it less of a shortcut."
    )
    for key, model in paper.MODELS.items():
        for metric in paper.METRICS:
            control = Control(GENE_ALONE, gene_alone[metric])
            yield Measured(f"table1.msk.{key}.{metric}", table[metric][model], control=control, guess=guess)
    yield _trees_lead("figure3a.msk.trees_lead", table.auc)


@ledger.claims("table1.follow_up.*", "figure3a.follow_up.*", evidence="table1", data=FOLLOW_UP_DATA)
def table1_on_follow_up(tables: Tables) -> Iterator[Result]:
    table, gene_alone = tables["table1"].loc[FOLLOW_UP], tables["gene_only"].loc[FOLLOW_UP]
    for key, model in paper.MODELS.items():
        for metric in paper.METRICS:
            values = table[metric][model], tables["without_pold1"][metric][model], gene_alone[metric]
            yield _on_follow_up(f"table1.follow_up.{key}.{metric}", *values)
    yield _trees_lead("figure3a.follow_up.trees_lead", table.auc)


@ledger.claims(
    "table2.drive.*", "table2.*_gap", evidence="table2", data=FOLLOW_UP_DATA, depends_on=["classifier"]
)
def table2_for_drive(tables: Tables) -> Iterator[Result]:
    table, without = tables["table2"], tables["without_pold1"]
    rows = [table.loc["DRIVE"], without.loc["Random Forest"], tables["gene_only"].loc[FOLLOW_UP]]
    rivals = [table.loc["CHASMplus"], without.loc["CHASMplus"], table.loc["CHASMplus"]]
    for metric in paper.METRICS:
        yield _on_follow_up(f"table2.drive.{metric}", *(row[metric] for row in rows))
    for metric in "auc", "precision":
        gaps = [row[metric] - rival[metric] for row, rival in zip(rows, rivals, strict=True)]
        yield _on_follow_up(f"table2.{metric}_gap", *gaps)


@ledger.claims("table2.chasmplus.*", evidence="table2", data=FOLLOW_UP_DATA, kind="authors' output")
def table2_for_chasmplus(tables: Tables) -> Iterator[Result]:
    rows = [tables[name].loc["CHASMplus"] for name in ("table2", "without_pold1")]
    rows.append(tables["gene_only"].loc[FOLLOW_UP])
    for metric in paper.METRICS:
        yield _on_follow_up(f"table2.chasmplus.{metric}", *(row[metric] for row in rows))


def _on_follow_up(claim: str, value: float, without_pold1: float, gene_alone: float) -> Measured:
    """POLD1 is a tested cause where leaving it out moves the value most of the way to the paper's."""
    control = Control(GENE_ALONE, gene_alone)
    gap = value - printed(f"drive.{claim}")
    experiment = f"Without POLD1, which supplies most of the passengers, the value is {without_pold1:.2f}."
    if gap and (value - without_pold1) / gap >= EXPLAINED:
        return Measured(claim, value, control=control, cause=experiment)
    guess = "These labels come from assays, and the paper's from a rule, so scores fall elsewhere on them."
    return Measured(claim, value, control=control, guess=f"{guess} {experiment}")


def _trees_lead(claim: str, aucs: pd.Series) -> Measured:
    def lead_of(pair: list[str]) -> float:
        return aucs[pair].mean() - aucs.drop(pair).mean()

    any_pair = [lead_of(list(pair)) for pair in combinations(aucs.index, 2)]
    control = Control("any two of the five models", any_pair)
    return Measured(claim, lead_of(TREES), control=control, guess="The paper gives no model's settings.")


@ledger.claims("figure3b.*", evidence="figure3b", data=MSK_DATA, depends_on=LABELS)
def figure3b(tables: Tables) -> Iterator[Result]:
    rank = tables["importances"].rank(ascending=False, method="min").loc[B_SCORE]
    yield Measured(
        "figure3b.b_score_rank",
        rank.as_published,
        note=f"Repeats are kept, as published. With each once per cancer type, it is number {rank.gini:.0f}.",
        control=Control("a B-score swapped at random between codons", rank.control),
        guess="Our other features stand in for the paper's.",
    )


@ledger.claims("section4.*", evidence="ablation", data=MSK_DATA, depends_on=list(paper.SETTING))
def section4(tables: Tables) -> Iterator[Result]:
    reason = "The rule's labels ignore the mutation, so they cannot reward its impact."
    for name, rows in {"combination": "all mutations", "rare": "rare"}.items():
        aucs, on_assays = tables["ablation"].loc["random folds", rows], tables["fair_leads"].lead[name]
        experiment = f"{reason} With laboratory labels the gain is {on_assays:+.3f}."
        is_borne_out = on_assays > NEGLIGIBLE
        yield Measured(
            f"section4.{name}",
            aucs.both - max(aucs.frequency, aucs.impact),
            control=Control("the gain on shuffled labels", tables["ablation_by_chance"][rows]),
            cause=experiment if is_borne_out else "",
            guess="" if is_borne_out else experiment,
        )


@ledger.conclusion(
    "DRIVE tells driver mutations from passengers with an AUC near 0.81.",
    rests_on=["table1.*.rf.auc"],
    evidence="fair_brown",
    depends_on=list(paper.SETTING),
    main=True,
)
def auc(tables: Tables) -> FairTest:
    as_published, gene_alone = tables["table1"].auc[MSK, "Random Forest"], tables["gene_only"].auc[MSK]
    fair, conservation = tables["fair_brown"].loc["DRIVE"], tables["fair_brown"].auc["conservation alone"]
    bar = printed("drive.table1.msk.rf.auc") - printed("drive.table1.msk.rf.auc", "tolerance")
    return FairTest(
        outcome_of(fair.low - bar, fair.high - bar),
        figure=f"AUC {as_published:.2f} by the published protocol; {fair.auc:.2f} ({fair.low:.2f} to "
        f"{fair.high:.2f}) within genes on laboratory labels",
        control=f"{GENE_ALONE} gives {gene_alone:.2f} by that protocol; conservation alone gives "
        f"{conservation:.2f} within genes",
        rule=f"survives if the 95% interval within genes is above {bar:.3f}, and fails if it is below",
    )


@ledger.conclusion(
    "Ensembles of decision trees tell drivers from passengers better than KNN, an MLP or an SVM.",
    rests_on=["figure3a.*"],
    evidence="fair_leads",
)
def trees_lead(tables: Tables) -> FairTest:
    return _leads(tables["fair_leads"].loc["trees"], "AUC", "the mean of the other three models")


@ledger.conclusion(
    "DRIVE ranks mutations as well as CHASMplus, an established tool.",
    rests_on=["table2.auc_gap"],
    evidence="fair_leads",
    depends_on=["classifier"],
)
def level_with_chasmplus(tables: Tables) -> FairTest:
    row, margin = tables["fair_leads"].loc["CHASMplus"], printed("drive.table2.auc_gap", "tolerance")
    return FairTest(
        outcome_of(row.low + margin, row.high + margin),
        figure=_figure(row, "AUC", "within held-out genes"),
        control=f"CHASMplus gives {row.control:.2f}",
        rule=f"survives if the lead's 95% interval is above {-margin:g}, and fails if it is below",
    )


@ledger.conclusion(
    "More of DRIVE's calls than of CHASMplus's are true drivers.",
    rests_on=["table2.precision_gap"],
    evidence="fair_leads",
    depends_on=["classifier"],
)
def precision(tables: Tables) -> FairTest:
    row = tables["fair_leads"].loc["precision"]
    return _leads(row, "precision", "CHASMplus", "at equal recall, on held-out genes")


@ledger.conclusion(
    "The B-score, which measures how often a codon is mutated, helps to tell drivers from passengers.",
    rests_on=["figure3b.*"],
    evidence="fair_leads",
    depends_on=["classifier"],
)
def b_score(tables: Tables) -> FairTest:
    return _leads(tables["fair_leads"].loc["B-score"], "AUC", "the same model without the B-score")


@ledger.conclusion(
    "A mutation's frequency and its functional impact together find drivers better than either alone.",
    rests_on=["section4.combination"],
    evidence="fair_leads",
    depends_on=["classifier"],
    main=True,
)
def combination(tables: Tables) -> FairTest:
    return _leads(tables["fair_leads"].loc["combination"], "AUC", "the better kind of evidence alone")


@ledger.conclusion(
    "Frequency and functional impact together find rare drivers better than either alone.",
    rests_on=["section4.rare"],
    evidence="fair_leads",
    depends_on=["classifier"],
)
def rare_drivers(tables: Tables) -> FairTest:
    return _leads(tables["fair_leads"].loc["rare"], "AUC", "the better kind of evidence alone")


def _leads(
    row: pd.Series, metric: str, control: str, where: str = "within held-out genes, on laboratory labels"
) -> FairTest:
    return FairTest(
        outcome_of(row.low, row.high, NEGLIGIBLE),
        figure=_figure(row, metric, where),
        control=f"{control} gives {row.control:.2f}",
        rule=f"survives if the lead's 95% interval is above 0, and fails if it is below {NEGLIGIBLE:g}",
    )


def _figure(row: pd.Series, metric: str, where: str) -> str:
    return f"{metric} {row.value:.2f} {where}; lead {row.lead:+.3f} ({row.low:+.3f} to {row.high:+.3f})"
