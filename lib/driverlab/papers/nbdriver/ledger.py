"""The claims and conclusions of Banerjee et al. (2021), judged from the tables of notebook 01."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from driverlab.claims import Control, Ledger, Measured, NotRun, NotTestable, Result, Tables, published
from driverlab.claims.verdicts import holds
from driverlab.datasets.nbdriver import DESCRIPTIVE_FEATURES, TOOLS
from driverlab.features.context import ENCODING_NAMES, ENCODINGS, WINDOWS, weighting
from driverlab.papers.nbdriver import conclusions, paper, votes, windows
from driverlab.papers.nbdriver.paper import TABLE4_METRICS, key

ledger = Ledger("nbdriver", paper.SETTING)
REPEATS = 30  # the paper's runs of Table 3, and its folds of Figure 5
BROWN, TEST = "Brown et al.", "Martelotto et al."
CALLS = "Martelotto et al., with the authors' calls"
KEPT = "Brown et al., reduced, after undersampling (our reading, chosen after a comparison with the paper)"
VALIDATION = "The authors' validation sets"
RANDOM_RANKING = "The forest that ranks the features is random, so the top 50 vary."
OVERLAP = "With so few passengers, the bootstrap intervals are wide enough to overlap."


def _each(prefix: str, values: Any, **remarks: Any) -> Iterator[Measured]:
    """A result for each entry of a Series or dict, whose keys complete the claim's id."""
    for names, value in values.items():
        yield Measured(key(prefix, *np.atleast_1d(names)), value, **remarks)


def _if_it_fits(claim: str, value: float | str, experiment: str) -> str:
    """A tested cause, if the experiment's value is the paper's within the claim's tolerance."""
    row = published().loc[key("nbdriver", claim)]
    shown = value if isinstance(value, str) else f"{value:.4g}"
    return f"{experiment} gives {shown}." if holds(value, row.published, row.tolerance) else ""


def _explained(claim: str, value: float | str, cause: str, guess: str) -> Measured:
    return Measured(claim, value, cause=cause, guess="" if cause else guess)


def _left_out(result: Measured, done: str) -> NotRun:
    value = result.value if isinstance(result.value, str) else f"{result.value:.3g}"
    return NotRun(result.claim, f"It needs the full profile. This run's {done} give {value}.")


@ledger.claims(
    "table1.brown.*", "table1.reduced.*", "table1.martelotto.*",
    evidence="table1", data="The authors' files", kind="size",
)  # fmt: skip
def table1(tables: Tables) -> Iterator[Result]:
    yield from _each("table1", tables["table1"].stack().drop(("reduced", "genes")))


@ledger.claims("methods.*", evidence="table1", data="The authors' files", kind="size")
def methods(tables: Tables) -> Iterator[Result]:
    guess = "The paper counts features that its files and its final script leave out."
    yield Measured("methods.descriptive_features", len(DESCRIPTIVE_FEATURES), guess=guess)
    yield NotTestable("methods.missing_annotations", "The authors' feature file is already imputed.")


@ledger.claims("table2.*", evidence="table2", data=BROWN, kind="size")
def table2(tables: Tables) -> Iterator[Result]:
    for (window, name), size in tables["table2"].stack().items():
        yield Measured(key("table2", window, name), size)


@ledger.claims("table3.[0-9]*", "figure4.*", evidence="table3", data=BROWN)
def table3(tables: Tables) -> Iterator[Result]:
    table, noise = tables["table3"], tables["table3_noise"].iloc[0]
    name = "Gaussian noise in place of the bases"
    guess = "The authors' one-hot runs, which stand apart at window 2, were made from separate input files."
    results = [
        Measured(key("table3", window, column), value, control=Control(name, noise[column]), guess=guess)
        for (window, column), value in table[["true labels", "random labels", "p_value"]].stack().items()
    ]
    significant, control = table["true labels"][table.p_value < 0.05], Control(name, noise["true labels"])
    extremes = {"largest": significant.max(), "smallest": significant.min()}
    results += _each("figure4", extremes, control=control, guess=guess)
    control = Control(name, len(table) * int(noise.p_value < 0.05))
    results.append(Measured("figure4.significant", len(significant), control=control, guess=guess))
    runs = table.runs.min()
    for result in results:
        yield result if runs >= REPEATS else _left_out(result, f"{runs} of {REPEATS} runs")


