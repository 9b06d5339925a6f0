"""spaCy's entity recognizer, which costs more than all the rest, run where its opinion counts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from spacy.language import Language

from deidsql.text.entities import ENTITIES, Find
from deidsql.text.examples import TITLES
from deidsql.text.lexicon import ORDINARY, Kind
from deidsql.text.spans import BLANK, blank
from deidsql.text.words import Word

# The labels of spaCy's pipelines in all their languages.
_PEOPLE = ("PERSON", "PER", "PRS", "PS", "persName")
_PLACES = ("GPE", "LOC", "FAC", "LC", "GPE_LOC", "FACILITY", "placeName", "geogName")
_LABELS = dict.fromkeys(_PEOPLE, "PERSON") | dict.fromkeys(_PLACES, "LOCATION")
# The model looks four tokens to either side.
_REACH = 4
_OF_PLACE = ("in", "near", "at", "to", "from")
_BATCH = 128


@dataclass
class Piece:
    """A stretch of one text, short enough for the pipeline."""

    offset: int
    text: str  # recased, with earlier finds blanked
    readable: str  # recased
    words: list[Word]
    addresses: list[Find]
    tagged: list[Find] = field(default_factory=list)


def tag(nlp: Language, pieces: Sequence[Piece], everywhere: bool) -> None:
    """Sets each word's `label` and each piece's `tagged`."""
    windows = [
        (piece, start, end)
        for piece in pieces
        for start, end in ([(0, len(piece.text))] if everywhere else _windows(piece))
    ]
    documents = nlp.pipe((piece.readable[start:end] for piece, start, end in windows), batch_size=_BATCH)
    for (piece, start, _), document in zip(windows, documents, strict=True):
        piece.tagged += [
            Find(start + span.start_char, start + span.end_char, _LABELS.get(span.label_, span.label_))
            for span in document.ents
        ]
    for piece in pieces:
        _label_words(piece)
        piece.tagged = [find for find in piece.tagged if find.entity in ENTITIES]


def _windows(piece: Piece) -> Iterator[tuple[int, int]]:
    words, unsettled = piece.words, blank(piece.text, piece.addresses)
    start = end = -1
    for index, word in enumerate(words):
        if unsettled[word.start] == BLANK or not _is_in_doubt(word):
            continue
        left = words[index - _REACH].start if index > _REACH else 0
        if left > end:
            if end > 0:
                yield start, end
            start = left
        end = words[index + _REACH].end if index + _REACH < len(words) - 1 else len(piece.text)
    if end > 0:
        yield start, end


def _is_in_doubt(word: Word) -> bool:
    """Whether a label could change what becomes of it."""
    if not word.capital:
        is_after_a_name = word.gap == " " and word.previous.caseless and word.previous.capital
        return (word.kind == Kind.UNKNOWN and word.sure) or (is_after_a_name and word.kind != Kind.STOP)
    if _is_a_whole_name(word.previous, word) or _is_a_whole_name(word, word.next):
        return False
    if word.kind == Kind.NAME and word.sure:
        return word.leader in _OF_PLACE  # Madison is a town too
    if word.kind == Kind.UNKNOWN and word.sure:
        return word.leader in (*_OF_PLACE, "the")
    if word.kind == Kind.WORD:
        return not word.opens and word.lower not in TITLES
    return word.kind != Kind.STOP and (word.kind != Kind.REGION or word.listed)


def _is_a_whole_name(given: Word, surname: Word) -> bool:
    is_given = given.capital and given.kind == Kind.NAME and given.given and given.sure
    return is_given and surname.gap == " " and surname.capital and surname.surname and surname.kind not in ORDINARY


def _label_words(piece: Piece) -> None:
    tags = iter(piece.tagged)
    current = next(tags, None)
    for word in piece.words:
        while current and current.end <= word.start:
            current = next(tags, None)
        if current is None:
            return
        if current.start < word.end:
            word.label = current.entity
