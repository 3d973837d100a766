"""Draw plain statements, pairs and questions from labels/attributes.toml. Running talk has too few of the plainest."""

import re
import tomllib
from pathlib import Path

from labels import Pair, Statement, Turn

_DATA = tomllib.loads((Path(__file__).parent / "labels/attributes.toml").read_text(encoding="utf-8"))
_VALUES = {kind: values.split("|") for kind, values in _DATA["values"].items()}
_OTHERS = ("my sister", "my brother", "my wife", "my dad", "my neighbour", "Ines", "Tom", "Noor", "Ravi")
_VERBS = "live|work|drive|use|play|love|like|speak|report|see|pay|study|go|hate|enjoy"
_THIRD_PERSON = [
    (r"^I'm\b|^I am\b", "{} is"),
    (r"^I've\b|^I have\b", "{} has"),
    (r"^I don't\b", "{} doesn't"),
    (r"^I go\b", "{} goes"),
    (r"^I study\b", "{} studies"),
    (rf"^I ({_VERBS})\b", r"{} \1s"),
    (r"^I (\w+ed|quit|left|sold|went)\b", r"{} \1"),
    (r"^My\b", "{}'s"),
]
_IMPORTANCE = {"home": 3, "work": 3, "name": 3, "health": 3, "rule": 3, "event": 1}


def _about(who, statement):
    """The statement about someone else, or None if no rule fits."""
    for pattern, wording in _THIRD_PERSON if not re.search(r"\b(my|me)\b", statement) else ():
        if re.search(pattern, statement):
            text = re.sub(pattern, wording.format(who), statement)
            return text[0].upper() + text[1:]
    return None


def _asked_about(who, question):
    forms = {"do I": f"does {who}", "am I": f"is {who}", "my": f"{who}'s"}
    question = re.sub(r"\b(?:do I|am I|my)\b", lambda match: forms[match[0]], question)
    return question if who in question else None


def _say(attribute, kind, value, chance):
    return chance.choice(attribute[kind].split("|")).format(value) if kind in attribute else None


def pairs(count, chance):
    """Of statements, and of a statement and a question."""
    found = []
    while len(found) < count:
        attribute, other = chance.sample(_DATA["attribute"], 2)
        old, new = chance.sample(_VALUES[attribute["value"]], 2)
        first, who = _say(attribute, chance.choice(["said", "said", "changed"]), old, chance), chance.choice(_OTHERS)
        if first is None:
            continue
        rival, question = "replaces" if attribute.get("one") else "unrelated", _say(attribute, "asked", "", chance)
        later = [
            (_say(attribute, "said", new, chance), rival),
            (_say(attribute, "changed", new, chance), rival),
            (_say(attribute, "said", old, chance), "same" if attribute["value"] != "code" else None),
            (_say(attribute, "ended", old, chance), "ends"),
            (_say(attribute, "ended", new, chance), "unrelated"),
            (_say(attribute, "opposite", old, chance), "replaces"),
            (_say(attribute, "opposite", new, chance), "unrelated"),
            (_say(attribute, "aside", new, chance), "unrelated"),
            (_say(attribute, "beside", "", chance), "unrelated"),
        ]
        second, label = chance.choice([each for each in later if all(each) and each[0] != first])
        draw, mistaken = chance.random(), _asked_about(who, question)
        if draw < 0.15:  # both are about someone else
            first, second = _about(who, first), _about(who, second)
            question, mistaken = mistaken, question
        elif draw < 0.25:
            second, label = _about(who, second), "unrelated"
        elif label == "unrelated" and "beside" in attribute and draw < 0.6:
            first, second, question = second, first, None
        found += [Pair("", first, second, label)] * bool(first and second)
        if first and question and chance.random() < 0.35:
            wrong = _say(other, "asked", "", chance) if other["category"] != attribute["category"] else None
            wrong = chance.choice([wrong, mistaken])
            found += [Pair("", first, question, "yes")] + [Pair("", first, wrong, "no")] * bool(wrong)
    return found


def turns(count, chance):
    """Messages that are one statement each."""
    for attribute in chance.choices(_DATA["attribute"], k=count):
        value, category = chance.choice(_VALUES[attribute["value"]]), attribute["category"]
        text = _say(
            attribute, chance.choice(["said", "changed"] if "changed" in attribute else ["said"]), value, chance
        )
        is_name = attribute["value"] in ("city", "firm", "person", "car", "device", "phone", "editor", "database")
        if is_name or value[0].islower() or value[0].isdigit():  # of the others, only some are names
            names = [(text.index(value), text.index(value) + len(value))] * is_name
            statement = Statement("", (0, len(text)), category, _IMPORTANCE.get(category, 2), names)
            yield Turn("user", text + chance.choice(["", "."]), statements=[statement])
