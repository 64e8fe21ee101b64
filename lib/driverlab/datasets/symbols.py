"""Gene symbols: every source's old names and aliases become the approved HGNC symbol here."""

import pandas as pd

from driverlab.datasets.cache import cached_table, remembered
from driverlab.datasets.fetch import fetch
from driverlab.datasets.r_files import read_r_table


@cached_table
def symbol_table() -> pd.DataFrame:
    """Every name a gene has had, with spreadsheet dates: symbol (upper case), approved, chrom."""
    table = read_r_table(fetch("genes/symbols")).set_axis(["symbol", "approved", "chrom"], axis=1)
    table = table.assign(symbol=table.symbol.str.upper(), chrom=table.chrom.str.extract(r"^(\d+|X|Y)")[0])
    return table.dropna(subset=["symbol", "approved"]).drop_duplicates(ignore_index=True)


@cached_table
def usual_chromosomes() -> pd.DataFrame:
    """The chromosome that each symbol meant in the GRCh37 years, when most sources were written."""
    table = pd.read_csv(fetch("genes/covariates"), sep="\t", usecols=["gene", "chr"], dtype=str).dropna()
    chrom = table.chr.replace({"23": "X", "24": "Y"})
    return pd.DataFrame({"symbol": table.gene.str.upper(), "chrom": chrom}).drop_duplicates("symbol")


@remembered
def _candidates() -> dict[str, list[tuple[str, str]]]:
    candidates: dict[str, list[tuple[str, str]]] = {}
    for symbol, approved, chrom in zip(*symbol_table().to_numpy().T, strict=True):
        candidates.setdefault(symbol, []).append((approved, chrom))
    return candidates


def approved_meanings(symbol: str) -> list[str]:
    """The approved symbols of every gene that has had this name."""
    return [approved for approved, _ in _candidates().get(symbol.upper(), [])]


def _approved(symbol: str, chrom: str, candidates: list[tuple[str, str]]) -> str:
    here = {gene for gene, place in candidates if not chrom or place in (chrom, None)}
    possible = here or {gene for gene, _ in candidates}
    current = sorted(gene for gene in possible if gene.upper() == symbol.upper())
    if current:
        return current[0]
    return here.pop() if len(here) == 1 else symbol


def resolve_symbols(symbols: pd.Series, chrom: pd.Series | None = None) -> pd.Series:
    """Approved symbols. The chromosome (`17`, `X`) settles a name with two meanings, such as MLL2.

    A name that is unknown, or that stays ambiguous, is returned as it came.
    """
    places = pd.Series("", symbols.index) if chrom is None else chrom.astype(object).fillna("")
    symbol_codes, names = pd.factorize(symbols, use_na_sentinel=False)
    place_codes, place_names = pd.factorize(places)
    codes, pairs = pd.factorize(symbol_codes * len(place_names) + place_codes)
    candidates = _candidates()

    def resolve(name: object, place: str) -> str | None:
        if not isinstance(name, str):
            return None
        return _approved(name.strip(), place, candidates.get(name.strip().upper(), []))

    resolved = list(map(resolve, names[pairs // len(place_names)], place_names[pairs % len(place_names)]))
    return pd.Series(pd.Series(resolved, dtype=object).to_numpy()[codes], symbols.index, name="gene")


def resolve_listed(symbols: pd.Series) -> pd.Series:
    """Approved symbols for a list with no chromosomes. An ambiguous old name takes its usual meaning."""
    resolved = resolve_symbols(symbols)
    usual = symbols.str.upper().map(usual_chromosomes().set_index("symbol").chrom)
    return resolve_symbols(resolved, usual.mask(is_approved(resolved)))


def is_approved(symbols: pd.Series) -> pd.Series:
    return symbols.isin(_approved_symbols())


@remembered
def _approved_symbols() -> pd.Index:
    return pd.Index(symbol_table().approved.unique())


def by_gene(table: pd.DataFrame, chrom: pd.Series | None = None) -> pd.DataFrame:
    """Index a table by its resolved `gene` column. Of two rows for a gene, the one not renamed stays."""
    genes = resolve_listed(table.gene) if chrom is None else resolve_symbols(table.gene, chrom[table.index])
    renamed_last = (genes != table.gene).argsort(kind="stable")
    return table.assign(gene=genes).iloc[renamed_last].drop_duplicates("gene").set_index("gene").sort_index()
