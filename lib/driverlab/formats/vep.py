"""The CSQ field of Ensembl's VEP, and the ANN field of SnpEff, which is laid out the same way."""

import re
from operator import itemgetter

from driverlab.errors import InputError
from driverlab.formats.records import Record
from driverlab.formats.text import plain_name
from driverlab.formats.transcripts import Annotation, Effect
from driverlab.formats.variants import trimmed

_LAYOUT = re.compile(r"(?:Format:|Functional annotations:)\W*(.*\|.*?)[ '\"]*>")
# For each field of an Effect and what else is needed, VEP's name and then SnpEff's.
_FIELDS = {
    "gene": ["symbol", "genename", "gene"],
    "words": ["consequence", "annotation"],
    "change": ["hgvspshort", "hgvsp"],
    "biotype": ["biotype", "transcriptbiotype"],
    "mane": ["maneselect", "mane"],
    "canonical": ["canonical"],
    "pick": ["pick"],
    "feature": ["featuretype"],
    "amino_acids": ["aminoacids"],
    "residue": ["proteinposition"],
    "allele": ["allele"],
    "allele_number": ["allelenum"],
}
_SUBSTITUTION = re.compile(r"[A-Z*](/[A-WY*])?")


def annotation(infos: dict[str, str]) -> Annotation | None:
    """From the INFO lines of a header, whatever the field is called. CSQ is preferred."""
    for key in sorted(infos, key=lambda key: key != "CSQ"):
        layout = _LAYOUT.search(infos[key])
        headings = [heading.strip() for heading in layout[1].split("|")] if layout else []
        if set(_FIELDS["words"]).intersection(map(plain_name, headings)):
            # Here AF is the frequency in 1000 Genomes, and not the share of the tumour's reads.
            labels = ["CSQ AF" if heading == "AF" else heading for heading in headings]
            return Annotation(labels, _Layout(key, headings).effects)
    return None


def refuse_tab_output(headings: list[str], name: str) -> None:
    if {"uploadedvariation", "location", "allele"} <= set(map(plain_name, headings)):
        raise InputError(
            f"{name} is VEP's tab output, which has lost the caller's filters and genotypes. "
            "Run VEP again with --vcf."
        )


class _Layout:
    def __init__(self, key: str, headings: list[str]) -> None:
        names = [plain_name(heading) for heading in headings]
        self._key, self._width, self._is_snpeff = key, len(names), "annotation" in names
        # A field that the layout lacks is read from an empty cell after the last.
        place = {
            field: next((names.index(name) for name in spellings if name in names), self._width)
            for field, spellings in _FIELDS.items()
        }
        self._allele, self._allele_number = place.pop("allele"), place.pop("allele_number")
        self._fields = itemgetter(*place.values())

    def effects(self, record: Record, index: int) -> list[Effect]:
        if not (text := record.info.get(self._key)):
            return []
        entries = [entry.split("|", self._width - 1) for entry in text.split(",")]
        for cells in entries:
            cells += [""] * (self._width + 1 - len(cells))
        return [self._effect(cells) for cells in self._of_allele(entries, record, index)]

    def _effect(self, cells: list[str]) -> Effect:
        gene, words, change, biotype, mane, canonical, pick, feature, amino_acids, residue = self._fields(
            cells
        )
        if feature not in ("Transcript", "transcript", ""):
            biotype = biotype if biotype != "protein_coding" and biotype else feature
        if not change and _SUBSTITUTION.fullmatch(amino_acids):  # VEP run without --hgvs
            number = residue.partition("/")[0]
            change = amino_acids[0] + number + amino_acids[-1] if number.isdigit() else ""
        return Effect(gene, words, change, biotype, mane, canonical, pick, cells)

    def _of_allele(self, entries: list[list[str]], record: Record, index: int) -> list[list[str]]:
        """A record that was split after annotation still has the entries of all its alleles."""
        is_alone = len(record.alts) == 1
        if not is_alone and entries[0][self._allele_number]:
            return [cells for cells in entries if cells[self._allele_number] == str(index + 1)]
        ref, alt = record.ref.upper(), record.alts[index].upper()
        names = [cells[self._allele].upper() for cells in entries]
        for spelling in self._spellings(ref, alt, record.alts):
            if spelling in names:
                return [cells for cells, name in zip(entries, names, strict=True) if name == spelling]
        # An indel may have been shifted since. A substitution with another base is another allele.
        may_be_renamed = len(ref) != len(alt) or names[0] not in ("A", "C", "G", "T", "-")
        return entries if is_alone and len(set(names)) == 1 and may_be_renamed else []

    def _spellings(self, ref: str, alt: str, alts: list[str]) -> list[str]:
        """SnpEff names an allele as ALT does. VEP cuts off a first base that an indel's alleles share."""
        if len(ref) == len(alt) == len(alts) == 1:
            return [alt]
        alleles = [ref, *(allele.upper() for allele in alts if allele != "*")]
        is_cut = len({allele[:1] for allele in alleles}) == 1 and len(set(map(len, alleles))) > 1
        cut = alt[1:] or "-"
        return [cut if is_cut and not self._is_snpeff else alt, alt, trimmed(ref, alt)[2]]
