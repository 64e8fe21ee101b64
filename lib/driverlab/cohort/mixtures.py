"""Telling exomes from panels, and one panel from another, by the genes in which tumours have mutations.

Each question is a mixture of two kinds of tumour, fitted by expectation-maximisation. A fit always finds
two kinds, so it is believed only if it passes a test that tumours of different cancer types do not pass.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import bdtrc, expit, gammainccinv, logit

from driverlab.cohort.exons import coding_lengths, site_numbers
from driverlab.cohort.panel import UNLIKELY, calls_of, cancer_genes, crowding_p, inferred_panel
from driverlab.errors import InputError
from driverlab.formats.text import some

MOST_HITS = 100  # of one tumour; more tell nothing new about its coverage
ROUNDS = 15
MOST_SERIES = 20  # of sample names, each of which is tried as a panel of its own
DENSE = 3  # times its share by length; a gene with more of the hits than this may be on a panel
NARROWEST_BURDEN = 0.6  # the spread of log burden within one cancer type is at least this
BURDEN_DEGREES = 4  # of freedom
SURE = 0.95  # the chance at which a tumour counts as of one kind
# The share of tumours that may be expected to get the wrong kind. Between two panels it is less, since each
# such tumour adds its genes to the wrong list.
MOST_IN_DOUBT, MOST_IN_DOUBT_OF_PANELS = 0.05, 0.01
FEWEST_OFF_PANEL = 15  # outside any panel; fewer may be stray calls
FEWEST_MISSING_GENES = 10  # fewer may be the drivers of another cancer type
FEWEST_ON_A_PANEL = 10  # tumours; fewer cannot show that a panel lacks a gene
DRIVER_FREQUENCY = 0.03  # a gene's hits count up to this share of tumours, so that drivers weigh little


@dataclass(frozen=True)
class Hits:
    """A hit is a gene with a coding mutation in a tumour.

    tumour, gene, site
        By hit, numbered from 0. In a cancer gene each hit has a site of its own, since hot spots are real
        there. Elsewhere, hits at one site may be copies or artefacts, and do not vouch for each other.
    burden, series
        By tumour: its coding mutations, and a number for the letters that its name begins with.
    length, is_known
        By gene: its share of the exome, and whether it is a cancer gene.
    """

    tumour: np.ndarray
    gene: np.ndarray
    site: np.ndarray
    burden: np.ndarray
    series: np.ndarray
    length: np.ndarray
    is_known: np.ndarray

    @classmethod
    def of(cls, calls: pd.DataFrame, samples: pd.Index) -> "Hits":
        codes, names = pd.factorize(calls["sample"])
        tumour = samples.get_indexer(names)[codes]
        rows = np.flatnonzero((tumour >= 0) & (calls.consequence != "noncoding").to_numpy())
        burden = np.bincount(tumour[rows], minlength=len(samples))
        rows = rows[np.random.default_rng(0).random(len(rows)) * burden[tumour[rows]] < MOST_HITS]
        gene, genes = pd.factorize(calls.gene.iloc[rows])
        first = np.unique(tumour[rows] * len(genes) + gene, return_index=True)[1]
        rows, gene = rows[first], gene[first]
        is_known = genes.isin(cancer_genes())
        site = site_numbers(calls.chrom.iloc[rows], calls.pos.iloc[rows])
        site = pd.factorize(np.where(is_known[gene], -1 - np.arange(len(rows)), site))[0]
        lengths = coding_lengths()
        length = lengths.reindex(genes).fillna(lengths.median()).to_numpy() / lengths.sum()
        series = pd.factorize(samples.str.extract("^([A-Za-z]*)", expand=False))[0]
        return cls(tumour[rows], gene, site, burden, series, length, is_known)

    def by_tumour(self, by_hit: np.ndarray) -> np.ndarray:
        return np.bincount(self.tumour, by_hit, len(self.burden))

    def by_gene(self, by_hit: np.ndarray) -> np.ndarray:
        return np.bincount(self.gene, by_hit, len(self.length))

    def support(self, weight: np.ndarray) -> np.ndarray:
        """By hit, the weight of the tumours that hit its gene at another site."""
        by_hit = weight[self.tumour]
        return np.maximum(self.by_gene(by_hit)[self.gene] - np.bincount(self.site, by_hit)[self.site], 0)

    def share_of_tumour(self, by_hit: np.ndarray) -> np.ndarray:
        return self.by_tumour(by_hit) / np.maximum(self.by_tumour(np.ones(len(by_hit))), 1)


@dataclass(frozen=True)
class Fit:
    """The chance of the first kind: by tumour, and by hit as judged from all else about its tumour."""

    of_tumour: np.ndarray
    of_hit: np.ndarray

    @property
    def is_first(self) -> np.ndarray:
        return self.of_tumour > 0.5

    @property
    def doubt(self) -> np.ndarray:
        return np.minimum(self.of_tumour, 1 - self.of_tumour)


def exomes_among(calls: pd.DataFrame, samples: pd.Index) -> pd.Index:
    """The samples that are exomes. Raises InputError if there are panels too, and many could be either."""
    hits = Hits.of(calls, samples)
    # A panel's tumours are few in mutations, so each tumour gets one vote.
    votes = 1 / np.clip(hits.burden, 1, MOST_HITS)
    is_dense = hits.support(votes) > DENSE * hits.length[hits.gene] * (hits.burden > 0).sum()
    may_be_panel = hits.share_of_tumour(hits.is_known[hits.gene] | is_dense) >= 0.6
    if may_be_panel.any() and (~may_be_panel & (hits.burden > 0)).any():
        fit = _fit(hits, may_be_panel, by_burden=True)
        if _stays_within_few_genes(hits, fit) and _spreads_like_exomes(calls, samples, hits, ~fit.is_first):
            if fit.doubt.mean() > MOST_IN_DOUBT:
                raise _cannot_tell(fit, samples, "exomes with tumours sequenced on a gene panel")
            return samples[~fit.is_first]
    return samples[:0] if inferred_panel(calls_of(calls, samples)) else samples


def panels_among(calls: pd.DataFrame, samples: pd.Index) -> list[pd.Index]:
    """Panel tumours in groups, one for each panel. Raises InputError if many could be in either of two."""
    if len(samples) < 2 * FEWEST_ON_A_PANEL:
        return [samples]
    hits = Hits.of(calls, samples)
    doubtful = None
    for fit in _divisions(hits):
        if not _cover_other_genes(hits, fit):
            continue
        if fit.doubt.mean() <= MOST_IN_DOUBT_OF_PANELS:
            return [*panels_among(calls, samples[fit.is_first]), *panels_among(calls, samples[~fit.is_first])]
        doubtful = fit
    if doubtful is not None:
        raise _cannot_tell(doubtful, samples, "gene panels")
    return [samples]


def lacks_genes(calls: pd.DataFrame, group: pd.Index, samples: pd.Index) -> bool:
    """Whether a group of these samples was sequenced for fewer genes than the rest."""
    hits = Hits.of(calls, samples)
    is_member = samples.isin(group)
    sizes = is_member.sum(), (~is_member).sum()
    return _lacks(hits, is_member[hits.tumour], ~is_member[hits.tumour], *sizes)


def _divisions(hits: Hits) -> Iterator[Fit]:
    """Ways to divide the tumours in two: by their names, and then by their mutations."""
    sizes = pd.Series(hits.series).value_counts()
    for series in sizes.index[sizes >= FEWEST_ON_A_PANEL][:MOST_SERIES]:
        is_member = (hits.series == series).astype(float)
        yield Fit(is_member, is_member[hits.tumour])
    yield _fit(hits, hits.share_of_tumour(~hits.is_known[hits.gene]) > 0.2, by_burden=False)
    for seed in range(2):
        yield _fit(hits, np.random.default_rng(seed).random(len(hits.burden)) < 0.5, by_burden=False)


def _fit(hits: Hits, start: np.ndarray, by_burden: bool) -> Fit:
    chance = np.where(start, 0.999, 0.001)
    in_series = np.bincount(hits.series)[hits.series]
    for _ in range(ROUNDS):
        # A tumour is probably of the kind that others with a name like its own are.
        namesakes = np.bincount(hits.series, chance)[hits.series] - chance
        evidence = np.log(_gene_chances(hits, chance) / _gene_chances(hits, 1 - chance))
        log_odds = logit((namesakes + chance.mean()) / in_series) + hits.by_tumour(evidence)
        if by_burden:
            log_odds += _burden_density(hits, chance) - _burden_density(hits, 1 - chance)
        chance = expit(log_odds).clip(1e-9, 1 - 1e-9)
    return Fit(chance, expit(log_odds[hits.tumour] - evidence))


def _gene_chances(hits: Hits, weight: np.ndarray) -> np.ndarray:
    """By hit, the chance that a hit of this kind of tumour falls in its gene, as the other hits tell it.

    By Good and Turing's rule, the share of hits that stand alone is the chance of a gene not yet seen.
    """
    support, by_hit = hits.support(weight), weight[hits.tumour]
    is_known = hits.is_known[hits.gene]
    alone = by_hit * np.maximum(1 - support, 0)
    novelty = (alone.sum() + 1) / (by_hit.sum() + 2)
    known_share = (alone[is_known].sum() + 0.5) / (alone.sum() + 1)
    unseen = (1 - known_share) * hits.length[hits.gene] + known_share * is_known / len(cancer_genes())
    return (1 - novelty) * support / (by_hit.sum() + 1) + novelty * unseen


def _burden_density(hits: Hits, weight: np.ndarray) -> np.ndarray:
    """By tumour, the log density of its log burden. The tails of Student's t allow for failed samples."""
    burden = np.log1p(hits.burden)
    deviation = burden - np.average(burden, weights=weight)
    spread = max(np.sqrt(np.average(deviation**2, weights=weight)), NARROWEST_BURDEN)
    return -np.log(spread) - (BURDEN_DEGREES + 1) / 2 * np.log1p((deviation / spread) ** 2 / BURDEN_DEGREES)


