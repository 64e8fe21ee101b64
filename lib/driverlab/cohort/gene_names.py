"""Each mutation's approved gene symbol, whatever a spreadsheet or the years have done to it."""

import calendar
import re

import pandas as pd

from driverlab.cohort.exons import genes_at
from driverlab.datasets.cache import remembered
from driverlab.datasets.symbols import approved_meanings, resolve_symbols, symbol_table
from driverlab.formats.text import TEXT, by_value, is_among, is_blank, some, with_values

NO_GENE = "Unknown"  # as in a MAF
_MONTHS = [month.upper() for month in calendar.month_abbr]
_DATE = re.compile(
    r"\d[-+\d\s/.,:TE]*|\d+[-/. ]+[A-Z]{3,9}\.?([-/. ]+\d+)?"
    rf"|({'|'.join(_MONTHS[1:])})[A-Z]*[-/. ]+\d+.*"
)


def resolved_genes(calls: pd.DataFrame) -> pd.Series:
    """Approved symbols as far as the name and chromosome settle them; "" where a row names no gene."""
    (gene, genes), (chrom, chroms) = pd.factorize(calls.gene), pd.factorize(calls.chrom)
    codes, pairs = pd.factorize(gene * len(chroms) + chrom)
    distinct = pd.DataFrame(
        {"gene": genes[pairs // len(chroms)], "chrom": chroms[pairs % len(chroms)]}, dtype=object
    )
    others = distinct[distinct.gene.map(_chromosome_of()) != distinct.chrom]
    distinct.loc[others.index, "gene"] = resolve_symbols(others.gene.map(spelled_as_symbol), others.chrom)
    return distinct.gene.astype(TEXT).take(codes).set_axis(calls.index)


def on_own_chromosome(calls: pd.DataFrame) -> pd.Series:
    """Whether each row's symbol, in any case, is that of a gene on its chromosome."""
    return resolved_genes(calls).map(_chromosome_of()) == calls.chrom.astype(object)


def spelled_as_symbol(name: str) -> str:
    """A date as the symbol table spells it (`2-SEP`), and "" for a blank or an Ensembl id."""
    if is_blank(name) or name.startswith("ENSG0"):
        return ""
    if match := re.fullmatch(r"\d{4}-(0\d|1[0-2])-0?(\d+)([ T]00:00:00)?", name):
        return f"{match[2]}-{_MONTHS[int(match[1])]}"
    day_first = re.sub(r"^(Mar|Sep|Dec|Oct|Feb|Nov|Apr)-(\d\d?)$", r"\2-\1", name)
    return re.sub(r"^0(?=\d-[A-Za-z]{3}$)", "", day_first)


def with_settled_genes(
    calls: pd.DataFrame, build: str
) -> tuple[pd.DataFrame, dict[str, pd.Series], list[str]]:
    """Settle by position the genes that `resolved_genes` could not: the calls, their faults, and notes."""
    open_rows = calls[~is_among(calls.gene, _chromosome_of().index)]
    name, is_coding = open_rows.gene, open_rows.consequence != "noncoding"
    is_date = by_value(name, lambda text: bool(_DATE.fullmatch(text.upper())), bool)
    in_exon = genes_at(open_rows, build)
    in_gene = in_exon.mask(in_exon == "", genes_at(open_rows, build, introns=True))
    meanings = by_value(name, approved_meanings, object).tolist()
    is_old_name = pd.Series(list(map(bool, meanings)), name.index, bool)
    means_gene = pd.Series(
        [gene in own for gene, own in zip(in_gene.tolist(), meanings, strict=True)], name.index, bool
    )
    # An intron names the gene only where the row's own name does not speak against it.
    trusts_intron = is_date | (name == "") | means_gene
    found = in_gene.where(trusts_intron, in_exon.where(is_coding, ""))
    needs_gene = is_date | (is_coding & ((name == "") | is_old_name))
    is_lost = needs_gene & (found == "")
    kept_name = name.mask(name == "", NO_GENE)
    gene = with_values(calls.gene, found.mask(found == "", kept_name))
    faults = {
        "the gene symbol became a date or number, and the position does not tell the gene": is_lost & is_date,
        "no gene symbol, and no known gene at the position": is_lost & (name == ""),
        "an old gene symbol that neither the chromosome nor the position settles": is_lost,
    }
    unknown = name[(found == "") & ~is_lost & is_coding].unique()
    notes = []
    if len(unknown):
        notes.append(f"Symbols that HGNC does not know were kept as they are: {some(unknown)}.")
    faults = {reason: rows.reindex(calls.index, fill_value=False) for reason, rows in faults.items()}
    return calls.assign(gene=gene), faults, notes


@remembered
def _chromosome_of() -> pd.Series:
    """By approved symbol."""
    return symbol_table().drop_duplicates("approved").set_index("approved").chrom
