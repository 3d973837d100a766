"""The attributes of which a person has one value at a time, and examples of kinds of value. English data."""

from typing import NamedTuple

from remanent.claims.lexicon import TIMES
from remanent.language.english import word_set


class Attribute(NamedTuple):
    told: str
    """How a statement leads up to the value, after its subject."""
    nouns: str
    """What it is called in "my ... is"."""
    asked: str
    kind: str = ""
    """The kind that its values are of."""
    maybe: str = ""
    """Leads that count only if the value is of that kind."""
    value_type: str = "name"
    ended: str = ""
    """How one says that it has no value any more."""
    hints: str = ""
    """Words that come up when it changes."""
    link: str = ""
    """The preposition of "I'm at Acme now"."""


NAME, HOME, EMPLOYER, OCCUPATION = "name", "home", "employer", "occupation"

ATTRIBUTES = {
    NAME: Attribute(
        told=r"go(?:es)? by|(?:be|am|is) called|call me|address(?:ed| me) as"
        r"|(?:like|prefer) to be (?:called|addressed as)",
        nouns="name first_name",
        asked=r"\bwhat(?:'s| is) my (?:preferred )?name\W*$|\byou call me\b|\bam i called\b",
        kind="person",
        maybe=r"^am(?= \S+(?: \S+)?$)",
    ),
    HOME: Attribute(
        told=r"(?:liv(?:e|es|ing)|resid(?:e|es|ing)|based|settl(?:ed|ing))(?: \w+ly| now)? in(?: an? (?:\w+ ){1,2}in)?"
        r"|liv(?:e|es|ing) (?:with|alone) (?:\w+ ){0,3}in"
        r"|(?:relocat|emigrat|retire)\w+(?: from \w+(?: \w+)?)? to",
        nouns="home city residence",
        asked=r"^(?:so |and )?(?:where|(?:in )?(?:which|what) (?:city|town|country))\b(?: \S+){1,5} "
        r"(?:live|living|based|reside|home)\b|\bmy (?:current )?(?:city|home)\W*$",
        kind="place",
        hints="house flat apartment hometown town unpack boxes movers keys neighbours lease resident address "
        "live settle postcode place",
        link="in",
        maybe=r"(?:moved|^(?:did )?move|had to move|shifted)(?: back| house| again| over| out| up| down)?"
        r"(?: from \w+(?: \w+)?)? to|(?:new|own|into an?|into our) (?:apartment|flat|house|place|home) in"
        r"|(?:am|are|is) in(?= .*\b(?:these days|nowadays|permanently|for good))"
        r"|(?:am|are|is)(?: now| officially)* an?(?= \w+ (?:resident|local)\b)|rent(?:s|ing)? an? (?:\w+ ){1,2}in",
    ),
    EMPLOYER: Attribute(
        told=r"work(?:s|ing)?(?: now| as (?:\w+ ){1,3})? ?(?:at|for)|employed (?:at|by)"
        r"|(?:a|new|my) (?:job|role|position) (?:at|with)|(?:hired|poached) (?:at|by)",
        nouns="employer company workplace",
        asked=r"^(?:where|who|which company|what company) (?:do|does|did|am|is|was)(?: \S+){1,3} "
        r"(?:work|working|employed)\b(?! on| with| out)|\bmy (?:current )?employer\b",
        kind="company",
        hints="job badge notice offer payslip paycheck salary contract onboarding role resign career lanyard poached",
        link="at",
        maybe=rf"joined(?= .*\bas an?\b| \S+(?: \S+)?(?: (?:in|on|last|this))?(?: (?:{'|'.join(sorted(TIMES))}))?$)"
        r"|start(?:ed|ing)(?: work)? at(?! .*\b(?:school|primary|college|academy|uni))"
        r"|(?:first (?:day|week)|(?:day|week) (?:one|two|three)|years?|been) at|work(?:s|ing)? in(?= .*\bas\b)"
        r"|(?:am|is)(?: now)? an? (?!(?:\w+ )?(?:regular|member|student|customer|volunteer|guest|patient))"
        r"(?:\w+ ){1,3}at",
        ended=r"(?:lost|quit|left) (?:my|his|her|their) job|^(?:\w+ ){0,2}"
        r"(?:retired|resigned|unemployed|laid off|fired|made redundant)(?! (?:from|to|up|the|a|my|our|him|her)\b)",
    ),
    OCCUPATION: Attribute(
        told=r"work(?:s|ing)?(?: now)? as(?: an?)?|promoted(?: \w+)? to",
        nouns="job occupation profession role title job_title",
        asked=r"\bfor a living\b|\bmy (?:current )?(?:job|occupation|profession|job title)\W*$",
        kind="occupation",
        maybe=r"(?:am|is|became|been made|made me|retrained as|qualified as)(?: now| \w+ly)* an?",
        value_type="",
        hints="career retrain qualify promotion title licence exam",
    ),
    "manager": Attribute(
        told=r"report(?:s|ing)?(?: now| \w+ly)? (?:to|into)",
        nouns="manager boss supervisor line_manager",
        asked=r"\bwho\b.*\b(?:my (?:current )?(?:manager|boss)(?: now)?\W*$|i report to)",
        hints="report reorg reshuffle restructure answer one-to-ones 1:1s",
        link="under",
        kind="person",
    ),
    "car": Attribute(
        told="",
        nouns="car vehicle",
        asked=r"\b(?:what|which)\b.*\b(?:i drive|my (?:current )?car\W*$)",
        kind="car",
        hints="drive dealer dealership driveway garage mileage wheels diesel petrol electric scrap van",
        maybe=r"driv(?:e|es|ing)(?: now)? an?",
    ),
    "school": Attribute(
        told=r"(?:stud(?:y|ies|ying)|student|enrolled) (?:at|in)"
        r"|(?:go(?:es)? to|started at|attends?)(?= .*\b(?:school|primary|college|academy|university))",
        nouns="school university college",
        asked=r"\bwhere\b.*\bstudy\b",
        hints="campus semester study lectures degree course enrol uniform graduated masters",
        link="at",
    ),
    "bank": Attribute(
        told=r"bank(?:s|ing)? (?:with|at)",
        nouns="bank",
        asked=r"\b(?:which|what) bank\b",
        hints="account money salary branch",
    ),
    "age": Attribute(
        told=r"(?:am|is)(?: now)?(?= \d\d?(?: years? old| now| today|$))|turned(?= \d\d?\b)",
        nouns="age",
        asked=r"\bhow old (?:am i\b|is(?: \S+){1,2}$)",
        value_type="number",
    ),
}
STILL_SO = r"day|promoted|hired"
"""Leads whose value still holds though they are in the past: "it was my first day at ..."."""

