"""The parts of one clause: its subject, its verb, and which of its words are names, numbers and times."""

from collections.abc import Iterable

from remanent.claims import cues, grammar
from remanent.claims.attributes import NOUNS
from remanent.claims.clauses import Clause, Word, plain
from remanent.language.words import stem


def stems(words: Iterable[str]) -> frozenset[str]:
    return frozenset(map(stem, words))


def _stem_of_role(word: str) -> str:
    """The stemmer makes one word of "manager" and "manage", and of "accountant" and "account"."""
    return word.removesuffix("s") if word.endswith(("er", "ers", "ant", "ants")) else stem(word)


CHANGE, ENDING, PEOPLE, SMALL_TALK = map(stems, (cues.CHANGE, cues.ENDING, cues.PEOPLE, cues.SMALL_TALK))
_NOT_TOPIC = stems(cues.FILLERS | grammar.TITLES | grammar.ADVERBS) | CHANGE
_NOT_TOPIC_AS_SPELLED = cues.NAMING_WORDS | cues.UNITS | cues.TIMES | {f"{time}s" for time in cues.TIMES}
_SAME_SENSE = {_stem_of_role(word): words[0] for words in map(str.split, cues.SYNONYMS) for word in words}
_NOT_NAMES = grammar.TITLES | cues.UNITS | cues.TIMES | {"user", "ok"}
_BEFORE_THE_VERB = grammar.AUXILIARIES | grammar.ADVERBS | {":", "="}
_ASIDES = (",", ";", "(", "because", "so", "but", "although", "which", "who")


def sense(word: str) -> str:
    """Equal for the forms of a word, and for its common abbreviations and synonyms."""
    stemmed = _stem_of_role(word)
    return _SAME_SENSE.get(stemmed, stemmed)


def is_topic(word: Word) -> bool:
    return word.is_content and word.stem not in _NOT_TOPIC and word.lower not in _NOT_TOPIC_AS_SPELLED


def is_number(word: Word) -> bool:
    return word.lower.lstrip("$€£v")[:1].isdigit() or word.lower in cues.NUMBER_WORDS


def lowered(words: Iterable[Word]) -> list[str]:
    return list(dict.fromkeys(word.lower for word in words))


def before_asides(words: list[Word]) -> list[Word]:
    return words[: next((place for place, word in enumerate(words) if place > 1 and word.lower in _ASIDES), None)]


def first_run(words: list[Word], wanted: list[Word]) -> list[Word]:
    """The first of `wanted`, and those that follow it without a break."""
    start = words.index(wanted[0]) if wanted else len(words)
    end = next((place for place in range(start, len(words)) if words[place] not in wanted), None)
    return words[start:end]


class Anatomy:
    def __init__(self, clause: Clause) -> None:
        self.clause = clause
        self.words = clause.words
        self.phrase = plain(self.words)
        self.subject, self.predicate = self.words[: clause.verb or 0], self.words[clause.verb or 0 :]
        pronouns = [word.lower for word in self.subject if word.lower in grammar.SUBJECT_PRONOUNS | grammar.SELF]
        self.pronoun = (
            pronouns[-1] if pronouns and self.subject[-1].lower != "'s" and "'s" not in lowered(self.subject) else ""
        )
        self.main = next((word for word in self.predicate if word.lower not in _BEFORE_THE_VERB), None)
        self.auxiliaries = set(lowered(self.predicate[: self.predicate.index(self.main) if self.main else None]))
        self.is_label = not self.auxiliaries.isdisjoint(":=")
        self.is_copula = self.is_label or not self.auxiliaries.isdisjoint(grammar.BE)
        self.names = [word for word in self.words if self._is_name(word)]
        lead_in = (
            self.subject[: lowered(self.subject).index(self.pronoun)] if self.pronoun in grammar.SELF - {"user"} else []
        )
        # "A guy I know", "people think I ...": the speaker is not the subject, or not the one who says so.
        self.is_embedded = (
            bool(lead_in)
            and lead_in[-1].lower != "and"
            and (
                any(word.lower in cues.REPORTING for word in lead_in)
                or (
                    lead_in[0].lower in grammar.ARTICLES | {"someone", "everyone"}
                    and lead_in[-1].lower not in cues.TIMES | {"ago"}
                )
            )
        )
        self.verb = self.main if self.main and clause.verb is not None and self._is_verb(self.main) else None

    def _is_name(self, word: Word) -> bool:
        if word.text.islower() or not word.is_content or not word.text[0].isalpha() or word.lower in _NOT_NAMES:
            return False
        if word is not self.words[0] or not self.clause.opens_sentence or not word.text.istitle():
            return word.text != word.lower
        # A capital says nothing of a sentence's first word, unless that stands where a name would.
        follower = self.words[1] if len(self.words) > 1 else word
        stands_alone = (
            self.subject == [word]
            or follower.lower in ("'s", "and")
            or (follower.text.istitle() and follower.is_content)
        )
        is_common = (
            word.stem in PEOPLE | SMALL_TALK
            or word.lower in NOUNS
            or word.lower.endswith(("ing", "ly"))
            or (word.is_past and self.clause.verb == 0)
        )
        return stands_alone and not is_common and not self.is_label and follower.lower not in grammar.PLURAL_VERBS

    def _is_verb(self, word: Word) -> bool:
        if word in self.names or word.lower in grammar.DETERMINERS or is_number(word) or self.is_label:
            return False
        if self.is_copula:
            takes_more = word is not before_asides(self.predicate)[-1]
            return takes_more and (word.is_past or word.lower.endswith("ing") or word.lower in cues.RELATIONS)
        return self.auxiliaries.isdisjoint(grammar.HAVE) or word.is_past or word.lower in grammar.UNCHANGED_PAST