def _stays_within_few_genes(hits: Hits, fit: Fit) -> bool:
    """A quiet exome has few passengers, but they fall anywhere. A panel's fall in its own genes."""
    of_panel = fit.of_hit > 0.5
    one_a_site = np.unique(hits.site[of_panel], return_index=True)[1]
    counts = np.bincount(hits.gene[of_panel][one_a_site], minlength=len(hits.length))
    explained = _capped(counts, fit.is_first.sum(), 3 * DRIVER_FREQUENCY)[hits.is_known | (counts > 1)].sum()
    others = counts[~hits.is_known & (counts > 0)]
    is_mostly_explained = bdtrc(explained - 1, explained + (others == 1).sum(), 2 / 3) < 10 * UNLIKELY
    return is_mostly_explained or crowding_p(others) < UNLIKELY**3


def _spreads_like_exomes(calls: pd.DataFrame, samples: pd.Index, hits: Hits, is_member: np.ndarray) -> bool:
    is_strange = ~hits.is_known & (hits.by_gene(~is_member[hits.tumour]) == 0)
    if is_strange.sum() < FEWEST_OFF_PANEL:
        return False
    return not inferred_panel(calls_of(calls, samples[is_member]))


def _cover_other_genes(hits: Hits, fit: Fit) -> bool:
    first, second = fit.of_hit > SURE, fit.of_hit < 1 - SURE
    sizes = [len(np.unique(hits.tumour[side])) for side in (first, second)]
    if min(fit.is_first.sum(), (~fit.is_first).sum()) == 0:
        return False
    return _lacks(hits, first, second, *sizes) or _lacks(hits, second, first, *sizes[::-1])


