"""Which genome a file says that it is on."""

import re

from driverlab.errors import InputError

CHR1_LENGTHS = {247249719: "NCBI36", 249250621: "GRCh37", 248956422: "GRCh38", 248387328: "T2T-CHM13"}
SHORTEST_WHOLE_CHR1 = 30_000_000  # a shorter one is a piece, cut out for a test or a panel
_HUMAN = re.compile(r"hg1[89]|hg38|GRCh3[78]|(?<![a-z0-9])b3[78]|hs37d5|CHM13", re.IGNORECASE)
# The assemblies of the animals that cancers are studied in.
_ANIMAL = re.compile(
    r"(?<![a-z0-9])(mm(9|10|39)|GRC[mrz]\d+|NCBIM3\d|rn[4-7]|m?Rnor|mRatBN|canFam|danRer|felCat|susScr|rheMac"
    r"|Mus.musculus|Rattus|Canis|Danio)(?![a-z])",
    re.IGNORECASE,
)


def refuse_if_animal(genome: str, name: str) -> None:
    if (animal := _ANIMAL.search(genome)) and not _HUMAN.search(genome):
        raise InputError(
            f"{name} is not human: it names the genome {animal[0]}. Only human tumours can be read."
        )


def stated_build(meta: str, name: str) -> str:
    """From a VCF's header. A contig's length is better evidence than the name of the reference."""
    contig = re.search(r"##contig=<ID=(?:chr)?1,.*?length=(\d{1,12})", meta)
    length = int(contig[1]) if contig else 0
    if length in CHR1_LENGTHS:
        return CHR1_LENGTHS[length]
    lines = re.findall(r"##(?:reference|assembly|VEP|SnpEffCmd)=.*", meta)
    genome = " ".join([*lines, *re.findall(r"##contig=.*?(?:assembly|species)=(.*)", meta)[:1]])
    refuse_if_animal(genome, name)
    if length > SHORTEST_WHOLE_CHR1:
        raise InputError(
            f"{name} is not human, or is on neither GRCh37 nor GRCh38: its chromosome 1 has {length:,} bases."
        )
    human = _HUMAN.search(genome)
    return human[0] if human else ""
