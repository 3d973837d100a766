"""The attributes of which a person has one value at a time, and examples of kinds of value. English data."""

from typing import NamedTuple


class Attribute(NamedTuple):
    told: str
    """How a statement leads up to the value, after its subject."""
    nouns: str
    """What it is called in "my ... is"."""
    asked: str
    kind: str = ""
    """The kind that a value must be of, where the wording alone doesn't settle the attribute."""
    maybe: str = ""
    value_type: str = "name"
    ended: str = ""
    """How one says that it has no value any more."""


ATTRIBUTES = {
    "name": Attribute(r"go(?:es)? by|(?:be|am|is) called|call me|address(?:ed| me) as|(?:like|prefer) to be (?:called|addressed as)", "name nickname", r"\bwhat(?:'s| is) my (?:preferred )?name\W*$|\byou call me\b|\bam i called\b"),
    "home": Attribute(
        r"(?:liv(?:e|es|ing)|resid(?:e|es|ing)|based|settled)(?: \w+ly| now)? in|relocat\w+(?: from \w+(?: \w+)?)? to",
        "home city hometown residence",
        r"^(?:so |and )?(?:where|(?:in )?(?:which|what) (?:city|town|country))\b(?: \S+){1,5} (?:live|living|based|reside|home)\b|\bmy (?:current )?(?:city|home)\W*$",
        "place",
        r"mov(?:ed|e)(?: back| house| again| over)?(?: from \w+(?: \w+)?)? to|(?:new|into an?|into our) (?:apartment|flat|house|place|home) in",
    ),
    "employer": Attribute(
        r"(?:work(?:s|ing)?(?: now| as (?:\w+ ){1,3})? ?(?:at|for)|employed (?:at|by)|(?:a|new|my) (?:job|role|position) (?:at|with)|hired (?:at|by))",
        "employer company workplace",
        r"^(?:where|who|which company|what company) (?:do|does|did|am|is|was)(?: \S+){1,3} (?:work|working|employed)\b(?! on| with| out)|\bmy (?:current )?employer\b",
        "company",
        r"joined(?= .*\bas an?\b)|start(?:ed|ing)(?: work)? at|(?:first (?:day|week)|day one|years?) at|"
        r"(?:am|is)(?: now)? an? (?!(?:\w+ )?(?:regular|member|student|customer|volunteer|guest|patient))(?:\w+ ){1,3}at",
        ended=r"(?:lost|quit|left) (?:my|his|her|their) job|^(?:\w+ ){0,2}(?:retired|resigned|unemployed|laid off|fired|made redundant)(?! (?:from|the|a|my|our|him|her)\b)",
    ),
    "occupation": Attribute(
        r"work(?:s|ing)? as(?: an?)?|promoted(?: \w+)? to",
        "job occupation profession role title job_title",
        r"\bfor a living\b|\bmy (?:current )?(?:job|occupation|profession|job title)\W*$",
        "occupation",
        r"(?:am|is|became|been made|made me|retrained as|qualified as)(?: now)? an?",
        "",
    ),
    "manager": Attribute(r"report(?:s|ing)? to", "manager boss supervisor", r"\bwho\b.*\b(?:my (?:current )?(?:manager|boss)(?: now)?\W*$|i report to)"),
    "car": Attribute("", "car vehicle", r"\b(?:what|which)\b.*\b(?:i drive|my (?:current )?car\W*$)", "car", r"driv(?:e|es|ing)(?: now)? an?"),
    "school": Attribute(r"(?:stud(?:y|ies|ying)|student|enrolled) (?:at|in)|go(?:es)? to(?= .*\b(?:school|primary|college|academy|university))", "school university college", r"\bwhere\b.*\bstudy\b"),
    "bank": Attribute(r"bank(?:s|ing)? (?:with|at)", "bank", r"\b(?:which|what) bank\b"),
    "age": Attribute(r"(?:am|is)(?: now)?(?= \d\d?(?: years? old| now| today|$))|turned(?= \d\d?\b)", "age", r"\bhow old am i\b", value_type="number"),
}  # fmt: skip

NOUNS = {noun.replace("_", " "): name for name, attribute in ATTRIBUTES.items() for noun in attribute.nouns.split()}

STATES = {
    "diet": "vegan vegetarian pescatarian omnivore flexitarian carnivore",
    "relationship": "single engaged married divorced widowed separated",
}
"""Words that exclude one another."""

KINDS = {
    "place": "Paris Chicago Osaka Lagos Gdansk Bergen Melbourne Bogota Canada Vietnam Ohio Sheffield Pune Graz",
    "company": "Google Boeing Walmart KPMG Unilever Samsung Pfizer HSBC Airbnb Philips Tesco Adobe",
    "software": "Postgres Kubernetes React GitHub Azure Redis Gradle Linux Notion Ansible Trello Golang Zoom Chrome",
    "car": "Toyota Audi Ford Prius Golf Civic Peugeot Hyundai BMW Nissan pickup hatchback",
    "device": "iPad Galaxy Lenovo Xbox Canon Motorola Asus Garmin laptop smartphone",
    "medicine": "aspirin insulin prozac atorvastatin amoxicillin losartan citalopram prednisone",
    "person": "Maria James Aisha Kenji Olga Pedro Sanjay Johnson Nguyen Fatima Lars Chloe",
    "occupation": "nurse engineer lawyer plumber designer professor chef analyst developer journalist consultant",
    "time": "Monday Saturday January August mornings evenings noon tomorrow",
    "other": "fan parent beginner member mess runner nerd introvert idiot room kitchen table plan step version team",
}

DISTINCT = frozenset({"place", "person", "car", "time"})
"""The kinds that the model seldom mistakes for another."""
