"""spaCy's entity recognizer. It costs more than all the rest, so it reads only around the words that are in doubt."""

from collections.abc import Iterator, Sequence
from typing import Any

from spacy.language import Language
from spacy.pipeline import EntityRecognizer
from spacy.tokens import Doc

from deidsql.text.entities import ENTITIES, Find
from deidsql.text.finders import Passage
from deidsql.text.finders.proper_nouns.cues import NONE, acts, cue_before
from deidsql.text.finders.proper_nouns.places import TOWARDS, is_region
from deidsql.text.languages.pack import Pack
from deidsql.text.lexicon import ORDINARY, PROPER
from deidsql.text.resolve import SURE, WEAK, Evidence
from deidsql.text.vocabulary import UNSEEN
from deidsql.text.words import Word

# The labels of spaCy's pipelines in all their languages.
_PEOPLE = ("PERSON", "PER", "PRS", "PS", "persName")
_PLACES = ("GPE", "LOC", "FAC", "LC", "GPE_LOC", "FACILITY", "placeName", "geogName")
_LABELS = dict.fromkeys(_PEOPLE, "PERSON") | dict.fromkeys(_PLACES, "LOCATION")
_REACH = 4  # the model looks this many tokens to either side
_NO_PARTS = frozenset(("title", "person", "ward", "greeting", "settlement", "everyday"))
_RARE_NOUN = 15_000
_BATCH = 128


def find_tagged(nlp: Language, trusted: bool, passages: Sequence[Passage]) -> list[list[Evidence]]:
    """Also sets each word's `label`, for the finders that follow. A trusted pipeline is taken at its word."""
    windows = []
    for row, passage in enumerate(passages):
        if spans := [(0, len(passage.text))] if trusted and passage.text else list(_windows(passage)):
            windows += [(row, start, passage.text[start:end]) for start, end in spans]
    tags: list[list[Find]] = [[] for _ in passages]
    for (row, start, _), doc in zip(windows, _tagged(nlp, [text for *_, text in windows]), strict=True):
        tags[row] += [
            Find(start + span.start_char, start + span.end_char, _LABELS.get(span.label_, span.label_))
            for span in doc.ents
        ]
    return [
        list(_label(passage, found, trusted)) if found else [] for passage, found in zip(passages, tags, strict=True)
    ]


def _tagged(nlp: Language, texts: list[str]) -> Iterator[Doc]:
    """As `nlp.pipe`, but a lone recognizer's steps are scored by NumPy, which saves a third of its time."""
    ner: Any = nlp.pipeline[0][1]
    if len(nlp.pipeline) > 1 or not isinstance(ner, EntityRecognizer):
        yield from nlp.pipe(texts, batch_size=_BATCH)
        return
    for first in range(0, len(texts), _BATCH):
        docs = [nlp.make_doc(text) for text in texts[first : first + _BATCH]]
        states, step = ner.moves.init_batch(docs), ner.model.predict(docs)
        unfinished = [state for state in states if not state.is_final()]
        while unfinished:
            unfinished = ner.transition_states(unfinished, step.predict(unfinished))
        ner.set_annotations(docs, states)
        yield from docs


def _label(passage: Passage, tags: list[Find], trusted: bool) -> Iterator[Evidence]:
    for tag in tags:
        words = passage.words_in(tag.start, tag.end)
        for word in words:
            word.label = tag.entity
        if trusted and tag.entity in ENTITIES:
            yield Evidence(*tag, SURE, "the pipeline")
        elif tag.entity in ENTITIES and not passage.pack.capitalises_headings:
            parts = [word for word in words if _may_be_a_part(word)]
            if any(_is_a_proper_noun(word, passage.pack) for word in parts) and not is_region(parts, passage.pack):
                yield Evidence(parts[0].start, parts[-1].end, tag.entity, WEAK, "a proper noun")


def _may_be_a_part(word: Word) -> bool:
    """The pipelines take in titles, the labels of a form, and many a first word of a sentence."""
    if not word.capital or word.next.gap.startswith(":") or not _NO_PARTS.isdisjoint(word.roles):
        return False
    return not word.opens or word.kind in PROPER or (word.kind == "either" and (word.sure or word.common))


def _is_a_proper_noun(word: Word, pack: Pack) -> bool:
    if word.kind in ("stop", "region") or word.sense in ("drug", "illness") or word.lower in pack.labels:
        return False
    if word.kind in ("name", "place") or (word.is_tagged and not pack.capitalises_nouns):
        return True
    if word.follows("article", "a", "the") or pack.shape("technical").search(word.lower) or len(word.text) < 3:
        return False
    if not pack.capitalises_nouns:
        return word.kind != "word" or not word.leader.capital or word.previous.opens
    if word.rank == UNSEEN:  # mostly a term of some trade
        return bool(pack.shape("town_ending").search(word.lower))
    return word.rank > _RARE_NOUN or word.listed or word.follows(*TOWARDS)


def _windows(passage: Passage) -> Iterator[tuple[int, int]]:
    addresses = [found for found in passage.evidence if found.entity == "ADDRESS"]
    start = end = -1
    for word in passage.notable:
        if not _is_in_doubt(word, passage.pack) or any(found.start <= word.start < found.end for found in addresses):
            continue
        first, last = [word, *word.earlier(_REACH)][-1], [word, *word.later(_REACH)][-1]
        left = first.start if first.previous else 0
        if left > end:
            if end > 0:
                yield start, end
            start = left
        end = last.end if last.next else len(passage.text)
    if end > 0:
        yield start, end


def _is_in_doubt(word: Word, pack: Pack) -> bool:
    """Whether a label could change what becomes of it."""
    if not word.capital:
        return word.kind != "stop" and word.leader.caseless and word.leader.capital
    is_plain = word.kind == "stop" or (word.kind == "word" and ((word.opens and word.sure) or "title" in word.roles))
    if is_plain or _is_a_whole_name(word.previous, word) or _is_a_whole_name(word, word.next):
        return False
    if word.kind == "region" or not pack.capitalises_headings:
        return word.kind != "region"
    # Where headings take capitals, a label counts only beside other signs, and those often settle it alone.
    if word.kind in PROPER:  # Madison is a town too
        return (word.follows(*TOWARDS, "the") and not word.beside.capital) or (not word.sure and word.opens)
    if word.kind == "either":
        return word.listed or word.sure or not word.opens or word.beside.capital
    is_pointed_at = not word.opens and (word.listed or word.follows(*TOWARDS) or cue_before(word) > NONE or acts(word))
    return is_pointed_at or "landscape" in word.roles


def _is_a_whole_name(given: Word, surname: Word) -> bool:
    is_given = given.capital and given.kind == "name" and given.given and given.sure
    return is_given and surname.gap == " " and surname.capital and surname.listed and surname.kind not in ORDINARY
