"""What one statement claims."""

from dataclasses import dataclass, field
from typing import Any, Literal

USER = "user"

ValueType = Literal["name", "number", "time", ""]
Mark = Literal[
    "defines",  # "the timeout is ...": there is one at a time
    "chosen",  # "my favourite ...", or "label: ...": any word can be its value
    "changes",  # "switched", "instead"
    "amid_change",  # the message tells of a change somewhere
    "in_passing",  # most of its message is about other things
    "new",  # "now", "as of"
    "presently",  # the clause itself has "now" or the like
    "begins",  # "joined", "bought"
    "for_a_while",  # "this week", "borrowed"
    "adds",  # "also"
    "ends",  # "no longer", "quit"
    "negative",
    "goes_on",  # what it denies is an ending: "haven't quit"
    "qualified",  # it is about a part of its value, or about some times only: "the Git hook", "after six"
    "at_times",  # "after lunch", "on weekdays"
    "in_a_role",  # "as a designer"
    "together",  # "we", "our"
    "past",
    "bygone",  # it is about "the old one", or about long ago
    "ongoing",  # "am looking", "have been trying"
    "future",
    "vague",  # its subject is "it" or the like
    "refers_back",  # it doesn't name its object: "sold it"
    "of_a_thing",  # its subject is a thing, and not its owner
    "named",  # its subject is a name
    "definite",  # its object is a particular thing: "runs the newsletter"
    "constraint",  # an allergy, a diet or a rule
    "rule",  # "never ..."
]


@dataclass(slots=True, kw_only=True)
class Claim:
    who: str = ""
    """The person that it is about; "" for a thing that is nobody's in particular."""
    own: bool = False
    """Whether that person is the speaker."""
    verb: str = ""
    topic: list[str] = field(default_factory=list)
    """The nouns that say which attribute is meant."""
    compounds: list[str] = field(default_factory=list)
    """The pairs of them that stand together, such as "staging database"."""
    value: list[str] = field(default_factory=list)
    value_type: ValueType = ""
    listed: list[str] = field(default_factory=list)
    """If the value opens a list, the last word of each item."""
    measure: str = ""
    """What a figure measures, if its unit tells."""
    link: str = ""
    """The preposition before the value, or "called"."""
    next_value: list[str] = field(default_factory=list)
    """A second name, figure or time: the value, if the first turns out to be the topic."""
    next_type: ValueType = ""
    attribute: str = ""
    """One of `attributes`, which hold one value at a time."""
    doubtful: bool = False
    """The attribute holds only if the value is of its kind."""
    former: list[str] = field(default_factory=list)
    """The value that it says was left behind."""
    around: list[str] = field(default_factory=list)
    """The other words of a message that tells of a change."""
    what_changed: list[str] = field(default_factory=list)
    """What the other clauses say has changed, if each of them names that."""
    marks: list[Mark] = field(default_factory=list)
    entities: list[str] = field(default_factory=list)

    def has(self, *marks: Mark) -> bool:
        for mark in marks:  # noqa: SIM110 (it is called for every pair of claims, and a plain loop is twice as fast)
            if mark in self.marks:
                return True
        return False

    @property
    def is_event(self) -> bool:
        """It happened once, so nothing later can make it untrue."""
        return self.has("past") and not self.has("changes", "new") and not self.attribute

    @property
    def is_news(self) -> bool:
        """Something in its message says that things were otherwise before."""
        return self.has("changes", "amid_change", "new", "begins")

    @property
    def is_denial(self) -> bool:
        return self.has("ends", "negative")

    def to_json(self) -> dict[str, Any]:
        return {name: value for name in self.__slots__ if (value := getattr(self, name))}
