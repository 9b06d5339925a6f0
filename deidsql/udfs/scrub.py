"""The UDF behind `scrub` and `detect_pii`: unwrap each text, find its identifiers, replace them."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd

from deidsql.errors import DeidsqlError, WorkerError
from deidsql.project.classes import IDENTIFIERS, NUMBERED
from deidsql.project.records import TextSettings
from deidsql.results import UNREAD
from deidsql.text.entities import CLASS_OF
from deidsql.udfs import digests
from deidsql.udfs.call import BYTES
from deidsql.udfs.cipher import Cipher
from deidsql.udfs.needs import keyed_styles
from deidsql.udfs.sealed_text import Sealer
from deidsql.udfs.surrogate_mark import is_surrogate

if TYPE_CHECKING:
    from deidsql.text.replace import Stretch

_PSEUDONYM_LENGTH = 32
_WHOLE = re.compile(r"^([0-9]{5,})\.0+$")  # a shorter number is as likely a quantity
_BYTES = re.compile(rf"{BYTES}((?:[0-9A-F]{{2}})*)")
_Row = tuple[Any, ...]
_Ids = Mapping[str, set[tuple[str, str]]]  # by its letters and digits: an id as its column has it, and its entity
_Style = Callable[["Stretch"], str | None]
_Written = tuple[str, dict[str, int], str]  # the text, what was found, and its language if it could be read


@dataclass(frozen=True)
class TextKeys:
    """What the keyed replacements of one `scrub` need, and no more."""

    pseudonym: bytes | None = field(default=None, repr=False)
    fake: bytes | None = field(default=None, repr=False)
    cipher: Cipher | None = None
    is_erased: Callable[[str, str], bool] | None = None  # of a class and a value


def scrubber(
    params: Mapping[str, Any], text: TextSettings, phone_region: str, keys: TextKeys | None = None
) -> Callable[..., pd.DataFrame]:
    """A function of the texts, their shifts in days and each known value, that gives `text`, `found` and `language`."""
    # Equal texts must not get equal ciphertexts.
    is_repeatable = "encrypt" not in keyed_styles(params)

    def scrub(*columns: "pd.Series[Any]") -> pd.DataFrame:
        try:
            rows = list(zip(*(column.astype(object).where(column.notna(), None) for column in columns), strict=True))
            distinct = [row for row in dict.fromkeys(rows) if row[0] is not None]
            writers = _read(distinct, params, text, phone_region, keys or TextKeys()) if distinct else {}
            results = {row: write() for row, write in writers.items() if is_repeatable}
            scrubbed = [(None, None, None) if row[0] is None else results.get(row) or writers[row]() for row in rows]
        except DeidsqlError as error:
            raise WorkerError(error.message, *error.hints) from None
        except Exception as error:  # its message may quote the text
            raise WorkerError(f"`scrub` failed on a text ({type(error).__name__})") from None
        return pd.DataFrame(scrubbed, columns=["text", "found", "language"], index=columns[0].index, dtype=object)

    return scrub


def _read(
    rows: list[_Row], params: Mapping[str, Any], settings: TextSettings, phone_region: str, keys: TextKeys
) -> dict[_Row, Callable[[], _Written]]:
    """For each row, a function that writes its text anew."""
    # Imported on the worker alone: spaCy and Presidio take seconds.
    from deidsql.text.detect import detector
    from deidsql.text.replace import Replacer
    from deidsql.text.safe_harbor import find_for_safe_harbor
    from deidsql.text.shift import shift_date
    from deidsql.text.unwrap import unwrap

    reader = detector(settings, phone_region)
    all_types = reader.entities | {"EMPLOYER"}
    keep = frozenset(params.get("keep") or ())
    types = (all_types if params.get("entities") is None else frozenset(params["entities"])) - keep
    is_ours = is_surrogate if "fake" in keyed_styles(params) else lambda _: False
    replacer = Replacer(types | {"TEXT"}, keep - all_types, params.get("replacement", "type"), is_ours)
    texts = [unwrap(row[0]) for row in rows]
    known = [_known(params.get("known") or (), row[2:]) for row in rows]
    readings = reader.read(texts, known, params.get("other_languages", "replace"))
    styles = _Styles(keys, phone_region, bool(params.get("in_array")))

    def write(index: int) -> _Written:
        text, (finds, language, unread), days = texts[index], readings[index], rows[index][1]
        if params.get("safe_harbor"):
            finds = [*finds, *find_for_safe_harbor(text.text, date.today().year)]
        sealer = Sealer(keys.cipher.encrypt) if keys.cipher else None
        shift = None if days is None else partial(shift_date, days=int(days), language=language)
        ids = _ids_of_entities(params.get("known_entities") or (), rows[index][2:])
        new, counts = replacer.replace(text, finds, shift, styles.of(sealer, language, ids))
        if counts.pop("TEXT", 0):  # the run says how many there were in each language
            counts[f"{UNREAD}{unread}"], language = 1, ""
        return sealer.seal_look_alikes(new) if sealer else new, dict(counts), language

    return {row: partial(write, index) for index, row in enumerate(rows)}


class _Styles:
    """The replacements that need the key. Someone who was erased gets none of them."""

    def __init__(self, keys: TextKeys, phone_region: str, in_array: bool) -> None:
        self._keys, self._phone_region, self._in_array = keys, phone_region, in_array
        if keys.fake:
            from deidsql.udfs.surrogates import Surrogates  # Faker takes a worker half a second to import

            self._surrogates = Surrogates(partial(self._digest, keys.fake))

    def of(self, sealer: Sealer | None, language: str, ids: _Ids) -> dict[str, _Style]:
        styles: dict[str, _Style] = {"pseudonym": partial(self._pseudonym, ids), "fake": partial(self._fake, language)}
        if sealer:
            styles["encrypt"] = partial(self._encrypt, sealer)
        return styles

    def _digest(self, subkey: bytes, class_: str, value: str, entity: str | None = None) -> bytes | None:
        return digests.value_digests(subkey, class_, [value], self._phone_region, entity)[0]

    def _is_erased(self, stretch: "Stretch") -> bool:
        return bool(self._keys.is_erased and self._keys.is_erased(CLASS_OF.get(stretch.entity, "id"), stretch.value))

    def _pseudonym(self, ids: _Ids, stretch: "Stretch") -> str | None:
        class_, subkey = CLASS_OF.get(stretch.entity, "id"), self._keys.pseudonym
        if (
            not subkey
            or stretch.entity == "TEXT"
            or class_ not in {*IDENTIFIERS, "address"}
            or self._is_erased(stretch)
        ):
            return None
        (value, entity), *others = (class_ == "id" and ids.get(_bare(stretch.value))) or [(stretch.value, None)]
        # An id that the row holds for two entities could be either's.
        digest = None if others else self._digest(subkey, class_, value, entity)
        return stretch.share_of(digest.hex()[:_PSEUDONYM_LENGTH]) if digest else None

    def _fake(self, language: str, stretch: "Stretch") -> str | None:
        new = None if self._is_erased(stretch) else self._surrogates.make(stretch.entity, stretch.value, language)
        return new and stretch.share_of(new)

    def _encrypt(self, sealer: Sealer, stretch: "Stretch") -> str | None:
        if self._is_erased(stretch):
            return None
        if self._in_array:  # the array came as JSON, and its texts are stored without JSON's escapes
            return sealer.seal(stretch.entity, json.loads(f'"{stretch.written}"'))
        return sealer.seal(stretch.entity, stretch.written, stretch.is_number)


def _ids_of_entities(entities: Sequence[str | None], values: Sequence[str | None]) -> _Ids:
    ids: dict[str, set[tuple[str, str]]] = {}
    for entity, lines in zip(entities, values, strict=False):
        for _, value in _known(["id"], [lines]) if entity else ():
            ids.setdefault(_bare(value), set()).add((value, str(entity)))
    return ids


def _bare(value: str) -> str:
    return "".join(filter(str.isalnum, value.casefold()))


def _known(classes: Sequence[str], values: Sequence[str | None]) -> list[tuple[str, str]]:
    """An array of known values arrives as lines, and a DECIMAL id as 1234567.000000000000000000."""
    lines = ((class_, line) for class_, value in zip(classes, values, strict=True) if value for line in _lines(value))
    return [(class_, _WHOLE.sub(r"\1", line) if class_ in NUMBERED else line) for class_, line in lines]


def _lines(value: str) -> Iterator[str]:
    """A text may give a binary value in hex, or as the text that its bytes spell."""
    for line in value.split("\n"):
        if in_hex := _BYTES.fullmatch(line):
            yield in_hex[1]
            with suppress(UnicodeDecodeError):
                yield bytes.fromhex(in_hex[1]).decode()
        else:
            yield line
