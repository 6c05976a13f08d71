"""A column of text to categories: blanks trimmed, missing words found, and spellings of one level merged."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from regress.tables.layout.cells import TOTAL
from regress.tables.options import ReadOptions
from regress.tables.table import Decision
from regress.tables.values import missing
from regress.wording import excerpt, listed, names, quoted

_NA_CHOICES = (("missing", "Missing"), ("keep", "A category"))
_SPELLING_CHOICES = (("merge", "Merge them"), ("split", "Keep them apart"))
# Where case may carry the meaning: one or two letters, or genotypes such as AaBb.
_CODE = rf"^(\PL*(\pL\PL*){{0,2}}|({'|'.join(letter * 2 for letter in 'abcdefghijklmnopqrstuvwxyz')})+)$"
_SHORT_WORDS = pa.array(["no", "ja", "ok", "si", "sí", "on", "up", "да"])
_FEW_LEVELS = 50


@dataclass
class Levels:
    codes: np.ndarray
    levels: pa.Array  # distinct once trimmed; "" for an empty cell
    trimmed: bool

    @property
    def has_blanks(self) -> bool:
        return bool(pc.any(pc.equal(self.levels, "")).as_py())


def parse_levels(cells: pa.ChunkedArray) -> Levels:
    encoded = cells.combine_chunks().fill_null("").dictionary_encode()
    written = tidy = encoded.dictionary
    if pc.any(pc.match_substring_regex(written, r"[^ -~]|  ")).as_py():
        tidy = pc.replace_substring_regex(pc.utf8_normalize(tidy, "NFC"), r"[\x{200B}\x{FEFF}\x00]", "")
        tidy = pc.replace_substring_regex(tidy, r"[\s\pZ]+", " ")
    tidy = pc.utf8_trim_whitespace(tidy)
    if tidy.equals(written):
        return Levels(encoded.indices.to_numpy(), written, False)
    again = tidy.dictionary_encode()
    codes = again.indices.to_numpy().take(encoded.indices.to_numpy())
    return Levels(codes, again.dictionary, len(again.dictionary) < len(written))


def as_categories(
    name: str, parsed: Levels, options: ReadOptions, shown_missing: set[str], file_has_blanks: bool
) -> tuple[pd.Series, list[Decision]]:
    """`shown_missing` holds the words, in lower case, that mean "missing" elsewhere in the file."""
    levels, decisions = parsed.levels, []
    lower = pc.utf8_lower(levels)
    target = np.arange(len(levels))  # the level that each one becomes; -1 for missing
    target[_mask(pc.equal(levels, ""))] = -1
    candidates = np.flatnonzero(_mask(pc.is_in(lower, pa.array(missing.ALL - {""}))))
    if len(candidates):
        decisions += _mark_missing(name, levels, candidates, target, options, shown_missing, file_has_blanks)
    if parsed.trimmed:
        decisions.append(
            Decision(f"In {quoted(name)}, labels that differ only in spaces or Unicode form are one.")
        )
    words = set(lower.filter(target >= 0).to_pylist()) if len(levels) < _FEW_LEVELS else set()
    if words and words <= {"true", "false"}:
        truth = np.where(target < 0, -1, _mask(pc.equal(lower, "true"))).take(parsed.codes)
        complete = (target >= 0).all()
        return pd.Series(
            truth.astype(bool) if complete else pd.Categorical.from_codes(truth, pd.Index(["False", "True"]))
        ), decisions

    repeats = len(levels) <= _FEW_LEVELS or 2 * len(levels) <= len(parsed.codes)
    if len(levels) < len(parsed.codes) and repeats:  # labels that differ in every row are identifiers
        decisions += _merge_spellings(name, parsed, target, options)
    suspects = levels.filter(pc.match_substring_regex(lower, "total|合计|gesamt"))
    if totals := suspects.filter(
        pc.match_substring_regex(suspects, rf"{TOTAL}|\S (Sub)?[Tt]otal$")
    ).to_pylist():
        note = f"Rows with {names(totals)} in {quoted(name)} may sum up other rows. If so, filter them out."
        decisions.append(Decision(note, doubtful=True))
    if not repeats or len(levels) == len(parsed.codes):
        codes = target.take(parsed.codes)
        return pd.Series(levels.take(pa.array(codes, mask=codes < 0)), dtype="str"), decisions
    kept = np.unique(target[target >= 0])
    kept = kept[_dictionary_order(levels.take(kept))]
    rank = np.full(len(levels) + 1, -1, np.int32)
    rank[kept] = np.arange(len(kept))
    categories = pd.Index(pd.array(levels.take(kept), dtype="str"))
    return pd.Series(
        pd.Categorical.from_codes(rank[target].take(parsed.codes), categories, validate=False)
    ), decisions


def _dictionary_order(levels: pa.Array) -> np.ndarray:
    """As R sorts in a usual locale: by letter first, whatever the case or accent.

    The order of `design.levels`, in Arrow because a file may hold very many levels.
    """
    letters = pc.utf8_lower(pc.replace_substring_regex(pc.utf8_normalize(levels, "NFKD"), r"\p{Mn}", ""))
    letters = pc.replace_substring(pc.replace_substring(letters, "ß", "ss"), "ς", "σ")  # as casefold does
    keys = pa.table({"letters": letters, "case": pc.utf8_swapcase(levels)})
    return pc.sort_indices(keys, [("letters", "ascending"), ("case", "ascending")]).to_numpy()


def _mask(flags: pa.Array) -> np.ndarray:
    return flags.to_numpy(zero_copy_only=False)


def _mark_missing(
    name: str,
    levels: pa.Array,
    candidates: np.ndarray,
    target: np.ndarray,
    options: ReadOptions,
    shown_missing: set[str],
    file_has_blanks: bool,
) -> list[Decision]:
    others = pa.array(np.delete(np.arange(len(levels)), candidates)[:200])
    other_levels = [level for level in levels.take(others).to_pylist() if level]
    among_codes = bool(other_levels) and all(level.isupper() and len(level) <= 6 for level in other_levels)
    verdicts: dict[tuple[bool, bool], list[str]] = {}
    for index, word in zip(candidates, levels.take(candidates).to_pylist(), strict=True):
        doubtful = False
        if options.na_text:
            is_missing = options.na_text == "missing"
        elif word in ("-", "--", "−") and "+" in other_levels:
            is_missing = False
        elif word.lower() in shown_missing and word not in ("Na", "Nan", "Nat"):
            is_missing = True
        elif word.lower() in missing.AMONG_NUMBERS:
            is_missing, doubtful = (
                word == "NA" and not file_has_blanks and not among_codes,
                word in ("NA", "None", "?"),
            )
        else:
            is_missing = word not in ("Nan", "Nat", "nat", "NAT")  # these are more likely people's names
        if is_missing:
            target[index] = -1
        verdicts.setdefault((is_missing, doubtful), []).append(word)
    decisions = []
    for (is_missing, doubtful), words in verdicts.items():
        reading = "read as missing" if is_missing else "kept as a category"
        reason = ", because this file marks missing cells with blanks" if doubtful and file_has_blanks else ""
        note = f"In {quoted(name)}, {names(words)} {'is' if len(words) == 1 else 'are'} {reading}{reason}."
        decisions.append(
            Decision(note, "na_text", "missing" if is_missing else "keep", _NA_CHOICES, name, doubtful)
        )
    return decisions


def _merge_spellings(name: str, parsed: Levels, target: np.ndarray, options: ReadOptions) -> list[Decision]:
    folded = pc.utf8_lower(pc.utf8_normalize(parsed.levels, "NFKC"))
    loose = pc.utf8_rtrim(folded, ".")
    if len(loose.unique()) == len(loose):
        return []
    is_code = _mask(pc.match_substring_regex(folded, _CODE)) & ~_mask(pc.is_in(folded, _SHORT_WORDS))
    spellings = pd.DataFrame(
        {
            "level": pd.array(parsed.levels, dtype="str"),
            "rows": np.bincount(parsed.codes, minlength=len(folded)),
            "loose": pd.array(loose, dtype="str"),
            "safe": pd.array(
                pc.if_else(is_code, pc.utf8_normalize(parsed.levels, "NFKC"), folded), dtype="str"
            ),
        }
    )[target >= 0].sort_values(["rows", "level"], ascending=[False, True])
    spellings["position"] = spellings.index
    key = {"merge": "loose", "split": "level", None: "safe"}[options.spellings]
    spellings["into"] = spellings.groupby(key)["position"].transform("first")  # the commonest spelling
    target[spellings.index] = spellings["into"]

    decisions = []
    merged = spellings[spellings["into"] != spellings.index]
    if len(merged):
        into = (
            f"{quoted(excerpt(str(row.level)))} into {quoted(excerpt(parsed.levels[row.into].as_py()))}"
            for row in merged.itertuples()
        )
        note = f"In {quoted(name)}, merged {listed(into, 4, len(merged))}."
        decisions.append(Decision(note, "spellings", "merge", _SPELLING_CHOICES, name))
    left = spellings[spellings["into"] == spellings.index]
    alike = left[left["loose"].duplicated(keep=False)].sort_values(["loose", "level"])["level"]
    if len(alike):
        shown = listed(map(quoted, map(excerpt, alike)), 6, len(alike))
        note = f"In {quoted(name)}, {shown} look alike but are kept as different categories."
        decisions.append(
            Decision(note, "spellings", "split", _SPELLING_CHOICES, name, options.spellings is None)
        )
    return decisions