def _wins_by_chance(name: str) -> Control:
    share = np.mean([weighting(kind) == name for kind in ENCODING_NAMES])
    wins = np.random.default_rng(0).binomial(len(WINDOWS), share, 1000)
    return Control("a winner drawn at random for each window", wins)


@ledger.claims("table3.wins.*", evidence="table3_all_encodings", data=BROWN)
def table3_wins(tables: Tables) -> Iterator[Result]:
    table = tables["table3_all_encodings"]
    winners, runs = table.drop(columns="runs").idxmax(axis=1).map(weighting), table.runs.min()
    guess = "The encodings are all but tied, so the winner is a matter of chance."
    for name in "TF-IDF", "count", "one-hot":
        wins = (winners == name).sum()
        result = Measured(key("table3.wins", name), wins, control=_wins_by_chance(name), guess=guess)
        yield result if runs >= REPEATS else _left_out(result, f"{runs} of {REPEATS} runs")


def _figure5(tables: Tables, metric: str) -> Iterator[Measured]:
    best, winners = tables["figure5"].loc[metric], tables["figure5_windows"].loc[metric]
    prefix, gene = f"figure5.{metric}", tables["figure5_gene_only"][metric]
    guess = "Several models are all but tied, and the random folds decide between them."
    margin = windows.interval_margin(gene.sem(), len(gene))
    gene_only = {"median": gene.median(), "low": gene.mean() - margin, "high": gene.mean() + margin}
    for name, value in gene_only.items():
        yield Measured(key(prefix, name), best[name], control=Control("the gene alone", value), guess=guess)
    rest = {"classifier": best.classifier, "rises": tables["figure5_window_pairs"].rises[metric].sum()}
    if metric == "sensitivity":
        rest["at_1_5_6_9"] = winners["median"][paper.MOST_SENSITIVE_WINDOWS].min()
    else:
        rest["window"] = best.window
    yield from _each(prefix, rest, guess=guess)
    if metric != "sensitivity":
        guess = "The text may misname it: the authors' saved folds have their best MCC from 4-mer counts."
    favourite = "count" if metric == "sensitivity" else "TF-IDF"
    wins = (winners.weighting == favourite).sum()
    yield Measured(key(prefix, "weighting"), best.weighting, guess=guess)
    yield Measured(key(prefix, "wins"), wins, control=_wins_by_chance(favourite), guess=guess)


@ledger.claims("figure5.*", evidence="figure5_windows", data=BROWN)
def figure5(tables: Tables) -> Iterator[Result]:
    models = tables["figure5_folds"].reset_index()
    encodings, folds = set(zip(models.window, models.kind, strict=True)), models.fold.nunique()
    is_whole = len(encodings) == len(ENCODINGS) and folds >= REPEATS
    done = f"{len(encodings)} of {len(ENCODINGS)} encodings and {folds} of {REPEATS} folds"
    # A slice with the paper's best model can give its medians, but no winner, interval or test of the grid.
    medians = [f"figure5.{metric}.median" for metric in ("specificity", "balanced_accuracy", "mcc")]
    for metric in windows.METRICS:
        for result in _figure5(tables, metric):
            if is_whole:
                yield result
            elif result.claim in medians and (10, "tfidf4") in encodings:
                yield replace(result, note=f"The best of {done}.")
            else:
                yield _left_out(result, done)


@ledger.claims("figure6.*", evidence="figure6_threshold", data=TEST)
def figure6(tables: Tables) -> Iterator[Result]:
    sizes = tables["final_models"].dropna(subset="features").set_index("features")
    yield Measured("figure6.threshold", sizes.threshold[50], guess=RANDOM_RANKING)
    guess = f"The composite score varies by only {np.ptp(sizes.composite):.2f} over the sizes tried."
    result = Measured("figure6.features", sizes.composite.idxmax(), guess=guess)
    yield result if len(sizes) == len(paper.FEATURE_COUNTS) else _left_out(result, "50 features alone")


