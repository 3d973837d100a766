"""A text as words, and what the words around a phrase say of it."""

import re
from collections.abc import Iterator
from datetime import date

from remanent.text.dates import english

_TOKEN = (
    r"\d+(?:[-/.]\d+){2,}(?:T[\d:.]+(?:[-+][\d:]+)?)?\w*"  # a date in digits, with any time
    r"|\d+(?:[/.:]\d+|,\d{3}(?!\d))*\w*|\w+(?:'\w+)?|\S"
)
_TENSE_REACH = 14  # words searched for a tense
_PADDING = 24  # blank words after the text, so that rules can look to either side unchecked


def _is_arranged(word: str, before: list[str]) -> bool:
    """The present tells of the future in "I'm moving in March" and "the course starts in March"."""
    is_under_way = word.endswith("ing") and not english.PRESENT_BE.isdisjoint(before)
    return word in english.TIMETABLED or (is_under_way and word not in english.LOOKING_BACK)


class Context:
    """The base of the layers of rules that end in `Scanner`."""

    def __init__(self, text: str, today: date, direction: int) -> None:
        self.text = text.replace("’", "'")
        self.tokens = list(re.finditer(_TOKEN, self.text))
        self.words = [token[0].lower().removesuffix("'s") for token in self.tokens] + [""] * _PADDING
        self.today = today
        self.direction = direction  # where floating dates lie: -1 past, 1 future; 0 leaves it to the tense
        self.ambiguous = False
        self.second_reading = False
        self.impossible_until = 0  # the end of the latest date that cannot exist

    def _skip(self, at: int, *optional: str) -> int:
        return at + (self.words[at] in optional)

    def _direction(self, at: int) -> int:
        return self.direction or self._tense(at) or -1

    def _tense(self, at: int, reach: int = _TENSE_REACH) -> int:
        """-1 for the past, 1 for the future or 0, by the nearest cue before `at` or else after it."""
        for side in (-1, 1):
            words = list(self._sentence(at, side, reach))
            for place, word in enumerate(words):
                if word in english.FUTURE_CUES or (side < 0 and _is_arranged(word, words[place + 1 : place + 3])):
                    return 1
                if word in english.PAST_CUES or (side < 0 and word.endswith("ed") and word not in english.NOT_PAST):
                    return -1
        return 0

    def _sentence(self, at: int, side: int, reach: int = _TENSE_REACH) -> Iterator[str]:
        """The nearby words of the same sentence on one side, nearest first."""
        for index in range(at + side, at + side * reach, side):
            word = self.words[index]
            if not word or word in english.SENTENCE_ENDS:
                return
            yield word

    def _is_amount(self, at: int) -> bool:
        """Whether the number counts what follows it, as in "2048 tokens"."""
        after = self.words[at + 1]
        if after == "-" and self.words[at + 2] in english.MEASURES:
            return True
        plural = after.endswith("s") and after not in english.FUNCTION_WORDS and self.tokens[at + 1][0].islower()
        return plural or after in english.MEASURES

    def _is_attached(self, at: int) -> bool:
        """Whether the number is the tail of a price or a code, as in "$2000" or "QX-2024"."""
        before = self.words[at - 1]
        return self._touches(at) and (before in "$€£#." or (before == "-" and self._touches(at - 1)))

    def _touches(self, at: int) -> bool:
        return 0 < at < len(self.tokens) and self.tokens[at - 1].end() == self.tokens[at].start()

    def _is_everyday_word(self, at: int) -> bool:
        """Whether this is the "may" of "logging in may fail"."""
        doubtful = self.words[at] in english.EVERYDAY_WORDS and not self.tokens[at][0].istitle()
        return doubtful and self._is_content_word(at + 1)

    def _begins_name(self, at: int) -> bool:
        """Whether this is the start of "Spring Boot" or "April's car"."""
        if self.tokens[at][0].endswith("'s"):
            return True
        return self.words[at] in english.SEASONS and self._is_content_word(at + 1) and self.tokens[at + 1][0].istitle()

    def _is_content_word(self, at: int) -> bool:
        return self.words[at].isalpha() and self.words[at] not in english.FUNCTION_WORDS

    def _may_be_count(self, at: int) -> bool:
        """Whether the word is a number too large to read, or the question in "how many days ago"."""
        return self.words[at][:1].isdecimal() or self.words[at] in english.UNREAD_COUNTS