def _lacks(hits: Hits, own: np.ndarray, other: np.ndarray, own_tumours: int, other_tumours: int) -> bool:
    """Whether the other hits fall in genes without an own hit far more often than one more own hit would."""
    own_counts = _capped(hits.by_gene(own), own_tumours, DRIVER_FREQUENCY)
    other_counts = _capped(hits.by_gene(other), other_tumours, DRIVER_FREQUENCY)
    missing = other_counts[(own_counts == 0) & (other_counts > 0)]
    if own_tumours < FEWEST_ON_A_PANEL or len(missing) < FEWEST_MISSING_GENES:
        return False
    most_alone = gammainccinv((own_counts == 1).sum() + 1, UNLIKELY)  # the upper limit of a Poisson count
    # Cancer types differ in their rarer drivers too, which the factor and the constant allow for.
    allowed = 1.5 * most_alone / max(own_counts.sum(), 1) + 0.05
    return allowed < 1 and bdtrc(missing.sum() - 1, int(other_counts.sum()), allowed) < UNLIKELY


def _capped(counts: np.ndarray, tumours: int, frequency: float) -> np.ndarray:
    return np.minimum(counts, max(3, int(frequency * tumours)))


def _cannot_tell(fit: Fit, samples: pd.Index, kinds: str) -> InputError:
    order = np.argsort(-fit.of_tumour)
    first, second = (", ".join(samples[end[:2]]) for end in (order, order[::-1]))
    return InputError(
        f"The mutations mix {kinds}: {first} were sequenced for other genes than {second}. "
        f"Nothing tells which is which for {some(samples[fit.doubt > fit.doubt.mean()], 3)}. Name each "
        "tumour's panel, or `exome`, in a GENE_PANEL column of the mutations or of --samples, or give "
        "the genes that all were sequenced for (--genes)."
    )