def _misprint(claim: str, tool: str, metric: str, tables: Tables) -> str:
    """A tested cause, if the paper's row contradicts itself in a way that explains our value."""
    ours, row = tables["table4a"].loc[tool], paper.table4a().loc[key(tool.removesuffix(", retrained"))]
    if metric in ("sensitivity", "ppv"):
        other = "ppv" if metric == "sensitivity" else "sensitivity"
        return _if_it_fits(claim, ours[other], "Swapping sensitivity and PPV") if tool == "CanDrA+" else ""
    share = tables["table1"].drivers.martelotto / tables["table1"].mutations.martelotto
    implied = share * row.sensitivity + (1 - share) * row.specificity
    if metric == "accuracy" and abs(implied - ours.accuracy) < 0.01:
        return f"The printed sensitivity and specificity themselves imply an accuracy of {implied:.3f}."
    return ""


@ledger.claims(
    *(key("table4a", tool) + ".*" for tool in TOOLS.values()),
    evidence="table4a", data=CALLS, kind="authors' output",
)  # fmt: skip
def table4a(tables: Tables) -> Iterator[Result]:
    guess = "The printed row is a slip, or comes from calls that differ slightly from the saved ones."
    for (tool, metric), value in tables["table4a"].loc[list(TOOLS.values())].stack().items():
        claim = key("table4a", tool, metric)
        yield _explained(claim, value, _misprint(claim, tool, metric, tables), guess)


@ledger.claims("table4a.*_retrained.*", evidence="table4a", data=TEST)
def table4a_retrained(tables: Tables) -> Iterator[Result]:
    guesses = {
        "NBDriver": RANDOM_RANKING,
        "Neighbourhood only": "The paper gives no settings for this model.",
    }
    for model, guess in guesses.items():
        tool, unshared = f"{model}, retrained", tables["table4a_unshared"]
        for metric, value in tables["table4a"].loc[tool].items():
            claim = key("table4a", tool, metric)
            note = (
                f"Without the {unshared.left_out[tool]} mutations whose protein change is also in training, "
                f"it is {unshared[metric][tool]:.3f}."
            )
            yield Measured(claim, value, note, cause=_misprint(claim, tool, metric, tables), guess=guess)
        yield Measured(key("table4a", tool, "agreement"), tables["agreement"].agreement[model], guess=guess)


@ledger.claims(
    "rank.*", "change.descriptive_features.*", evidence="table4a", data=CALLS, kind="authors' output"
)
def rankings(tables: Tables) -> Iterator[Result]:
    ranks = tables["table4a"].loc[list(TOOLS.values())].rank(ascending=False, method="min")
    printed_ranks = paper.table4a().rank(ascending=False, method="min")
    for tool, metrics in {
        "NBDriver": TABLE4_METRICS[:-1],
        "Neighbourhood only": ["specificity", "ppv"],
    }.items():
        for metric in metrics:
            claim, as_printed = key("rank", tool, metric), printed_ranks[metric][key(tool)]
            cause = _if_it_fits(claim, as_printed, "Ranking the printed table, with its misprinted row,")
            guess = f"A slip in the text, since the printed table itself gives rank {as_printed:.0f}."
            yield _explained(claim, ranks[metric][tool], cause, guess)
    gained = votes.changes(tables["table4a_intervals"], "NBDriver", "Neighbourhood only", TABLE4_METRICS)
    yield from _each("change.descriptive_features", gained, guess="The two intervals nearly touch.")


def _tie_breaker(tables: Tables, vote: str) -> str:
    """The tool that, by deciding ties, makes a vote give all that the paper prints for it, if any does."""
    values = tables["table4b_intervals"].value
    metrics = [m for m in TABLE4_METRICS if key("nbdriver.table4b", vote, m) in ledger.ids]
    for tool in paper.VOTES[vote]:
        name = f"{vote}, ties by {tool}"
        if name in values and all(
            _if_it_fits(key("table4b", vote, m), values[name, m], name) for m in metrics
        ):
            return tool
    return ""


