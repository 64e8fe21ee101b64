"""VCF, bare or annotated by VEP or SnpEff, as one row per tumour and alternative allele."""

import re
from pathlib import Path

import pandas as pd

from driverlab.errors import InputError
from driverlab.formats.columns import HEADINGS
from driverlab.formats.delimited import Header, split
from driverlab.formats.effects import CONSEQUENCE_RANK, consequence_of
from driverlab.formats.tables import read_table
from driverlab.formats.text import TEXT, by_value, plain_name
from driverlab.formats.variants import trimmed

FIXED = ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO"]
CHR1_LENGTHS = {"247249719": "NCBI36", "249250621": "GRCh37", "248956422": "GRCh38"}
_NORMAL_NAME = re.compile(
    r"(^|[-_. ])(normal|germline|blood|control)|(^|[-_. \d])(N|NORM)\d?$|^TCGA-\w\w-\w{4}-1\d", re.IGNORECASE
)
_ANNOTATED = ["gene", "variant_class", "protein_change", "sift", "polyphen", "cadd", "condel", "biotype"]
_FIELDS = {column: HEADINGS[column] for column in [*_ANNOTATED, "population_frequency", "am_pathogenicity"]}
_FIELDS |= {"variant_class": ["consequence", "annotation"], "biotype": ["biotype", "transcriptbiotype"]}


def vcf_header(lines: list[str], name: str) -> Header | None:
    """The #CHROM line among a file's first lines, or None if the file is no VCF."""
    for row, line in enumerate(lines, 1):
        if line.upper().startswith("\t".join(FIXED)):
            names = split(line.rstrip(), "\t")
            return Header(row, FIXED + names[len(FIXED) :])
    if lines and lines[0].startswith("##fileformat=VCF"):
        raise InputError(f"{name} is a VCF with no #CHROM line between tabs. It is cut off or damaged.")
    return None


def read_vcf(path: Path, header: Header, lines: list[str]) -> tuple[pd.DataFrame, list[str], list[str]]:
    """The calls, the tumours, and notes. A file with no sample columns has one tumour, named ""."""
    meta = "\n".join(lines[: header.row])
    if len(set(header.names)) < len(header.names):
        raise InputError(f"{path.name} names a sample twice.")
    records = read_table(path, header=header)
    calls = records[["#CHROM", "POS", "REF", "FILTER"]].set_axis(["chrom", "pos", "ref", "filter"], axis=1)
    calls = calls.assign(alt=records.ALT.str.split(",")).explode("alt").astype(TEXT)
    number = calls.groupby(level=0).cumcount() + 1
    records = records.loc[calls.index]
    calls = calls.assign(build=_stated_build(meta), status="", **_annotations(records, number, meta))
    carriers = {name: _carries(records, name, number) for name in header.names[len(FIXED) + 1 :]}
    if not carriers:
        return calls.assign(sample=""), [""], []
    normals = _normals(carriers, meta, calls["filter"].isin(["PASS", "."]))
    tumours = {name: carries for name, carries in carriers.items() if name not in normals}
    if len(normals) == 1 and (germline := carriers[normals[0]]) is not None:
        calls.loc[germline, "status"] = "germline"
    if len(tumours) == 1 and next(iter(tumours.values())) is None:  # Strelka writes no genotypes
        tumours = dict.fromkeys(tumours, pd.Series(True, calls.index))
    called = {name: carries for name, carries in tumours.items() if carries is not None}
    if len(calls) and not called:
        raise InputError(f"{path.name} has no genotypes (GT) to tell which of its samples has each variant.")
    in_none = ~pd.DataFrame({name: rows.to_numpy() for name, rows in called.items()}, range(len(calls))).any(
        axis=1
    )
    parts = [calls[carries].assign(sample=name) for name, carries in called.items()]
    parts.append(calls[in_none.to_numpy()].assign(sample=next(iter(tumours)), status="wildtype"))
    notes = [
        f"In {path.name}, {name} was taken as normal tissue." for name in normals if name.upper() != "NORMAL"
    ]
    return pd.concat(parts).sort_index(kind="stable"), list(tumours), notes


def _stated_build(meta: str) -> str:
    """A contig's length is better evidence than the name of the reference."""
    length = re.search(r"##contig=<ID=(?:chr)?1,.*?length=(\d+)", meta)
    name = re.search(r"##(?:reference|assembly)=.*?(hg1[89]|hg38|GRCh3[78]|b37|hs37d5)", meta, re.IGNORECASE)
    return CHR1_LENGTHS.get(length[1] if length else "", name[1] if name else "")


