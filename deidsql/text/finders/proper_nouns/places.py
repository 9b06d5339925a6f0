"""Towns, districts, hospitals and other places smaller than a state."""

import re
from collections.abc import Iterator
from itertools import takewhile

from deidsql.text.faker_lists import regions
from deidsql.text.finders import Passage
from deidsql.text.languages.pack import Pack, Role, fold
from deidsql.text.lexicon import ORDINARY, PROPER
from deidsql.text.resolve import LIKELY, WEAK, Evidence
from deidsql.text.words import Word

TOWARDS: tuple[Role, ...] = ("in", "near", "from", "at", "to")
_HYPHENATED = re.compile(r"(?:-(?:on|upon|by|in|under|the|le|la|les|sur|sous|en|am|aan|op)(?=-))+-[^\W\d_]+", re.I)
# What stands before the preposition that stands before a town.
_LEADS: dict[Role, set[Role]] = {
    "of": {"settlement"},
    "in": {"home", "care", "premises"},
    "to": {"travel"},
    "from": {"travel"},
}
_SERVED = ("women", "children")  # Brigham and Women's, Boston Children's
_LONGEST = 10

Run = list[Word]


def find_places(passage: Passage) -> Iterator[Evidence]:
    done, text, pack = 0, passage.rest, passage.pack
    for word in passage.words:
        if word.kind in ORDINARY and word.text.islower() and "care" not in word.roles:
            continue
        run = _run_from(word) if word.start >= done and _is_capitalised(word) else []
        done, site = (run[-1].end, _site(run, pack)) if run else (done, [])
        if place := site or (run and _town(text, run, pack)) or (word.caseless and _caseless_place(word)):
            first, last = place[0].previous if place[0].follows("town_prefix") else place[0], place[-1]
            end = (last.next if last.precedes("landscape") and (last.caseless or last.next.capital) else last).end
            for ending in (_HYPHENATED, pack.shape("state_after_town")):
                end = more.end() if (more := ending.match(text, end)) else end
            yield Evidence(first.start, end, "LOCATION", LIKELY if site else WEAK, "a proper noun")


def is_region(run: Run, pack: Pack) -> bool:
    names = (" ".join(word.lower for word in run), " ".join(word.lower for word in run if "compass" not in word.roles))
    return not names[1] or not regions(pack.code).isdisjoint(map(fold, names))


def _is_capitalised(word: Word) -> bool:
    if word.kind == "stop":  # The Hague
        return word.capital and word.label == "LOCATION" and not word.opens
    return word.capital or (word.text.isupper() and (word.kind not in ("word", "either") or _is_a_site(word.beside)))


def _is_a_site(word: Word) -> bool:
    return "care" in word.roles or "site" in word.roles


def _run_from(first: Word) -> Run:
    """Capitalised words, and the small ones that a place's name may hold."""
    last = first
    for word in first.later(_LONGEST):
        left = word.previous
        is_shortened = word.gap == ". " and (not word.opens or "site" in left.roles)
        is_of = "of" in word.roles and (_is_a_site(left) or word.label == "LOCATION")
        is_link = is_of or word.lower == "upon" or word.roles & {"particle", "and"} == {"particle"}
        if left.owns:
            last = word if "saint" in first.roles or left.lower in _SERVED else last
        elif word.gap not in (" ", "-", " & ", "' ") and not is_shortened:
            break
        elif _is_capitalised(word):
            last = word
        elif not is_link and word.beside.lower not in _SERVED:
            break
    return first.through(last)


