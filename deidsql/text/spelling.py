"""What the letters alone say of a word that no list holds."""

import math
import re
from collections import Counter
from collections.abc import Collection
from functools import cached_property
from itertools import chain

from deidsql.text.languages.pack import Pack, fold

# Log odds of a name: above the first it is one whatever else it might be, and below the second it is none.
_CLEARLY, _HARDLY = 6, -3
_LONGEST = 24
_NOISE = re.compile(r"(.)\1\1|[b-df-hj-np-tv-x]{5}|^[b-df-hj-np-tv-xz]+$|^(..)\2\2")


class Spelling:
    def __init__(self, names: Collection[str], words: Collection[str], pack: Pack) -> None:
        self._names, self._words = names, frozenset(words)
        self._technical = pack.shape("technical")

    def is_like_a_name(self, word: str) -> bool:
        """Unless it reads as a slip of the finger, two ordinary words in one, a technical term or noise."""
        if not 3 < len(word) <= _LONGEST or _NOISE.search(word):
            return False
        odds = sum(self._odds.get(trigram, 0.5) for trigram in _trigrams(fold(word)))
        if not _HARDLY < odds < _CLEARLY:
            return odds > 0
        is_two_words = any(word[:cut] in self._words and word[cut:] in self._words for cut in range(3, len(word) - 3))
        swaps = (word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1))
        shorter = (word[:at] + word[at + 1 :] for at in range(1, len(word)) if len(word) > 5)
        return not (is_two_words or self._technical.search(word)) and self._words.isdisjoint(chain(swaps, shorter))

    @cached_property
    def _odds(self) -> dict[str, float]:
        """For each run of three letters, the log odds that it is from a name."""
        in_names, in_words = (
            Counter(chain.from_iterable(map(_trigrams, group))) for group in (self._names, self._words)
        )
        scale = (in_words.total() + 1) / (in_names.total() + 1)
        return {gram: math.log((in_names[gram] * scale + 1) / (in_words[gram] + 1)) for gram in in_names | in_words}


def _trigrams(word: str) -> list[str]:
    padded = f"^{word}$"
    return [padded[index : index + 3] for index in range(len(word))]
