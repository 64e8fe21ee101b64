"""The tumour that a file stands for, where the file itself does not name one."""

import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import PurePosixPath

SUFFIX = re.compile(r"\.(maf|vcf|tsv|csv|txt|xlsx|snp|indel|hc)(\.b?gz)?$", re.IGNORECASE)
# Words that tell one tumour's files apart: the kind of variant, the caller, the chromosome.
_PART = re.compile(
    r"(somatic)?(snvs?|snps?|indels?|mnvs?)|chr(\d\d?|[XY])|(strelka|mutect|varscan|muse|tnhaplotyper)2?"
    r"|vardict|freebayes|lofreq|pindel|caveman|somaticsniper|tnscope|deepsomatic|octopus|lancet|dragen|manta",
    re.IGNORECASE,
)
# Words that the steps of a pipeline add.
_STEP = re.compile(
    r"somatic|filter(ed)?|hard|pass(ed)?|hc|raw|final|sorted|vep|snpeff|ann|annot(ated)?|funcotated|annovar"
    r"|avinput|multianno|hg19|hg38|grch3[78]|vcf|maf|variants?|calls|calling|results|annotation",
    re.IGNORECASE,
)
_TOKEN = re.compile(r"([._-]*)([^._-]+)")
# What programs write where they are given no name. bcftools numbers the repeats when it merges files.
_NO_NAME = re.compile(r"|__UNKNOWN__|unknown|none|(\d+:)?(TUMOU?R(_sample)?|SAMPLE|PRIMARY)", re.IGNORECASE)
_FIRST_SAMPLE = re.compile(r"(TUMOU?R|SAMPLE)_?1", re.IGNORECASE)  # no name, if no file has another


def given_tumours(files: list[str], tumour_of_file: Mapping[str, str]) -> dict[str, str]:
    """The tumour that the user gives for each file. Either path may lack the other's first folders."""
    exact = {_tails(path)[0]: tumour for path, tumour in tumour_of_file.items()}
    by_tail = defaultdict(set)
    for path, tumour in exact.items():
        for tail in _tails(path):
            by_tail[tail].add(tumour)
    found = {}
    for file in files:
        tumours = [exact[tail] for tail in _tails(file) if tail in exact][:1] or list(by_tail[file])
        if len(tumours) == 1:
            found[file] = tumours[0]
    return found


def _tails(path: str) -> list[str]:
    parts = path.replace("\\", "/").split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def names_in_file(file: str, tumours: list[str], given: str, is_whole: bool) -> dict[str, str]:
    """New names for a lone file's tumours. TUMOR stays, and so does a gap in a column of names."""
    if given and len(tumours) == 1:
        return {tumours[0]: given}
    return dict.fromkeys(["__UNKNOWN__", ""] if is_whole else ["__UNKNOWN__"], _stems([file])[file])


def names_in_folder(
    tumours_in: Mapping[str, list[str]], tumour_of_file: Mapping[str, str]
) -> dict[str, dict[str, str]]:
    """By file, new names for its tumours: the user's, else that in its sister files, else its own."""
    stems, given = _stems(list(tumours_in)), given_tumours(list(tumours_in), tumour_of_file)
    everyone = set().union(*tumours_in.values())
    unnamed = set(filter(_NO_NAME.fullmatch, everyone))
    if len(everyone) == 1:
        unnamed.update(filter(_FIRST_SAMPLE.fullmatch, everyone))
    named_by_stem = defaultdict(set)
    for file, tumours in tumours_in.items():
        named_by_stem[stems[file]].update(set(tumours) - unnamed)

    names: dict[str, dict[str, str]] = {}
    for file, tumours in tumours_in.items():
        stem, named = stems[file], named_by_stem[stems[file]]
        if len(tumours) != 1:
            names[file] = {tumour: f"{stem}:{tumour}" for tumour in tumours if tumour and tumour in unnamed}
        elif file in given:
            names[file] = {tumours[0]: given[file]}
        elif tumours[0] in unnamed:
            names[file] = {tumours[0]: min(named) if len(named) == 1 else stem}
        else:
            names[file] = {}
    return names


def _stems(files: list[str]) -> dict[str, str]:
    """By relative path, the tumour: `P1` for `P1.strelka.somatic_snvs_VEP.ann.vcf`, and for its indels."""
    groups = defaultdict(list)
    for file in files:
        groups[_name(file, is_cut=True)].append(file)
    names: dict[str, str] = {}
    for name, group in groups.items():
        # In `run.snvs.P1` and `run.snvs.P2`, what follows is no suffix.
        tails = defaultdict(set)
        for file in group:
            parts = [
                word.lower() for _, word in _TOKEN.findall(file.replace("/", ".")) if _PART.fullmatch(word)
            ]
            tails[tuple(parts)].add(_name(file, is_cut=False))
        is_one = all(len(others - {name}) < 2 for others in tails.values())
        names |= {file: name if is_one else _name(file, is_cut=False) for file in group}
    return names


def _name(file: str, is_cut: bool) -> str:
    """Strelka's `P1/results/variants/somatic.snvs.vcf` has its tumour in a folder's name alone."""
    *folders, stem = PurePosixPath(SUFFIX.sub("", file)).parts or [file]
    names = [_without_steps(part, is_cut) for part in (*folders, stem)]
    return "/".join(dict.fromkeys(filter(None, names))) or stem


def _without_steps(text: str, is_cut: bool) -> str:
    """A name without the words for parts, or cut at the first of them; and without the steps at its end."""
    kept: list[tuple[str, str]] = []
    for separator, word in _TOKEN.findall(text):
        is_named = any(not _STEP.fullmatch(earlier) for _, earlier in kept)
        if is_cut and is_named and (_PART.fullmatch(word) or word == "vs"):  # sarek writes TUMOUR_vs_NORMAL
            break
        if not _PART.fullmatch(word):
            kept.append((separator, word))
    while kept and _STEP.fullmatch(kept[-1][1]):
        kept.pop()
    return "".join(map("".join, kept)).lstrip("._-")