def _carries(records: pd.DataFrame, sample: str, number: pd.Series) -> pd.Series | None:
    """Whether the sample's genotype holds each allele. None if it has no genotypes."""
    genotype = (
        records[sample].str.replace(":.*", "", regex=True).where(records.FORMAT.str.match("GT(:|$)"), "")
    )
    if not genotype.str.contains(r"\d").any():
        return None
    pairs = genotype + " " + number.astype(TEXT).to_numpy()
    return by_value(pairs, lambda pair: pair.split(" ")[-1] in re.split("[/| ]", pair)[:-1], bool)


def _normals(carriers: dict[str, pd.Series | None], meta: str, passed: pd.Series) -> list[str]:
    """The samples that are no tumours: by the header, by name, or as the one of two that has no variants."""
    names = list(carriers)
    stated = set(re.findall(r"^##(?:normal_sample=|PEDIGREE=.*Original=)([^,>\n]+)", meta, re.MULTILINE))
    tumours = set(re.findall(r"^##tumor_sample=(.+)", meta, re.MULTILINE)).intersection(names)
    counts = {name: rows[passed].sum() for name, rows in carriers.items() if rows is not None}
    guesses = [
        [name for name in names if name in stated or (tumours and name not in tumours)],
        [name for name in names if _NORMAL_NAME.search(name)],
        [name for name, count in counts.items() if len(names) == 2 and count < 0.02 * max(counts.values())],
    ]
    return next((guess for guess in guesses if 0 < len(guess) < len(names)), [])


def _annotations(records: pd.DataFrame, number: pd.Series, meta: str) -> dict[str, pd.Series]:
    """Columns from the chosen transcript of each allele, if the header describes VEP's or SnpEff's field."""
    layouts = re.findall(r"##INFO=<ID=(\w+),.*?(?:Format:|Functional annotations:)\W*(.*\|.*?)[ '\"]*>", meta)
    for key, layout in sorted(layouts, key=lambda found: found[0] != "CSQ"):
        fields = [plain_name(field) for field in layout.split("|")]
        if {"consequence", "annotation"}.intersection(fields):
            info = records.INFO.str.extract(f"(?:^|;){key}=([^;]*)")[0].fillna("")
            rows = zip(info, records.REF, records.ALT, number, strict=True)
            effects = [_as_columns(_chosen_effect(fields, *row)) for row in rows]
            table = pd.DataFrame(effects, records.index, list(_FIELDS), TEXT)
            return {column: table[column] for column in table if (table[column] != "").any()}
    return {}


def _chosen_effect(fields: list[str], text: str, ref: str, alts: str, number: int) -> dict[str, str]:
    effects = [dict(zip(fields, effect.split("|"), strict=False)) for effect in text.split(",")]
    if "," in alts:
        effects = _of_allele(effects, ref.upper(), alts.upper().split(","), number)
    return min(effects, key=_rank, default={})


def _of_allele(effects: list[dict[str, str]], ref: str, alts: list[str], number: int) -> list[dict[str, str]]:
    """SnpEff names an allele as ALT does. VEP cuts off a first base that all alleles of an indel share."""
    if "allelenum" in effects[0]:
        return [effect for effect in effects if effect.get("allelenum") == str(number)]
    alt, alleles = alts[number - 1], [ref, *(allele for allele in alts if allele != "*")]
    is_cut = len({allele[:1] for allele in alleles}) == 1 and len(set(map(len, alleles))) > 1
    name = (alt[1:] or "-") if is_cut and "annotation" not in effects[0] else alt
    for spelling in (name, alt, trimmed(ref, alt)[2]):
        if own := [effect for effect in effects if effect.get("allele", "").upper() == spelling]:
            return own
    return []


def _rank(effect: dict[str, str]) -> tuple[bool, bool, bool, int]:
    """The picked transcript, else the worst effect among canonical ones, else among those that code."""
    biotype = _field(effect, "biotype")
    return (
        effect.get("pick") != "1",
        biotype not in ("protein_coding", "Coding", "")
        or effect.get("featuretype", "").lower() not in ("transcript", ""),
        effect.get("canonical") != "YES",
        CONSEQUENCE_RANK[consequence_of(_field(effect, "variant_class"))],
    )


def _field(effect: dict[str, str], column: str) -> str:
    return next((effect[name] for name in _FIELDS[column] if effect.get(name)), "")


def _as_columns(effect: dict[str, str]) -> dict[str, str]:
    columns = {column: _field(effect, column) for column in _FIELDS}
    amino_acids, residue = effect.get("aminoacids", ""), effect.get("proteinposition", "").split("/")[0]
    if (
        not columns["protein_change"]
        and re.fullmatch(r"[A-Z*](/[A-WY*])?", amino_acids)
        and residue.isdigit()
    ):
        columns["protein_change"] = amino_acids[0] + residue + amino_acids[-1]  # VEP run without --hgvs
    return columns
