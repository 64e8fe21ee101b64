"""The paper's two tests on Ding's real counts (Table 4 and Figure 2), and what their difference rests on."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.stats import false_discovery_control

from driverlab.genes.catalogue import Catalogue
from driverlab.genes.youn_simon.background import non_silent_sites
from driverlab.genes.youn_simon.statistic import BinomialModel, Hits, Terms, statistic_terms
from driverlab.genes.youn_simon.tails import tail_probabilities
from driverlab.genes.youn_simon.tumour_rates import TumourRates, fit_tumour_rates

CALLERS = ["neither", "Youn-Simon only", "Ding only", "both"]


def effective_lengths(catalogue: Catalogue, p: pd.Series) -> pd.Series:
    """By gene, its non-silent sites weighted by the relative rates p, scaled to sum to the coding bases."""
    weighted = non_silent_sites(catalogue) @ p.to_numpy()
    return pd.Series(weighted * catalogue.genes.length.sum() / weighted.sum(), catalogue.genes.index)


def rate_from_quiet_genes(counts: pd.DataFrame, lengths: pd.Series) -> float:
    """Non-silent mutations per base and tumour, from the genes with at most one, given that limit.

    A Poisson count of mean m that is at most 1 is 1 with probability m / (1 + m). The likelihood peaks
    where these add up to the number seen.
    """
    total = counts.sum(axis=1)
    bases = lengths[total <= 1].to_numpy() * counts.shape[1]
    seen = (total == 1).sum()
    return brentq(lambda rate: (rate * bases / (1 + rate * bases)).sum() - seen, 0, 1, xtol=1e-15)


def called_by(youn_simon: pd.Series, ding: pd.Series) -> pd.Series:
    """One of `CALLERS` for each gene, from whether each test calls it."""
    return (youn_simon + 2 * ding).map(dict(enumerate(CALLERS)))


@dataclass(frozen=True)
class CountStudy:
    """Non-silent `counts` by gene and tumour, with each gene's `effective_lengths` and `coding_lengths`."""

    counts: pd.DataFrame
    effective_lengths: pd.Series
    coding_lengths: pd.Series

    @property
    def passengers(self) -> np.ndarray:
        """By tumour, its mutations in the genes that have at most one."""
        counts = self.counts.to_numpy()
        return counts[counts.sum(axis=1) <= 1].sum(axis=0)

    def tumour_rates(self, rate: float) -> TumourRates:
        """Rates per base that average `rate`."""
        return fit_tumour_rates(self.passengers, self.passengers.mean() / rate)

    def terms(self, rate: float) -> Terms:
        """The statistic without scores."""
        tumours = self.tumour_rates(rate)
        sizes = np.tile(np.bincount(tumours.classes), (len(self.counts), 1))
        return statistic_terms(self.effective_lengths.to_numpy()[:, None], tumours, sizes, self._hits())

    def both_tests(self, rate: float, fdr: float, ding_rate: float | None = None) -> pd.DataFrame:
        """By gene, the best first: its mutations, each test's p_value and rank, and `called_by`.

        The tests share one `rate`, unless Ding's is given its own.
        """
        ours = tail_probabilities(*self.terms(rate))
        baseline = self._binomial(ding_rate or rate)
        table = pd.DataFrame(
            {"mutations": baseline.counts, "p_value": ours, "ding_p_value": baseline.p_values()},
            self.counts.index,
        )
        table["rank"] = table.p_value.rank(method="first").astype(int)
        table["ding_rank"] = table.ding_p_value.rank(method="first").astype(int)
        table["called_by"] = called_by(_called(table.p_value, fdr), _called(table.ding_p_value, fdr))
        return table.sort_values("rank")

    def at_rates(self, rates: Iterable[float], fdr: float) -> pd.DataFrame:
        """`both_tests` at each rate, by rate_per_mb and gene."""
        tables = {1e6 * rate: self.both_tests(rate, fdr) for rate in rates}
        return pd.concat(tables, names=["rate_per_mb", "gene"])

    def ding_rate_for(self, genes: float, rates: np.ndarray, fdr: float) -> float:
        """The middle one of the `rates` at which Ding's test comes closest to calling this many genes."""
        called = [_called(pd.Series(self._binomial(rate).p_values()), fdr).sum() for rate in rates]
        miss = np.abs(np.array(called) - genes)
        closest = rates[miss == miss.min()]
        return float(closest[len(closest) // 2])

    def with_shuffled_tumours(
        self, rate: float, fdr: float, draws: int, random_state: int = 0
    ) -> pd.DataFrame:
        """A null model in which each tumour gets another's rate. By draw and gene: p_value and called_by."""
        rng = np.random.default_rng(random_state)
        terms, hits, classes = self.terms(rate), self._hits(), self.tumour_rates(rate).classes
        genes = self.counts.index
        ding = _called(pd.Series(self._binomial(rate).p_values(), genes), fdr)
        tables = {}
        for draw in range(draws):
            observed = hits.tally(rng.permutation(classes), terms.observed.shape)
            shuffled = terms._replace(observed=observed)
            p_value = pd.Series(tail_probabilities(*shuffled), genes)
            callers = called_by(_called(p_value, fdr), ding)
            tables[draw] = pd.DataFrame({"p_value": p_value, "called_by": callers})
        return pd.concat(tables, names=["draw", "gene"])

    def _hits(self) -> Hits:
        gene, tumour = np.nonzero(self.counts.to_numpy())
        return Hits(gene, tumour, np.zeros_like(gene))

    def _binomial(self, rate: float) -> BinomialModel:
        bases = self.coding_lengths.to_numpy() * self.counts.shape[1]
        return BinomialModel(self.counts.to_numpy().sum(axis=1), bases, rate)


def _called(p_values: pd.Series, fdr: float) -> pd.Series:
    return pd.Series(false_discovery_control(p_values) < fdr, p_values.index)


def calls_of(test: str, callers: pd.Series) -> pd.Series:
    """From `called_by`, whether `Youn-Simon` or `Ding` calls each gene."""
    return callers.isin(["both", f"{test} only"])


def list_sizes(callers: pd.Series, by: str) -> pd.DataFrame:
    """For each value of the index level `by`, the genes that each test calls: youn_simon and ding."""
    calls = pd.DataFrame({"youn_simon": calls_of("Youn-Simon", callers), "ding": calls_of("Ding", callers)})
    return calls.groupby(level=by).sum()


def carriers_against_chance(genes: pd.DataFrame, shuffled: pd.DataFrame) -> pd.DataFrame:
    """For rows of `both_tests`: are the gene's carriers busier than tumours picked at random?

    If so, its p-value is larger than those of `with_shuffled_tumours`.
    """
    draws = shuffled.p_value.unstack("gene")[genes.index]
    return genes[["mutations", "called_by", "p_value"]].assign(
        p_value_if_shuffled=draws.median(),
        p_value_of_busy_carriers=(1 + draws.ge(genes.p_value).sum()) / (1 + len(draws)),
    )


def compare_lists(callers: pd.Series) -> pd.Series:
    """From `called_by`: the genes that both tests call, and each alone."""
    return callers.value_counts().reindex(["both", "Youn-Simon only", "Ding only"], fill_value=0)


def of_interest(table: pd.DataFrame, named: Iterable[str]) -> pd.DataFrame:
    """The rows of the genes that are `named`, or that a test calls in any row. The rest need no saving."""
    gene = table.index.get_level_values("gene")
    return table[gene.isin([*named, *gene[table.called_by != "neither"]])]
