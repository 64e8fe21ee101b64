"""What other programs call each column of a table of mutations."""

import pandas as pd

from driverlab.datasets.nbdriver import DESCRIPTIVE_FEATURES
from driverlab.errors import InputError
from driverlab.formats.text import as_text, by_value, is_blank, plain_name, some

# Headings as `plain_name` gives them, the most trusted first.
_HEADINGS = {
    "sample": "tumorsamplebarcode tumoursamplebarcode icgcsampleid sampleid sample samplename samplebarcode "
    "sampleidentifier tumorsampleid tumorsample tumoursample tumorid tumourid tumorname tumor tumour barcode",
    "patient": "patientid patient patientidentifier icgcdonorid bcrpatientbarcode patientbarcode "
    "casesubmitterid casessubmitterid donorid donor subjectid participantid",
    "case_id": "caseid casescaseid",  # in the GDC's files a UUID, beside the patient's barcode
    "panel": "genepanel genepanelid seqassayid panel",
    "cancer_type": "cancertype oncotreecode tumortype tumourtype projectcode projectid",
    "gene": "hugosymbol symbol genesymbol hgncsymbol genename generefgene gene",
    "chrom": "chromosome chrom chr chromosomename seqnames contig",
    "pos": "startposition chromosomestart pos position start startpos",
    "ref": "referenceallele referencegenomeallele ref refallele reference",
    "alt": "tumorseqallele2 mutatedtoallele alt altallele alternateallele alternativeallele alternate mut "
    "mutantallele variantallele varallele tumorseqallele tumorallele newbase",
    "other_allele": "tumorseqallele1",
    "variant_class": "variantclassification consequence consequencetype exonicfuncrefgene effect "
    "variantclass mutationtype",
    "region": "funcrefgene",  # where ANNOVAR has no exonic effect
    "protein_change": "hgvspshort proteinchange aminoacidchange aamutation aachange aachangerefgene hgvsp",
    "build": "ncbibuild assemblyversion genomebuild build assembly referencegenome",
    "filter": "filter",
    "status": "mutationstatus",
    "validation": "validationstatus",
    "canonical": "canonical",
    "context": "context refcontext flankingbps",
    "flags": "flags",
    "common": "common",
    "population_frequency": "populationfrequency gnomadaf gnomadeaf exacaf gmaf",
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
KNOWN = frozenset(name for names in HEADINGS.values() for name in names)
REQUIRED = {
    "chrom": "Chromosome",
    "pos": "Start_Position",
    "ref": "Reference_Allele",
    "alt": "Tumor_Seq_Allele2",
}


class NoMutationTable(InputError):
    """The file has none of the columns of a table of mutations."""


def find_column(table: pd.DataFrame, names: list[str]) -> pd.Series | None:
    """As text, the first of these columns that holds any value, or else the first that is there."""
    headings = [plain_name(heading) for heading in table.columns]
    first = None
    for place in (place for name in names for place, heading in enumerate(headings) if heading == name):
        column = as_text(table.iloc[:, place])
        if not all(map(is_blank, column[:100])) or not by_value(column, is_blank, bool).all():
            return column
        first = column if first is None else first
    return first


def under_short_names(table: pd.DataFrame, name: str) -> pd.DataFrame:
    """The columns of `HEADINGS` that a table has, as text."""
    headings = table.attrs.pop("headings", table.columns)
    found = {column: find_column(table, names) for column, names in HEADINGS.items()}
    calls = {column: values for column, values in found.items() if values is not None}
    for column, stand_in in [("sample", "patient"), ("sample", "case_id"), ("alt", "other_allele")]:
        if column not in calls and stand_in in calls:
            calls[column] = calls[stand_in]
    if "region" in calls and "variant_class" in calls:
        calls["variant_class"] = calls["variant_class"] + ";" + calls.pop("region")
    missing = [f"{heading} (or {column})" for column, heading in REQUIRED.items() if column not in calls]
    if missing:
        fault = NoMutationTable if len(missing) == len(REQUIRED) else InputError
        raise fault(f"{name} has no column {', '.join(missing)}. Its headings are: {some(headings, 12)}.")
    return pd.DataFrame(calls, copy=False)
