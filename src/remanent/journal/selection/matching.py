"""Whether two lines speak of the same piece of work."""

import re
from functools import lru_cache
from itertools import pairwise

import Stemmer

from remanent.journal.selection import english
from remanent.text.english import IRREGULAR, STOP_WORDS

_WORD = re.compile(r"\d+(?:\.\d+)*|[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*(?:'[a-z]+)?|[,;:.()]")
_LABELS = r"^(?:User|Proposed|Agreed|Committed|Done|Pending): "
_FOLDERS_AND_SUFFIX = r"(?<![\w.-])(?:[\w.-]+/)+(?=[\w-]+\.\w)|(?<=[a-z])\.[a-z]{1,3}\b"
_UNTELLING = re.compile(rf"{_LABELS}|{_FOLDERS_AND_SUFFIX}|(?i:{english.LATER})\b|'s\b")
_stemmer = Stemmer.Stemmer("english", 0)


def _stem(word: str) -> str:
    stem: str = _stemmer.stemWord(IRREGULAR.get(word, word))
    return stem


_GENERIC = frozenset(map(_stem, english.GENERIC.split()))
_KINDS = {_stem(word): _stem(kind.split()[0]) for kind in english.KINDS_OF_WORK for word in kind.split()}
_SIDE_WORK = frozenset(map(_stem, english.SIDE_WORK.split()))
_STAGES = frozenset(map(_stem, english.STAGES.split()))


def _is_telling(word: str) -> bool:
    is_noun = word.endswith(english.NOUN_ENDINGS)  # "completions" has the stem of "complete"
    return word[0].isalnum() and word not in STOP_WORDS and (is_noun or _stem(word) not in _GENERIC)


@lru_cache(4096)
def _stems(text: str) -> tuple[str, ...]:
    """With "" in the place of each word that says nothing, so that neighbours stay neighbours."""
    found = (word.lower() for word in _WORD.findall(_UNTELLING.sub("", text.replace("’", "'"))))
    return tuple(_KINDS.get(_stem(word), _stem(word)) if _is_telling(word) else "" for word in found)


@lru_cache(4096)
def words(text: str) -> frozenset[str]:
    """The stems that say what a line is about."""
    return frozenset(filter(None, _stems(text)))


@lru_cache(4096)
def _gist(item: str) -> str:
    """An item without its reasons and asides."""
    short = re.sub(english.ASIDE, "", re.sub(_LABELS, "", item))
    return short if len(words(short)) > (": " in item.removeprefix("User: ")) else item


def _swaps_a_word(item: str, evidence: str) -> bool:
    """Work on "the signup endpoint" or "the login form" is no evidence for "the login endpoint"."""
    wanted, have = words(item), words(evidence)
    ours, theirs = ([pair for pair in pairwise(_stems(text)) if all(pair)] for text in (item, evidence))
    return any(
        {pair[kept] for pair in ours if pair[1 - kept] not in have}
        & {pair[kept] for pair in theirs if pair[1 - kept] not in wanted}
        for kept in (0, 1)
    )


def _swaps_a_place(item: str, evidence: str) -> bool:
    """Nor is work "on Firefox" evidence for the same "on Safari"."""
    ours, theirs = (
        {link.lower() for link, place in re.findall(english.PLACE, text) if words(place) and not words(place) & known}
        for text, known in ((item, words(evidence)), (evidence, words(item)))
    )
    return bool(ours & theirs)


def without_side_work(evidence: str, item: str) -> str:
    """To test or to document a leak is not to fix it."""
    unasked = _SIDE_WORK - words(item)
    if unasked.isdisjoint(words(evidence)):
        return evidence
    return ", ".join(deed for deed in re.split(english.NEXT_DEED, evidence) if unasked.isdisjoint(words(deed)))


def _names_the_work(gist: str, shared: frozenset[str]) -> bool:
    """What an item asks for comes before where it goes: "caching" in "add caching to the search endpoint"."""
    asked = words(re.split(english.WHERE, gist, maxsplit=1)[0])
    return not asked or not shared <= words(gist) - asked


def finishes(evidence: str, item: str) -> bool:
    evidence = without_side_work(evidence, item)
    gist, have = _gist(item), words(evidence)
    shared, missing = words(gist) & have, words(gist) - have
    if not shared or not missing.isdisjoint(_KINDS.values()):
        return False
    if any((part := words(each)) and shared.isdisjoint(part) for each in re.split(" and | or ", gist)):
        return False
    if not missing:
        return len(shared) > 1 or len(have) <= 8 or shared <= {*_KINDS.values()}
    if len(shared) < max(2, len(missing)) or _swaps_a_word(gist, evidence) or _swaps_a_place(gist, evidence):
        return False
    return _names_the_work(gist, shared)


def asks_for(request: str, item: str) -> float:
    """How surely a short request, such as "now the changelog", means this item; 0 if it doesn't."""
    asked, named, gist = words(request), words(item), _gist(item)
    if asked and asked <= named:
        verb = {*[*filter(None, _stems(item))][:1]}
        needed = (verb & {*_KINDS.values()}) | (words(gist) & _STAGES)
        is_meant = (len(asked) == 1 or needed <= asked) and _names_the_work(gist, asked)
    else:  # with words of its own, it may be other work on the same thing
        is_meant = finishes(request, item)
    return len(asked & named) / len(asked | named) if is_meant else 0


def repeats(new: str, old: str) -> bool:
    """Whether `new` adds nothing to `old`."""
    fresh, known = words(new), words(old)
    added = fresh - known
    if not fresh or bool(re.search(english.NEGATION, new)) != bool(re.search(english.NEGATION, old)):
        return new == old
    return not added or (len(added) * 8 <= len(fresh) and known <= fresh and not any(map(str.isdigit, added)))


def overturns(new: str, old: str) -> bool:
    """Whether a decision gives up what an older one chose, or rejects it for the same purpose."""
    if re.search(english.NEGATION, _gist(old)):
        return False
    given_up = (words(phrase) for phrase in re.findall(english.GIVEN_UP, new))
    if any(frozenset() < thing <= words(re.sub(english.REJECTED, "", _gist(old))) for thing in given_up):
        return not re.search(english.GIVEN_UP, old)
    rejected = {stem for phrase in re.findall(english.REJECTED, new) for stem in [*filter(None, _stems(phrase))][:1]}
    chosen = words(re.sub(english.REJECTED, "", old))
    return bool(rejected & chosen) and bool((words(new) - rejected) & chosen)