def _site(run: Run, pack: Pack) -> Run:
    """A hospital or the like: by its first or last word, its saint, or the stay that the sentence tells of."""
    first, last = run[0], run[-1]
    if first.roles & {"title", "ward"}:
        return []
    is_an_acronym = first.text.isupper() and first.kind not in ORDINARY and len(run) > 1  # UCLA Medical
    is_proper = is_an_acronym or any(word.kind in PROPER or (word.kind == "either" and word.sure) for word in run)
    care = last.next.next if last.precedes("site") and last.next.precedes("care") else last.beside
    if "care" in care.roles and (is_proper or not first.opens):
        return [first, care]
    preposition = first.previous.previous if first.follows("the", "my") else first.previous
    is_visited = not first.opens and not preposition.roles.isdisjoint(TOWARDS)
    sites = [word for word in run if _is_a_site(word)]
    is_plainly_one = not pack.capitalises_headings or sites[1:] or any("care" in word.roles for word in sites)
    is_named = is_proper or (len(run) > 1 and is_plainly_one and not pack.capitalises_nouns)
    if (sites and is_named) or ("saint" in first.roles and len(run) > 1):
        is_whole = is_visited or not sites or sites[-1] is first or sites[-1].precedes("of")
        return run if is_whole else [first, sites[-1]]
    # One is also admitted to the ICU, referred to a person, and born in Canada.
    is_plain = first is last and (first.kind in ORDINARY or first.text.endswith("CU"))
    is_no_site = is_plain or is_region(run, pack) or (first.is_tagged and first.follows("to", "from"))
    stays = preposition.earlier(7 if "at" in preposition.roles else 1) if is_visited and not is_no_site else ()
    return run if pack.capitalises_headings and any("stay" in word.roles for word in stays) else []


def _town(text: str, run: Run, pack: Pack) -> Run:
    if _is_called_one(text, run[0], run[-1], pack):
        return [] if is_region(run, pack) else run
    # Outside English, the pipeline's word for a place is weighed where it is read.
    label = "LOCATION" if pack.capitalises_headings else None
    marked = [word for word in run if (word.kind == "place" and not word.is_tagged) or word.label == label]
    place = marked[0].through(marked[-1]) if marked else []
    is_named = run[0].follows(*TOWARDS) or any(word.kind in PROPER or "landscape" in word.roles for word in place)
    return place if is_named and not is_region(place, pack) and not is_region(run, pack) else []


def _is_called_one(text: str, first: Word, last: Word, pack: Pack) -> bool:
    """As in "lives in", "flew to", "the town of", "Location:" and "Bend, Oregon", but not in "it was moved to"."""
    # MD and PA also follow the names of doctors and their assistants.
    has_a_state = pack.shape("state_after_town").match(text, last.end) and "post" not in last.next.roles
    is_led_to = any(first.previous.follows(*_LEADS.get(role, ())) for role in first.before)
    is_a_noun = pack.capitalises_nouns and first.kind == "word" and first.label != "LOCATION"
    return bool(
        ((is_led_to or first.follows("near")) and not is_a_noun)
        or (has_a_state and (last.kind in PROPER or not last.opens))
        or (first.gap == ": " and ("care" in first.previous.roles or first.previous.lower in ("location", "facility")))
        or (last.kind in PROPER and last.precedes("premises"))
        or (first.follows(*TOWARDS) and pack.shape("town_ending").search(first.lower))
        or (first.follows("of", *TOWARDS) and last.next.gap == ", " and last.next.kind == "region")
    )


def _caseless_place(word: Word) -> Run:
    """A place that ends with this word, as in "mercy general hospital" or "lives in akron"."""
    earlier = word.earlier(3) if "care" in word.roles else []
    for part in reversed(list(takewhile(lambda one: one.kind != "stop" or one.lower == "s", earlier))):
        is_visited = (part.listed or part.kind not in ORDINARY) and part.follows(*TOWARDS, "saint")
        if is_visited or part.kind in PROPER or (part.sure and part.given):
            return [part.previous if "saint" in part.previous.roles else part, word]
    is_home = word.kind in PROPER and word.previous.follows("home")
    is_named = is_home or word.kind == "place" or ("town" in word.roles and word.text.isupper())
    is_short_name = "town" in word.roles and len(word.text) > 2
    return [word] if is_short_name or (is_named and word.follows(*TOWARDS, "town_prefix")) else []
