"""What a VCF's caller says of each allele: who has it, whether it passes, and whether it is somatic."""

import re
from collections.abc import Iterator
from functools import lru_cache

from driverlab.formats.records import Record
from driverlab.formats.text import is_blank, plain_name

PASSING = frozenset(
    {"pass", "passed"}
    | {"wga", "nativewgamix"}  # MC3's marks for amplified DNA describe the sample, and fail no call
    | {"tier1", "tier2", "tier3", "tier4"}  # MuSE's levels of confidence, as far as the GDC keeps them
    | {"keep", "site"}  # MuTect's judgement, and Mutect2's word for an allele with no filter of its own
)
UNFILTERED = "FilterMutectCalls_not_run"
IN_NORMAL, IN_NO_TUMOUR = "in the normal", "in no tumour"  # the values of the column `genotype`
OWN_SHARE = 0.9  # of the calls that only one sample of a pair has, the least that are the tumour's
FEWEST_READS = 3  # for an allele that no genotype holds. Pindel writes 0/0 below a fifth of the reads.
NORMAL_SHARE = 0.2  # of the tumour's share of reads. A normal with more has the allele too.
# SS as VarScan, SomaticSniper, MuSE and MuTect number it. They disagree on 4, and 5 is unknown.
_NUMBERED_STATUS = {"0": "Wildtype", "1": "Germline", "2": "Somatic", "3": "LOH"}
_VARDICT_STATUS = {"Germline": "Germline", "AFDiff": "Germline", "Deletion": "Wildtype"}
_VARDICT_STATUS |= {"StrongLOH": "LOH", "LikelyLOH": "LOH", "LOH": "LOH"}
_NO_ALT = ("0/0:", "./.", "0|0:")


@lru_cache(10_000)
def passes(words: str, passing: frozenset[str] = PASSING) -> bool:
    return all(is_blank(word) or plain_name(word) in passing for word in re.split(r"\s*[;,|]\s*", words))


def with_filters_run(records: Iterator[Record], meta: str) -> Iterator[Record]:
    """Until FilterMutectCalls has run, every candidate of Mutect2 has an empty FILTER, germline or not."""
    if "##filtering_status=Warning: unfiltered" not in meta or "##filtering_status=These calls" in meta:
        return records
    return (record._replace(filter=UNFILTERED) if is_blank(record.filter) else record for record in records)


def filters(record: Record, index: int, tumour: int | None) -> str:
    """The site's FILTER, with what this allele fails (Mutect2's AS_FilterStatus) and this sample (FT)."""
    failed = []
    if by_allele := record.info.get("AS_FilterStatus"):
        statuses = by_allele.split("|")
        # After a record is split, nothing tells whose each is.
        own = [statuses[index]] if len(statuses) == len(record.alts) else statuses
        if not any(map(passes, own)):
            failed += own[0].split(",")
    if tumour is not None and "FT" in record.keys and not passes(by_sample := record.field(tumour, "FT")):
        failed.append(by_sample)
    if not failed:
        return record.filter
    words = [*record.filter.split(";"), *failed]
    return ";".join(dict.fromkeys(word for word in words if not passes(word)))


def status(record: Record, tumour: int | None) -> str:
    """The caller's word on the allele's origin, as a MAF's Mutation_Status has it; "" if it has none."""
    info = record.info
    number = record.field(tumour, "SS") if tumour is not None else ""
    if word := _NUMBERED_STATUS.get(number) or _NUMBERED_STATUS.get(info.get("SS", "")):
        return word
    if info.get("NT") in ("het", "hom") or info.get("GermlineStatus", "").startswith("Germline"):
        return "Germline"  # Strelka's genotype of the normal, and DRAGEN's tag without one
    return _VARDICT_STATUS.get(info.get("STATUS") or info.get("SS", ""), "")


def holders(record: Record, index: int) -> list[int]:
    """The samples whose genotype holds an ALT (from 0)."""
    if record.keys.get("GT") != 0:  # it comes first, if it is there
        return []
    return [
        sample
        for sample, cell in enumerate(record.samples)
        if not cell.startswith(_NO_ALT) and index + 1 in _alleles(cell.partition(":")[0])
    ]


def is_genotyped(record: Record, sample: int) -> bool:
    return record.keys.get("GT") == 0 and bool(_alleles(record.samples[sample].partition(":")[0]))


@lru_cache(1_000)
def _alleles(genotype: str) -> frozenset[int]:
    return frozenset(map(int, re.findall(r"\d{1,6}", genotype)))


def reads(record: Record, sample: int, index: int) -> tuple[int, float] | None:
    """The number and share of a sample's reads that have an ALT, if AD tells."""
    depths = record.field(sample, "AD").split(",")
    if "RD" in record.keys and len(depths) == len(record.alts):  # VarScan counts the reference apart
        depths = [record.field(sample, "RD"), *depths]
    if len(depths) != len(record.alts) + 1 or not all(map(str.isdecimal, depths)):
        return None
    count = int(depths[index + 1])
    return count, count / max(sum(map(int, depths)), 1)