NOUNS = {noun.replace("_", " "): name for name, attribute in ATTRIBUTES.items() for noun in attribute.nouns.split()}

STATES = {
    "diet": "vegan vegetarian pescatarian omnivore flexitarian carnivore",
    "relationship": "single engaged married divorced widowed separated",
}
"""Words that exclude one another."""

KINDS = {
    "place": "Paris Chicago Osaka Lagos Gdansk Bergen Melbourne Bogota Canada Vietnam Ohio Sheffield Pune Graz"
    " Aalborg Oaxaca Tampere Kisumu Dunedin Surabaya Brno Spokane Swindon Trieste",
    "company": "Google Boeing Walmart KPMG Unilever Samsung Pfizer HSBC Airbnb Philips Tesco Adobe",
    "software": "Postgres Kubernetes React GitHub Azure Redis Gradle Linux Notion Ansible Trello Golang Zoom Chrome",
    "car": "Toyota Audi Ford Prius Golf Civic Peugeot Hyundai BMW Nissan pickup hatchback",
    "device": "iPad Galaxy Lenovo Xbox Canon Motorola Asus Garmin laptop smartphone",
    "medicine": "aspirin insulin prozac atorvastatin amoxicillin losartan citalopram prednisone",
    "person": "Maria James Aisha Kenji Olga Pedro Sanjay Johnson Nguyen Fatima Lars Chloe",
    "occupation": "nurse engineer lawyer plumber designer professor chef analyst developer journalist consultant",
    "time": "Monday Saturday January August mornings evenings noon tomorrow",
    "other": "fan parent beginner member mess runner nerd introvert idiot room kitchen table plan step version team"
    " homeowner grandmother citizen smoker adult graduate",
}

UNOBVIOUS_PLACES = word_set("""
    abidjan addis alicante antalya asuncion bamako bend bishkek brasov breda bursa busan cartagena chad coimbra cologne
    constanta curitiba daegu dakar darwin delft eilat espoo essen faro fez girona grenoble haarlem hamilton incheon
    izmir jackson jordan kano kaunas kharkiv kigali kobe kosice leon limerick linz lodz lome lund medellin merida murcia
    narva nelson nice odense odesa oulu plovdiv quito rabat reading recife rennes rosario sendai shiraz sofia split
    stavanger stirling szeged tabriz tacoma tartu tromso valparaiso varna victoria vigo windhoek wroclaw wuhan yangon
""")
"""Well-known places that the model takes for something else."""

DISTINCT = frozenset({"place", "person", "car", "time"})
"""The kinds that the model seldom mistakes for another."""
PLACE, COMPANY = "place", "company"
NO_PRODUCT = frozenset({PLACE, "time"})
"""A firm or a car can be called anything else."""
LIKE_A_FIRM = frozenset({COMPANY, "software", "device", "car"})
VITAL = frozenset({"medicine"})
"""The kinds that are never retired on a guess."""


def noun_for(attribute: str) -> list[str]:
    """The word that stands for it in a topic, if it has one."""
    return ATTRIBUTES[attribute].nouns.split()[:1] if attribute in ATTRIBUTES else []


def hints_for(attribute: str) -> list[str]:
    return f"{ATTRIBUTES[attribute].nouns} {ATTRIBUTES[attribute].hints}".split() if attribute in ATTRIBUTES else []
