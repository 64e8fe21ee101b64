"""Counting each mutation once: repeated rows, rows per transcript, and changes split base by base."""

import re
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
from Bio.Seq import reverse_complement

from driverlab.cohort.exons import site_numbers
from driverlab.formats.effects import AMINO_ACID_OF, CONSEQUENCE_RANK, change_parts, substitution_effect
from driverlab.formats.text import TEXT, by_value, with_values
from driverlab.formats.transcripts import transcript_rank
from driverlab.formats.variants import POSITION_BITS
from driverlab.genetic_code import CODONS

SITE_BITS = POSITION_BITS + 5  # with the chromosome
_MARKS = ["biotype", "mane", "canonical", "pick"]  # of a transcript
_JOINED = ["pos", "ref", "alt", "consequence", "protein_change"]


def without_repeats(
    calls: pd.DataFrame, usual: pd.Index, as_read: pd.DataFrame
) -> tuple[pd.DataFrame, dict[str, pd.Series]]:
    """The calls, with each run of adjacent substitutions written on one of its rows; and the spare rows.

    Of a mutation's rows, one that is among the `usual` stays, else the first by `transcript_rank`.
    """
    tumour = pd.factorize(calls["sample"])[0]
    place = (tumour << SITE_BITS) + site_numbers(calls.chrom, calls.pos)
    order = np.argsort(place)
    is_close = np.diff(place[order]) <= 1
    near = np.sort(order[np.append(is_close, False) | np.append(False, is_close)])
    rows = calls.iloc[near].assign(place=place[near])
    rank = {
        "is_unusual": ~rows.index.isin(usual),
        "transcript": _transcript_ranks(rows, as_read.filter(_MARKS).take(rows.index)),
        "earliness": -change_parts(rows.protein_change).residue.fillna(0),  # the longest isoform comes first
    }
    rows = rows.assign(severity=by_value(rows.consequence, CONSEQUENCE_RANK.get, int), **rank)
    rows = rows.sort_values(["place", *rank], kind="stable")
    is_repeat = rows.duplicated(["place", "ref", "alt"])
    single = rows[~is_repeat]
    joined, parts = _joined_runs(single)
    # A file may hold a dinucleotide change both whole and in parts.
    whole = pd.concat([single.drop(parts.union(joined.index)), joined])
    twice = whole.index[whole.duplicated(["place", "ref", "alt"])]
    calls = calls.copy(deep=False)
    for column in _JOINED:
        calls[column] = with_values(calls[column], joined[column])
    faults = {
        "duplicate: the same mutation on another row or transcript": rows.index[is_repeat],
        "part of a change of adjacent bases, counted once": parts.union(twice),
    }
    return calls, {
        reason: pd.Series(calls.index.isin(labels), calls.index) for reason, labels in faults.items()
    }


def _transcript_ranks(rows: pd.DataFrame, as_read: pd.DataFrame) -> np.ndarray:
    words = rows.variant_class.where(rows.consequence == "noncoding", rows.consequence)
    marks = as_read.reindex(columns=_MARKS, fill_value="")
    kinds = pd.concat([words, marks], axis=1)
    kind = kinds.groupby(list(kinds), sort=False).ngroup().to_numpy()
    ranks = [transcript_rank(*one) for one in kinds.drop_duplicates().itertuples(index=False)]
    number = {rank: place for place, rank in enumerate(sorted(set(ranks)))}
    return np.array([number[rank] for rank in ranks], int)[kind]


def _joined_runs(rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.Index]:
    """Each run's worst row, rewritten as the whole change; and the labels of its other rows."""
    snvs = rows[rows.ref.isin(list("ACGT")) & rows.alt.isin(list("ACGT"))]
    snvs = snvs.assign(run=(snvs.place.diff() != 1).cumsum())
    snvs = snvs[snvs.run.duplicated(keep=False)]
    worst = snvs.sort_values(["run", "severity"], kind="stable").drop_duplicates("run")
    starts = np.flatnonzero(~snvs.run.duplicated())
    ref, alt, changes = "".join(snvs.ref), "".join(snvs.alt), snvs.protein_change.tolist()
    runs = [slice(*ends) for ends in zip(starts, [*starts[1:], len(snvs)], strict=False)]
    effects = [
        _in_one_codon(ref[run], alt[run], changes[run], change) or (consequence, change)
        for run, consequence, change in zip(runs, worst.consequence, worst.protein_change, strict=True)
    ]
    joined = worst.assign(
        place=snvs.place.to_numpy()[starts],
        pos=snvs.pos.to_numpy()[starts],
        ref=pd.array([ref[run] for run in runs], TEXT),
        alt=pd.array([alt[run] for run in runs], TEXT),
        consequence=pd.array([consequence for consequence, _ in effects], TEXT),
        protein_change=pd.array([change for _, change in effects], TEXT),
    )
    return joined, snvs.index.difference(worst.index)


def _in_one_codon(ref: str, alt: str, changes: list[str], worst: str) -> tuple[str, str] | None:
    """The joint effect of the substitutions in the worst one's codon: V600M beside V600E is V600K."""
    if not re.fullmatch(r"[A-Z*]\d+[A-Z*]", worst):
        return None
    before, residue = worst[0], int(worst[1:-1])
    in_codon = [place for place, change in enumerate(changes) if change[:-1] == worst[:-1]]
    if len(in_codon) < 2:
        return None
    old, new = ("".join(bases[place] for place in in_codon) for bases in (ref, alt))
    after = _joint_amino_acids(before, old, new, "".join(changes[place][-1] for place in in_codon))
    if len(after) != 1:
        return None
    return substitution_effect(before, after, residue), f"{before}{residue}{after}"


@cache
def _joint_amino_acids(before: str, ref: str, alt: str, singly: str) -> str:
    """What all the substitutions give, over each codon, offset and strand that explains what each gives."""
    strands = [(ref, alt, singly), (reverse_complement(ref), reverse_complement(alt), singly[::-1])]
    found = set()
    codons = [codon for codon in CODONS if AMINO_ACID_OF[codon] == before]
    for codon, at, (old, new, alone) in product(codons, range(4 - len(ref)), strands):
        if codon[at:].startswith(old):
            each = (codon[:i] + base + codon[i + 1 :] for i, base in enumerate(new, at))
            if "".join(map(AMINO_ACID_OF.__getitem__, each)) == alone:
                found.add(AMINO_ACID_OF[codon[:at] + new + codon[at + len(new) :]])
    return "".join(found)
