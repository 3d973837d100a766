"""The parts of one clause: its subject, its verb, and which of its words are names."""

import re

from remanent.claims import chatter, cues, grammar, lexicon, subjects
from remanent.claims.attributes import NOUNS
from remanent.claims.clauses import Clause
from remanent.claims.words import Word, any_in, before_asides, lowered, place_of, plain, stems, topics

SMALL_TALK = stems(chatter.SMALL_TALK)
_NOT_NAMES = grammar.TITLES | lexicon.UNITS | lexicon.TIMES | lexicon.NOT_NAMES
_BEFORE_THE_VERB = grammar.AUXILIARIES | grammar.ADVERBS | grammar.LABEL_SIGNS
_PRONOUNS = grammar.SUBJECT_PRONOUNS | grammar.SELF
_COMMON_NOUNS = NOUNS.keys() | lexicon.COMMON_OPENINGS | subjects.NOUNS
_INFINITIVE = frozenset({grammar.TO})
_ADDRESS = re.compile(r"[\w.+-]+@[\w.-]+")


class Anatomy:
    def __init__(self, clause: Clause) -> None:
        self.clause = clause
        self.words = clause.words
        self.phrase = plain(self.words)
        self.subject = _without_lead_in(self.words[: clause.verb or 0])
        self.predicate = self.words[clause.verb or 0 :]
        self.pronoun = _pronoun(self.subject)
        self.main = _main_word(self.predicate)
        """The first word after the auxiliaries, whether or not it is a verb."""
        self.auxiliaries = set(lowered(self.predicate[: self.predicate.index(self.main) if self.main else None]))
        self.is_label = self.has_auxiliary(grammar.LABEL_SIGNS)
        self.is_copula = self.is_label or self.has_auxiliary(grammar.BE)
        self.names = [word for word in self.words if self._is_name(word)]
        self.verb = self.main if self.main and clause.verb is not None and self._is_verb(self.main) else None

    def has_auxiliary(self, wanted: frozenset[str]) -> bool:
        return not self.auxiliaries.isdisjoint(wanted)

    @property
    def subject_is_a_name(self) -> bool:
        named = [word for word in self.subject if word.lower not in grammar.TITLES]
        return bool(named) and all(word in self.names for word in named)

    @property
    def has_vague_subject(self) -> bool:
        is_one_vague_word = len(self.subject) == 1 and self.subject[0].lower in grammar.VAGUE_SUBJECTS
        return is_one_vague_word or self.pronoun in grammar.THING_PRONOUNS

    @property
    def is_hearsay(self) -> bool:
        """As "people think I ..." is."""
        return any_in(self.before_the_speaker, cues.REPORTING)

    @property
    def is_about_an_acquaintance(self) -> bool:
        """In "a guy I know lives in Oslo", the speaker is not the subject."""
        last = self.before_the_speaker[-1:]
        return any(word.is_person for word in last) and not any_in(self.before_the_speaker, grammar.PREPOSITIONS)

    @property
    def before_the_speaker(self) -> list[Word]:
        """What stands before "I" or "we" in the subject."""
        is_first_person = self.pronoun in grammar.FIRST_PERSON
        return self.subject[: place_of(self.subject, grammar.FIRST_PERSON)] if is_first_person else []

    def _is_name(self, word: Word) -> bool:
        if word.lower in subjects.ALWAYS_NAMES:
            return True
        if word.text.islower():
            if subjects.is_known_name(word.lower):
                return self._stands_where_a_name_would(word)
            return "@" in word.text and bool(_ADDRESS.fullmatch(word.text))
        if not word.is_content or word.is_number or word.lower in _NOT_NAMES or word.names_a_time:
            return False
        if word is self.words[0] and self.clause.opens_sentence and word.text.istitle():
            return self._opens_with_a_name()
        return word.text != word.lower

    def _stands_where_a_name_would(self, word: Word) -> bool:
        """As "stripe" does in "i'm at stripe now", typed with no capitals."""
        place = self.words.index(word)
        if word.lower in grammar.VERBS or word.stem in SMALL_TALK or topics(self.words[place + 1 : place + 2]):
            return False
        if any_in(self.words[place - 1 : place], _INFINITIVE) and not any(each.is_past for each in self.words[:place]):
            return False
        is_uncapitalised = all(each.text == each.lower for each in self.words)
        return is_uncapitalised and any_in(self.words[place - 1 : place], lexicon.BEFORE_A_NAME)

    def _opens_with_a_name(self) -> bool:
        """A capital says nothing of a sentence's first word, unless that stands where a name would."""
        first, second = self.words[0], self.words[min(1, len(self.words) - 1)]
        if self.subject == [first] and subjects.is_known_name(first.lower) and first.stem not in SMALL_TALK:
            return not self.is_label
        if self.is_label or second.lower in grammar.PLURAL_VERBS or self._is_common(first):
            return False
        starts_a_longer_name = second.text.istitle() and second.is_content
        return self.subject == [first] or second.lower in (grammar.POSSESSIVE, grammar.AND) or starts_a_longer_name

    def _is_common(self, word: Word) -> bool:
        is_known = word.is_person or word.stem in SMALL_TALK or word.lower in _COMMON_NOUNS or not word.is_topic
        is_verb = word.is_gerund or (word.is_past and self.clause.verb == 0)
        return (
            is_known or is_verb or word.lower in grammar.VAGUE_SUBJECTS or word.lower.endswith(grammar.NO_NAME_ENDINGS)
        )

    def _is_verb(self, word: Word) -> bool:
        if word in self.names or word.lower in grammar.DETERMINERS or word.is_number or self.is_label:
            return False
        if self.has_auxiliary(grammar.STARTING):
            return True
        if self.is_copula:
            takes_more = word is not before_asides(self.predicate)[-1]
            return takes_more and (word.is_past or word.is_gerund or word.lower in lexicon.RELATIONS)
        if self.has_auxiliary(grammar.DO) and not self.has_auxiliary(grammar.NEGATIONS):  # "we do video calls"
            return word.lower in grammar.VERBS
        return word.may_be_past or not self.has_auxiliary(grammar.HAVE)


def _main_word(predicate: list[Word]) -> Word | None:
    """In "I started playing", what holds is the playing."""
    words = [word for word in predicate if word.lower not in _BEFORE_THE_VERB][:2]
    if len(words) == 2 and words[0].lower in grammar.STARTING and words[1].is_gerund:
        return words[1]
    return next(iter(words), None)


def _without_lead_in(subject: list[Word]) -> list[Word]:
    """In "as of this week Ada runs it", the subject is Ada."""
    if not subject or subject[0].lower not in grammar.LEAD_INS:
        return subject
    ends = [place for place, word in enumerate(subject[:-1], 1) if _ends_a_time(word)]
    return subject[max(ends, default=0) :]


def _ends_a_time(word: Word) -> bool:
    return word.lower in lexicon.TIMES or word.lower == lexicon.AGO


def _pronoun(subject: list[Word]) -> str:
    words = [word.lower for word in subject]
    return "" if grammar.POSSESSIVE in words else next((word for word in reversed(words) if word in _PRONOUNS), "")
