"""What other programs call each column of a table of mutations, and a user's own word on that."""

import re
from collections.abc import Mapping, Sequence

import pandas as pd

from driverlab.datasets.nbdriver import DESCRIPTIVE_FEATURES
from driverlab.errors import InputError
from driverlab.formats.frequencies import frequency_places
from driverlab.formats.text import as_text, by_value, is_blank, plain_name, some

Columns = Mapping[str, str] | str  # by short name, the heading; or as text, `ref=WT, alt=MT`
# Headings as `plain_name` gives them, the most trusted first. Private ones are for `columns=`.
_HEADINGS = {
    "sample": "tumorsamplebarcode tumoursamplebarcode icgcsampleid sampleid sample samplename samplebarcode "
    "sampleidentifier tumorsampleid tumorsample tumoursample tumorid tumourid tumorname tumor tumour barcode",
    "patient": "patientid patient patientidentifier icgcdonorid bcrpatientbarcode patientbarcode "
    "casesubmitterid casessubmitterid donorid donor subjectid participantid",
    "case_id": "caseid casescaseid",  # in the GDC's files a UUID, beside the patient's barcode
    "panel": "genepanel genepanelid seqassayid panel",
    "cancer_type": "cancertype oncotreecode tumortype tumourtype projectcode projectid",
    "gene": "hugosymbol symbol genesymbol hgncsymbol genename gene",
    "chrom": "chromosome chrom chr chromosomename seqnames contig",
    "pos": "startposition chromosomestart pos position start startpos",
    "ref": "referenceallele referencegenomeallele ref refallele reference",
    "alt": "tumorseqallele2 mutatedtoallele alt altallele alternateallele alternativeallele alternate mut "
    "mutantallele variantallele varallele tumorseqallele tumorallele newbase var",
    "other_allele": "tumorseqallele1",
    "variant_class": "variantclassification consequence consequencetype effect variantclass mutationtype",
    "terms": "consequence",  # VEP's, beside a MAF's class
    "protein_change": "hgvspshort proteinchange aminoacidchange aamutation aachange hgvsp",
    "build": "ncbibuild assemblyversion genomebuild build assembly referencegenome",
    "filter": "filter judgement",
    "status": "mutationstatus somaticstatus",
    "validation": "validationstatus",
    "mane": "maneselect mane",
    "canonical": "canonical",
    "pick": "pick",
    "context": "context refcontext flankingbps",
    "flags": "flags",
    "common": "common",
    "population_frequency": "populationfrequency",  # `frequencies` knows the others
    "sift": "sift",
    "polyphen": "polyphen",
    "cadd": "cadd caddphred",
    "condel": "condel",
    "am_pathogenicity": "ampathogenicity alphamissensescore alphamissensepathogenicity alphamissense",
    "biotype": "biotype",
    **{feature: plain_name(feature) for feature in DESCRIPTIVE_FEATURES},
    "GERP": "gerp gerprs",
    "CHASM": "chasm cancerdriverscoreoneminuschasm",
}
HEADINGS = {column: names.split() for column, names in _HEADINGS.items()}
SCORES = ["population_frequency", "sift", "polyphen", "cadd", "condel", "am_pathogenicity"]
SCORES += DESCRIPTIVE_FEATURES


def given_columns(columns: Columns | None) -> dict[str, str]:
    """By short name, the heading that the user gives. A name may also be a heading that is known here."""
    if isinstance(columns, str):
        entries = re.split(r",\s*(?=\w+\s*=)", columns.strip()) if columns.strip() else []
        if unpaired := [entry for entry in entries if "=" not in entry]:
            raise InputError(f"A column is given as NAME=HEADING, such as ref=WT, not as {unpaired[0]!r}.")
        columns = dict(entry.split("=", 1) for entry in entries)
    return {_short_name(name): str(heading).strip() for name, heading in (columns or {}).items()}


def _short_name(name: str) -> str:
    for column, headings in HEADINGS.items():
        if plain_name(name) in (plain_name(column), *headings):
            return column
    choices = [column for column in HEADINGS if column not in DESCRIPTIVE_FEATURES]
    raise InputError(
        f"There is no column called {name.strip()!r}. The names are: {some(choices, len(choices))}."
    )


def find_places(headings: Sequence[object], given: Mapping[str, str]) -> dict[str, list[int]]:
    """By short name, the places of the headings that may hold it, the most trusted first."""
    plain = [plain_name(heading) for heading in headings]
    places_of: dict[str, list[int]] = {}
    for place, name in enumerate(plain):
        places_of.setdefault(name, []).append(place)
    found = {
        column: [place for name in names for place in places_of.get(name, [])]
        for column, names in HEADINGS.items()
    }
    found["population_frequency"] += frequency_places(plain)
    for column, heading in given.items():
        exact = [place for place, other in enumerate(headings) if other == heading]
        if places := exact or places_of.get(plain_name(heading)):
            found[column] = places
    return {column: places for column, places in found.items() if places}


def first_filled(table: pd.DataFrame, places: list[int]) -> pd.Series | None:
    """As text, the first of these columns that holds any value, or else the first."""
    columns = (as_text(table.iloc[:, place]) for place in places)
    if len(places) < 2:
        return next(columns, None)
    return next(filter(holds_a_value, columns), as_text(table.iloc[:, places[0]]))


def holds_a_value(column: pd.Series) -> bool:
    return not all(map(is_blank, column[:100])) or not by_value(column, is_blank, bool).all()


def find_column(table: pd.DataFrame, names: list[str]) -> pd.Series | None:
    """As text, the first of these columns that holds any value, or else the first that is there."""
    headings = [plain_name(heading) for heading in table.columns]
    return first_filled(
        table, [place for name in names for place, other in enumerate(headings) if other == name]
    )


def find_matching(table: pd.DataFrame, pattern: str) -> pd.Series | None:
    """Like `find_column`, for headings that a producer decorates with a version or a gene model."""
    names = [name for name in map(plain_name, table.columns) if re.fullmatch(pattern, name)]
    return find_column(table, names)
