"""The Cohort's two tables of rows, from the reader's columns of text."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd
from Bio.Seq import reverse_complement

from driverlab.formats.columns import SCORES
from driverlab.formats.effects import change_parts
from driverlab.formats.text import by_value, is_blank
from driverlab.formats.verdicts import INHERITED_SIGNS, INHERITED_WORDS, may_be_inherited

_CORE = ["sample", "gene", "chrom", "pos", "ref", "alt", "consequence"]
_BASES = "ACGT"  # reversed, these are their complements
_BASE_NUMBERS = {base: number for number, base in enumerate(_BASES)}
_PLACE = ["file", "row", "sample"]
_VARIANT = ["gene", "chrom", "pos", "ref", "alt", "variant_class", "protein_change"]


def mutation_table(calls: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """The columns that `Cohort.mutations` documents. Text is Python's own, with None for what is missing.

    `calls` has the checked columns; the optional ones come from the `rows` as they were read.
    """

    def optional(name: str, function: Callable[[str], object], dtype: type) -> np.ndarray:
        return by_value(rows[name], function, dtype).to_numpy()[calls.index]

    table = {name: calls.pos.to_numpy() if name == "pos" else _objects(calls[name]) for name in _CORE}
    codes, distinct = pd.factorize(calls.protein_change)
    changes = pd.Series(distinct)
    parts = change_parts(changes)
    table["protein_change"] = changes.mask(changes == "").to_numpy(object, na_value=None)[codes]
    table["ref_aa"], table["residue"] = _objects(parts.ref_aa)[codes], parts.residue.array[codes]
    table["alt_aa"] = _objects(parts.alt_aa)[codes]
    if "context" in calls or "context" in rows:
        context = calls.context if "context" in calls else rows.context.take(calls.index)
        table["context"] = _centred(context, calls.ref)
    table |= {name: optional(name, _score, float) for name in SCORES if name in rows}
    if "biotype" in rows:
        table["biotype"] = optional("biotype", lambda text: text or None, object)
    if flags := next((name for name in ("filter", "flags") if name in rows), None):
        table["flags"] = optional(flags, _flags, object)
        table["common"] = optional(flags, lambda text: "common" in text, bool)
    if "common" in rows:
        is_common = optional("common", lambda text: text.upper() in ("TRUE", "1"), bool)
        table["common"] = is_common | table.get("common", False)
    return pd.DataFrame(table, copy=False)


def dropped_table(rows: pd.DataFrame, reasons: pd.Series) -> pd.DataFrame:
    """Dropped rows as they were written, with where they were and why they went.

    People share this table, and germline variants identify a patient. Such a row shows only where it was.
    """
    dropped = rows.filter([*_PLACE, *_VARIANT, *INHERITED_SIGNS]).take(reasons.index)
    is_private = may_be_inherited(dropped)
    is_private |= by_value(reasons, lambda reason: INHERITED_WORDS.search(reason) is not None, bool)
    # A VCF's line has a row for each of its alleles, and all give the site away.
    is_private = is_private.groupby([dropped[name] for name in ("file", "row") if name in rows]).transform(
        "any"
    )
    table = {
        name: dropped[name].to_numpy() if name == "row" else _objects(dropped[name], "")
        for name in _PLACE
        if name in rows
    }
    for name in _VARIANT:
        table[name] = _objects(dropped[name].mask(is_private, ""), "")
    return pd.DataFrame({**table, "reason": reasons.to_numpy()})


def _objects(column: pd.Series, empty: str | None = None) -> np.ndarray:
    codes, values = pd.factorize(column)
    return np.where(values == "", np.array(empty, object), values.to_numpy(object))[codes]


def _centred(context: pd.Series, ref: pd.Series) -> np.ndarray:
    """Each context on the strand that has the reference base in its middle, else None."""
    codes, distinct = pd.factorize(context)
    forward = pd.Series(distinct).str.upper()
    lengths, middles = forward.str.len(), np.full(len(forward), -1)
    for length in lengths[(lengths % 2 == 1) & (lengths > 1)].unique():
        bases = forward[lengths == length].str[length // 2 : length // 2 + 1]
        middles[bases.index] = by_value(bases, lambda base: _BASE_NUMBERS.get(base, -1), int)
    middle = middles[codes]
    base = by_value(ref, _BASE_NUMBERS.get, float).to_numpy()
    found = np.where(middle == base, forward.to_numpy(object)[codes], np.array(None))
    is_reverse = middle == len(_BASES) - 1 - base
    found[is_reverse] = by_value(forward.take(codes[is_reverse]), reverse_complement, object)
    return found


def _score(text: str) -> float:
    """The number in `0.01`, `deleterious(0.01)` or `A:0.01`."""
    match = re.search(r"(?:^|[(:])(-?\d*[.,]?\d+(?:[eE][-+]?\d+)?)", text)
    return float(match[1].replace(",", ".")) if match else np.nan


def _flags(text: str) -> str:
    return "" if is_blank(text) or text.upper() == "PASS" else text