def _with_other_ties(tables: Tables, claim: str, vote: str, metric: str) -> str:
    tool = _tie_breaker(tables, vote)
    if not tool:
        return ""
    value = tables["table4b_intervals"].value[f"{vote}, ties by {tool}", metric]
    return _if_it_fits(claim, value, f"A tie is a passenger here. Letting {tool} decide ties")


@ledger.claims("table4b.*", evidence="table4b", data=CALLS, kind="authors' output")
def table4b(tables: Tables) -> Iterator[Result]:
    guess = "The paper does not say how ties fall, nor which votes it tried."
    for (vote, metric), value in tables["table4b"].loc[list(paper.VOTES)].stack().items():
        claim = key("table4b", vote, metric)
        if key("nbdriver", claim) in ledger.ids:
            yield _explained(claim, value, _with_other_ties(tables, claim, vote, metric), guess)

    every, five = tables["all_votes"], set(paper.VOTES["five tools"])
    of_the_five = every[[len(tools) >= 3 and set(tools) <= five for tools in every.index.str.split(r" \+ ")]]
    for metric, value in of_the_five.max().drop("mcc").items():
        claim = key("table4b.highest", metric)
        note = (
            f"The best vote of three or more of the paper's five tools is {of_the_five[metric].idxmax()}. "
            f"Among all 12 tools the highest is {every[metric].max():.4g}."
        )
        result = _explained(claim, value, _with_other_ties(tables, claim, "most specific", metric), guess)
        yield replace(result, note=note)

    metrics, intervals = ["composite", "accuracy", "npv"], tables["table4b_intervals"]
    beaten = sum(votes.changes(intervals, "five tools", tool, metrics) == "higher" for tool in TOOLS.values())
    yield from _each("table4b.beaten", beaten, guess=OVERLAP)


@ledger.claims(
    "change.without_nbdriver.*", "change.three_tools.*",
    evidence="table4b_intervals", data=CALLS, kind="authors' output",
)  # fmt: skip
def smaller_votes(tables: Tables) -> Iterator[Result]:
    for vote in "without NBDriver", "three tools":
        changes = votes.changes(tables["table4b_intervals"], vote, "five tools", TABLE4_METRICS)
        yield from _each(key("change", vote), changes, guess=OVERLAP)


@ledger.claims("figure7.*", evidence="figure7_features", data=KEPT)
def figure7(tables: Tables) -> Iterator[Result]:
    table, guess = tables["figure7"], "The authors' undersampling kept other rows."
    yield from _each(
        "figure7", table.loc[paper.FIGURE7_SCORES, ["direction", "p_value"]].stack(), guess=guess
    )
    for (flag, label), share in table.loc[paper.FIGURE7_FLAGS, ["driver", "passenger"]].stack().items():
        claim = key("figure7", flag, label)
        odds = share / (1 - share) if share < 1 else np.inf
        yield _explained(
            claim, share, _if_it_fits(claim, odds, "Taking the odds in place of the share"), guess
        )


@ledger.claims("figure8.*", evidence="figure8_kmers", data=KEPT)
def figure8(tables: Tables) -> Iterator[Result]:
    kmers = tables["figure8"]
    is_higher = (kmers.direction == "higher") & (kmers.p_value < 0.05)
    found = {"kmers": len(kmers), "share_of_features": len(kmers) / 50, "higher": is_higher.mean()}
    yield from _each("figure8", found, guess=RANDOM_RANKING)


@ledger.claims(
    *(f"table1.{source}.drivers" for source in ("cmc", "cgi", "rheinbay", "gbm", "ov")),
    evidence="recall", data=VALIDATION, kind="size",
)  # fmt: skip
def validation_sizes(tables: Tables) -> Iterator[Result]:
    guess = (
        "With all alleles on the forward strand, more of the file's mutations turn up in the training set."
    )
    for source, row in tables["recall"].iterrows():
        claim = key("table1", source, "drivers")
        cause = _if_it_fits(claim, row.drivers + row.in_training, "Keeping the file's training mutations")
        yield _explained(claim, row.drivers, cause, guess)


