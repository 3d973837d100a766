"""Vary labelled messages as people do: in casing, punctuation and spelling, by joining and by pasting."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from labels import Statement

from remanent.facts.encoding import Word, words_of

_BEFORE_FOREIGN = """
Is this genuine?|is this a scam|What do you make of this?|Summarise this:|tldr|Translate into Spanish:
translate to german|Proofread this please:|can you fix the grammar|Make this sound more formal:|Rewrite this:
shorten this|How should I reply?|Got this email today:|{name} texted me this:|{name} wrote:|{name} says:
message from {name} -|my sister sent me this|Forwarded from my landlord:|found this on reddit
From the novel I'm reading:|Here's a review I saw:|my colleague posted|what does she mean by this
Does this opening work for my character?|A customer sent this in:|Check this cover letter:|Dear Sir or Madam,
Begin forwarded message:|On Tuesday {name} wrote:|Here is the transcript:|what tone is this|Continue the story:
is this sentence correct:|say this in French:|how do you say|A student wrote this, grade it:|voicemail from {name}:
{name} just said|my boss was like|Draft:|Example input:|Classify the sentiment:|reply to this for me
"""
_AFTER_FOREIGN = """
Is this genuine?|what should i say back|^ thats from {name}|Translate that into Italian.|can you summarise the above
That's what {name} sent me. Thoughts?|Kind regards,\\n{name}|is that a scam?|fix the typos in that|- from a forum
said {name}|How do I answer her?|proofread pls|(not my words, it's from an article)|Yours sincerely, {name}
"""
_BEFORE_UNSAID = """
Forget that|Please forget that|Delete the fact that|Remove from memory that|Wipe the note that|Stop remembering that
Don't save that|Can you erase the bit where I said|Scrub from your records that|I want you to forget|What if|Imagine
Suppose|Let's say|Hypothetically,|Did I ever say|Why do you think|If|Pretend|Would it matter if|Last night I dreamt
"""
_BEFORE_OWN = """
Some background:|fyi|Update:|For context:|About me:|Remember this:|note to self:|quick one -|ok so|Big news:|Hi!|btw
Before we start:|Just so you know,|Don't forget that|Please remember that|For the record:|Correction:|oh and
Good morning.
"""
_AFTER_OWN = """
Any tips?|what do you think|Can you help me write an email about it?|thoughts?|What should I do next?|is that normal
Make a note of that.|How do I say thank you in Polish?|anyway whats a good dinner idea|Draft a short message for me.
"""
_NAMES = """
Aisha Ben Carlos Dana Elif Farid Greta Hiro Imani Jonas Kavya Liam Mei Noor Oscar Petra Quinn Rosa Sven Tariq Uma
Viktor Wanda Xavier Yara Zoltan Alice Bob Chloe Dave Emma Frank Gina Harry Isla Jack Kate Luis Maya Nate Olga Paul
Rita Sam Tess Anya Bruno Cleo Dev Edith Femi Gus Hana Ivo Jo Kofi Lena Marek Nia Otto Priya Raj Sofia Theo Vera Will
Yusuf Zoe
"""
BEFORE_FOREIGN, AFTER_FOREIGN, BEFORE_UNSAID, BEFORE_OWN, AFTER_OWN = (
    [phrase.replace("\\n", "\n") for line in phrases.strip().splitlines() for phrase in line.split("|")]
    for phrases in (_BEFORE_FOREIGN, _AFTER_FOREIGN, _BEFORE_UNSAID, _BEFORE_OWN, _AFTER_OWN)
)
NAMES = _NAMES.split()


class Tagged(NamedTuple):
    word: Word
    statement: Statement | None = None
    name: int | None = None
    """Where the name starts that it is part of."""
    is_speaker: bool = False


@dataclass(frozen=True)
class Message:
    words: list[Tagged]
    question: list[Word] = ()
    opening: list[Word] = ()
    follows_role_play: bool = False
    role_play: bool = False


def plain(text, breaks=0):
    return _after(breaks, [Tagged(word) for word in words_of(text)])


def _after(breaks, words):
    return [each._replace(word=each.word._replace(breaks=breaks)) for each in words[:1]] + words[1:]


def _unlabelled(words):
    return [Tagged(each.word) for each in words]


def _phrase(phrases, chance):
    return chance.choice(phrases).format(name=chance.choice(NAMES))


def joined(first, second, chance):
    stop = plain(".") if first.words[-1].word.text[-1].isalnum() and chance.random() < 0.8 else []
    return replace(first, words=first.words + stop + _after(chance.choice([0, 0, 0, 1, 2]), second.words))


def run_on(first, second, chance):
    """As one sentence."""
    words = list(first.words)
    while len(words) > 1 and not words[-1].word.text[0].isalnum() and not words[-1].statement:
        words.pop()
    return Message(words + plain(chance.choice([",", ",", "", "-", ", and", "and"])) + _after(0, second.words))


def pasted(message, own, chance):
    """As someone else's text, sometimes after a message of the user's `own`."""
    words, gap = _unlabelled(message.words), chance.choice([0, 1, 2, 2])
    if chance.random() < 0.3:
        words = plain('"') + words + plain('"')
    if chance.random() < 0.25:
        return Message(words + plain(_phrase(AFTER_FOREIGN, chance), gap or 2))
    lead = _phrase(BEFORE_FOREIGN, chance)
    foreign = Message(plain(lead + ":" * (not gap and lead[-1].isalpha())) + _after(gap, words))
    return joined(own, foreign, chance) if chance.random() < 0.15 else foreign


def unsaid(message, chance):
    """As a what-if, or a request to forget. Only for a message that is one statement."""
    return Message(plain(_phrase(BEFORE_UNSAID, chance)) + _unlabelled(message.words))


def framed(message, chance):
    """With the user's own words around it, so that a frame alone doesn't mean pasted text."""
    gap = chance.choice([0, 0, 1, 2])
    if chance.random() < 0.6:
        return replace(message, words=plain(_phrase(BEFORE_OWN, chance)) + _after(gap, message.words))
    return joined(message, Message(plain(_phrase(AFTER_OWN, chance))), chance)


def with_speakers(messages, chance):
    """As lines of a chat, each after its speaker's name."""
    words = []
    for message in messages:
        [name] = plain(chance.choice(NAMES), breaks=int(bool(words)))
        words += [name._replace(is_speaker=True), *plain(":"), *_after(0, message.words)]
    return Message(words)


def played(message, opener):
    """As a turn of the role-play that `opener` began."""
    opening = [each.word for each in opener.words]
    return Message(_unlabelled(message.words), opening=opening, follows_role_play=True, role_play=True)


def retyped(words, chance):
    """For each word its new form, or None where it is left out."""
    is_lower, is_hasty = (draw := chance.random()) < 0.3, draw < 0.14
    typo = chance.randrange(len(words)) if words and chance.random() < 0.1 else -1
    forms = []
    for number, word in enumerate(words):
        text = word.text.lower() if is_lower else word.text
        if is_hasty:
            text = "" if text in ".,!?;" and chance.random() < 0.7 else text.replace("'", "") or text
        if number == typo and len(text) > 4 and text.isalpha():
            at = chance.randrange(1, len(text) - 1)
            text = text[:at] + text[at + 1] + text[at] * chance.randrange(2) + text[at + 2 :]
        forms.append(word._replace(text=text) if text else None)
    return forms


def _made_up_name(chance):
    return "".join(
        chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in range(chance.randint(2, 5))
    ).title()


def retyped_message(message, chance):
    """Sometimes with names that no vocabulary has."""
    words = [each.word for each in message.words]
    if chance.random() < 0.08:
        words = [
            word._replace(text=_made_up_name(chance)) if each.name is not None and word.text.isalpha() else word
            for each, word in zip(message.words, words, strict=True)
        ]
    forms = retyped(words, chance)
    words = [each._replace(word=form) for each, form in zip(message.words, forms, strict=True) if form]
    return replace(message, words=words or message.words)


def retyped_text(text, chance):
    """A statement or a question, with or without its closing mark."""
    words = words_of(text.rstrip(".!") if chance.random() < 0.8 else text)
    return list(filter(None, retyped(words, chance))) or words
