"""What one statement claims."""

from dataclasses import dataclass, field
from typing import Any, Literal

Mark = Literal[
    "defines",  # "the timeout is ...": there is one at a time
    "chosen",  # "my favourite ...", or "label: ...": any word can be its value
    "changes",  # "switched", "instead"
    "amid_change",  # the message tells of a change somewhere
    "new",  # "now", "as of"
    "adds",  # "also"
    "ends",  # "no longer", "quit"
    "negative",
    "qualified",  # it is about a part of its value, or about some times only: "the Git hook", "after six"
    "past",
    "future",
    "vague",  # its subject is "it" or the like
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
    value_type: Literal["name", "number", "time", ""] = ""
    attribute: str = ""
    """One of `attributes`, which hold one value at a time."""
    doubtful: bool = False
    """The attribute holds only if the value is of its kind."""
    former: list[str] = field(default_factory=list)
    """The value that it says was left behind."""
    around: list[str] = field(default_factory=list)
    """The other words of a message that tells of a change."""
    marks: list[Mark] = field(default_factory=list)
    entities: list[str] = field(default_factory=list)

    def has(self, *marks: Mark) -> bool:
        return any(mark in self.marks for mark in marks)

    @property
    def is_event(self) -> bool:
        """It happened once, so nothing later can make it untrue."""
        return self.has("past") and not self.has("changes", "new") and not self.attribute

    def to_json(self) -> dict[str, Any]:
        return {name: value for name in self.__slots__ if (value := getattr(self, name))}