@ledger.claims("recall.*", evidence="recall", data=VALIDATION)
def recall(tables: Tables) -> Iterator[Result]:
    table = tables["recall"]
    yield from _each("recall", table[["retrained", "retrained vote"]].stack(), guess=RANDOM_RANKING)
    yield from _each("recall", table[["authors", "authors vote", "genes"]].stack(), kind="authors' output")
    missed = tables["missed_hotspots"]
    note = "Of the five genes, only KRAS is on chromosome 12."
    outside_kras = missed.missed[missed.index != "12"].sum()
    yield Measured("recall.rheinbay.missed_outside_kras", outside_kras, note, guess=RANDOM_RANKING)


@ledger.claims(
    "genes.*", "no_genes.*",
    evidence="called_genes", data="The test and validation sets, with genes named by translation",
)  # fmt: skip
def called_genes(tables: Tables) -> Iterator[Result]:
    genes, control = tables["called_genes"], "making as many calls at random"
    is_found, rng = genes.called > 0, np.random.default_rng(0)
    by_chance = rng.multivariate_hypergeometric(genes.drivers, genes.called.sum(), 1000) > 0
    counts, guess = by_chance.sum(axis=1), "Translation names only the genes that have an orthologue file."
    yield Measured("no_genes.found", is_found.sum(), control=Control(control, counts), guess=guess)
    guess = "We have three of the paper's lists, and the census only as IntOGen's flag on its own genes."
    for name in "census", "any list":
        share, shares = genes[name][is_found].mean(), by_chance @ genes[name].to_numpy(int) / counts
        yield Measured(key("genes", name), share, control=Control(control, shares), guess=guess)
    for name in "census", "other_lists", "unlisted":
        yield NotTestable(
            f"no_genes.{name}", "A count needs the Cancer Gene Census and all the paper's lists."
        )


@ledger.claims("no_tiers.*", "no_sources.*", "no_peers.*", evidence="recall", data="none")
def missing_columns(tables: Tables) -> Iterator[Result]:
    reasons = {
        "no_tiers": "The Cancer Mutation Census file has no tiers.",
        "no_sources": "The Cancer Genome Interpreter file does not name each mutation's database.",
        "no_peers": "The calls of Condel and Mutation Taster on this set are not in the authors' files.",
    }
    for claim in ledger.ids:
        _, family, rest = claim.split(".", 2)
        if family in reasons:
            yield NotTestable(f"{family}.{rest}", reasons[family])


ledger.conclusion(
    "The DNA around driver mutations differs from the DNA around passengers.",
    rests_on=["table3.[0-9]*", "figure4.*"],
    evidence="fair_distances",
)(conclusions.neighbourhoods_differ)
ledger.conclusion(
    "The bases around a mutation are enough to predict whether it is a driver.",
    rests_on=["figure5.balanced_accuracy.median", "figure5.mcc.median", "figure5.specificity.median"],
    evidence="how_much_is_the_gene",
    depends_on=list(paper.SETTING),
    main=True,
)(conclusions.predicts_label)
ledger.conclusion(
    "Weighting rare DNA words more heavily (TF-IDF) is the best way to encode those bases.",
    rests_on=["table3.wins.*", "figure5.*.weighting", "figure5.*.wins"],
    evidence="figure5_windows",
)(conclusions.tfidf_is_best)
ledger.conclusion(
    "NBDriver tells drivers from passengers about as well as the leading tools.",
    rests_on=["table4a.nbdriver.*", "table4a.nbdriver_retrained.*", "rank.nbdriver.*"],
    evidence="fair_leads",
    main=True,
)(conclusions.rivals_other_tools)
ledger.conclusion(
    "The bases around a mutation add to what conservation and protein structure already say.",
    rests_on=["figure8.*"],
    evidence="fair_leads",
)(conclusions.neighbourhood_adds)
ledger.conclusion(
    "A majority vote of NBDriver and other tools beats every single tool.",
    rests_on=["table4b.five_tools.*", "table4b.three_tools.*", "table4b.beaten.*"],
    evidence="fair_leads",
)(conclusions.votes_do_better)
ledger.conclusion(
    "NBDriver recognises drivers from independent databases, and with them known cancer genes.",
    rests_on=["recall.*.retrained", "genes.*", "no_genes.found"],
    evidence="fair_leads",
)(conclusions.finds_unseen_drivers)
