from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lifelines.statistics import logrank_test
from statsmodels.stats.multitest import multipletests

from driverlab.cohort.builtin import metabric_cohort
from driverlab.datasets.follow_up import metabric_follow_up
from driverlab.errors import InputError
from driverlab.papers.somatic_svm import outcomes
from driverlab.plots.survival import kaplan_meier
from driverlab.survival import logrank, survival_screen, with_carriers


def random_survival(size, seed=0, event_rate=0.6):
    rng = np.random.default_rng(seed)
    return pd.DataFrame({"months": rng.exponential(60, size).round(), "event": rng.random(size) < event_rate})


def carrying(**groups):
    rows = [(patient, gene) for gene, patients in groups.items() for patient in patients]
    return pd.DataFrame(rows, columns=["patient", "gene"])


@given(st.lists(st.tuples(st.integers(0, 6), st.booleans(), st.booleans()), min_size=12, max_size=40))
def test_logrank_equals_lifelines_with_ties(rows):
    table = pd.DataFrame([*rows, (2, True, True), (7, False, False)], columns=["months", "event", "carrier"])
    a, b = table[table.carrier], table[~table.carrier]
    ours = logrank(table, carrying(A=[*a.index, *a.index, "unknown"], B=b.index))
    expected = logrank_test(a.months, b.months, a.event, b.event).p_value
    assert ours.p_value.tolist() == pytest.approx([expected, expected], abs=1e-7)
    assert ours.carriers.tolist() == [len(a), len(b)]


def test_permutation_matches_enumeration_on_either_side():
    table = random_survival(14)
    groups = {f"g{number}": group for number, group in enumerate(combinations(range(14), 5))}
    every = logrank(table, carrying(**groups))
    excess = every.events - every.expected
    for name in excess.sort_values().index[[40, 700, 1950]]:
        exact = 2 * min((excess >= excess[name] - 1e-9).mean(), (excess <= excess[name] + 1e-9).mean())
        screen = survival_screen(table, carrying(A=groups[name], B=set(range(14)) - set(groups[name])))
        assert screen.p_value.tolist() == pytest.approx([exact, exact], rel=0.05)


def test_small_groups_are_calibrated_where_chi_square_is_not():
    rng, table = np.random.default_rng(1), random_survival(2000, event_rate=0.15)
    carriers = carrying(**{f"g{n}": rng.choice(2000, 5, replace=False) for n in range(8000)})
    assert (logrank(table, carriers).p_value < 0.01).mean() > 0.02
    assert (survival_screen(table, carriers).p_value < 0.01).mean() == pytest.approx(0.01, abs=0.004)


def test_a_planted_effect_is_found_and_untestable_groups_get_reasons():
    table = random_survival(400)
    table.loc[:11, "months"], table.loc[:11, "event"] = 1, True
    table.loc[399, "months"] = np.nan
    carriers = carrying(
        planted=range(12), large=range(100, 250), few=[1, 2, 3, 4, 399], all=range(398), absent=[999]
    )
    screen = survival_screen(table, carriers)
    assert screen.index[:2].tolist() == ["planted", "large"]
    assert screen.test[:2].tolist() == ["permutation log-rank", "log-rank"]
    assert screen.q_value["planted"] < 1e-5
    assert screen.q_value[:2].tolist() == pytest.approx(multipletests(screen.p_value[:2], method="fdr_bh")[1])
    assert screen.reason[2:].to_dict() == {
        "absent": "fewer than 5 carriers with follow-up",
        "all": "fewer than 5 non-carriers with follow-up",
        "few": "fewer than 5 carriers with follow-up",
    }
    assert screen.p_value[2:].isna().all()


def test_nothing_to_test():
    table, carriers = random_survival(40), carrying(A=range(10))
    assert survival_screen(table.assign(event=0), carriers).reason["A"].startswith("no event")
    assert survival_screen(table[:0], carriers).reason["A"].startswith("fewer")
    assert survival_screen(table, carriers[:0]).empty


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda table: table.assign(event=2), "event must be"),
        (lambda table: table.assign(months=-1), "not negative"),
        (lambda table: table.assign(months="soon"), "finite numbers"),
        (lambda table: table.drop(columns="event"), "no column event"),
        (lambda table: pd.concat([table, table]), "two survival rows"),
    ],
)
def test_bad_survival_tables_name_the_cause(spoil, message):
    with pytest.raises(InputError, match=message):
        survival_screen(spoil(random_survival(20)), carrying(A=range(6)))


def test_the_plot_counts_those_still_at_risk():
    table = with_carriers(pd.DataFrame({"months": [10, 20, 30, 60], "event": [1, 0, 1, 1]}), [0, 1])
    figure = kaplan_meier({"$ a title $": table, "nobody": table[:0]})
    texts = [text.get_text() for text in figure.axes[0].texts]
    assert figure.axes[0].get_xticks().tolist() == [0, 10, 20, 30, 40, 50, 60]
    assert texts[1:] == ["carriers", *"2210000", "others", *"2222111"]
    plt.close(figure)


def test_cox_interaction_recovers_a_planted_ratio():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"age": np.tile([30, 60], 600), "event": 1, "endpoint": "overall"})
    hazard = np.where(table.index < 500, np.where(table.age < 45, 4, 0.8), 1)
    table["months"] = rng.exponential(table.age / hazard)
    fit = outcomes.age_interaction(table, "overall", range(500))
    assert fit.low < 5 < fit.high and fit.p_value < 1e-6
    assert [fit.hazard_ratio_young, fit.hazard_ratio_old] == pytest.approx([4, 0.8], rel=0.25)
    assert outcomes.age_interaction(table, "overall", range(6)).reason.startswith("a group has fewer")


@pytest.mark.real
@pytest.mark.parametrize(
    ("endpoint", "printed"), [("overall", ["0.018", "0.98"]), ("disease-specific", ["0.037", "0.88"])]
)
def test_the_published_r248q_p_values(endpoint, printed):
    carriers = metabric_cohort().mutations.query("gene == 'TP53' and protein_change == 'R248Q'")["sample"]
    groups = outcomes.age_groups(outcomes.without_other_deaths(metabric_follow_up()), endpoint).values()
    assert [f"{outcomes.lifelines_p(with_carriers(group, carriers)):.2g}" for group in groups] == printed
