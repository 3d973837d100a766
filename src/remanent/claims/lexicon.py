"""What English nouns and verbs mean for the keeping of facts, as data."""

from remanent.language.english import word_set

MANY_VERBS = word_set("""
    have get like love enjoy hate dislike adore speak play take use own accept adopt learn know collect eat drink read
    watch visit support subscribe follow write buy teach volunteer allergic interest sell supply listen grow
    cook bake brew paint draw sing dance knit sew practise practice invest celebrate
""")
MANY_NOUNS = word_set("""
    interest fan friend colleague coworker hobby child kid son daughter sister brother cousin aunt uncle neighbour
    neighbor client customer pet cat dog goal project student member allergy skill language teammate flatmate roommate
    citizen passport plan idea problem issue bug thing trip degree subscription membership
""")
"""Of these, as with those verbs, one has many at once."""
ONE_AT_A_TIME = word_set("""
    deploy commute work sleep wake weigh earn pay host bank rent attend prefer study major shop wear charge report train
    go sing base post stay keep store track lead
""")
OWNING = word_set("have get use own take buy adopt join start rely member membership subscription account")
OF_OWNING = word_set("""
    shares contract plan trip server service instance licence license integration support cluster layer class classes
    lessons days habit sponsorship allergy box user idea reservation order booking project codebase repo
    app apps
""")
TIES = word_set("contract licence license allergy habit")
"""Of those, the ones without which a job, a home or a condition is gone too."""
KEEPING = word_set("collect")
MACHINES = word_set("laptop desktop computer pc phone tablet car tv router watch console")
RECHARGED = word_set("phone tablet watch headphones earbuds")
EQUIPPING = word_set("installed flashed loaded fitted downloaded")
LIKING = word_set("like love enjoy adore")
LEANINGS = LIKING | word_set("interested good bad afraid allergic responsible")
"""One more of these puts no other out."""
SKILLS = word_set("play speak know")
BELONGING = frozenset({"play for", "teach at"})
"""Though one plays and teaches many things, one does so for one side or school at a time."""
BODIES = word_set("company firm team band club choir group orchestra board union party church course job")
POSTS = BODIES | word_set("work role post position")
OFFERING = word_set("accept support offer")
ATTENDING = word_set("go goes")
TRAVELLING = word_set("lived worked studied went drove")
RELATIONS = word_set("allergic due based responsible intolerant interested good bad afraid")
"""Adjectives that take an object, as verbs do."""

SYNONYMS = (
    "production prod", "database db", "configuration config", "repository repo", "application app",
    "documentation docs", "infrastructure infra", "environment env", "due deadline", "manager boss",
    "doctor gp physician", "phone cellphone mobile", "favourite favorite fave", "colour color", "mother mum mom",
    "father dad", "maximum max", "minimum min", "salary pay payday", "price cost", "bundler bundling", "meeting meet",
    "authentication auth", "television tv telly", "bike bicycle", "flat apartment", "development dev",
    "appointment appt", "limit cap", "editor ide", "laptop notebook", "standup stand-up", "email e-mail mail",
    "internet broadband isp", "university uni", "film movie", "allergy allergic", "medication medicine med",
    "delivery delivered deliver", "insurance insurer insured", "supplier supply", "child kid",
)  # fmt: skip
EMPTY_HEADS = word_set("""
    layer system tool tooling provider platform engine app setup solution stack appointment date time slot supplier
    company vendor service brand day med medication library framework diet hat role duty limit size
""")
"""A payment provider is about payments, but a job queue is not about jobs."""
SAME_ONE = word_set("entire whole same default daily weekly preferred primary main")
"""Before a noun, these don't pick out a different thing."""
OPPOSITES = (
    "desktop laptop tablet",
    "personal work family",
    "production staging development",
    "frontend backend",
    "ios android",
    "draft final",
)
GOES_WITHOUT_SAYING = frozenset({"phone number", "email address", "home address", "line manager", "mobile phone"})
FILLERS = word_set("""
    now new old nowadays days current currently main usual officially actually still just really mostly always usually
    finally recently also anymore again lately already ever never longer btw lol permanently instead pretty quite set
    get go take put become use make run sit start last next ago today yesterday moment please right replacement favour
    favor term since per via approximately one total whole turn live first entire correction cutover handover everything
    forward twice different tbh honestly later shiny
""")
"""They say nothing of which attribute is meant, in any of their forms."""
TELLING_PAIRS = {"first name": True, "last name": True, "first language": True, "day off": True, "full time": False}
"""Whether the first word says which attribute is meant, where that is otherwise than when it stands alone."""
LIGHT_GERUNDS = word_set("running")
CLOSING = word_set("finish finishes end ends close closes leave leaves")
"""The time of these is not the time at which the same thing starts."""
NOT_FILLERS = word_set("running user users news")
NAMING_WORDS = word_set("called named")
COMMON_OPENINGS = word_set("""
    nature life music art breakfast lunch dinner launch venue visa offsite finance engineer school practice production
    staging traffic training marketing legal management support deadline budget standup coffee yoga exercise sleep time
    success progress change kindness basketball football dance research education health travel summer winter
""")
"""Nouns that often open a sentence with no article, and so look like names."""
BEFORE_A_NAME = word_set("at on to with use using")
NOT_NAMES = word_set("user ok mon tues thurs fri ceo cto cfo coo vp")

NUMBER_WORDS = {
    "two": "2", "three": "3", "four": "4", "five": "5", "six": "6", "seven": "7", "eight": "8", "nine": "9",
    "ten": "10", "eleven": "11", "twelve": "12", "fifteen": "15", "twenty": "20", "thirty": "30", "forty": "40",
    "fifty": "50", "sixty": "60", "ninety": "90",
}  # fmt: skip
UNITS = word_set("""
    s ms sec secs second seconds min mins minute minutes hour hours mb gb kb tb percent dollars euros pounds usd eur kg
    km am pm
""")
CLOCK = "clock"
MEASURES = {
    CLOCK: r"(?::\d\d ?)?(?:am|pm|o'clock)",
    "duration": "ms|s|secs?|seconds?|mins?|minutes?|h|hrs?|hours?|days?|nights?|weeks?|months?|years?",
    "money": r"[$€£]\S+|dollars|euros?|quid|bucks|usd|eur|gbp",
    "weight": "kg|kgs|kilos?|lbs?|stone|grams?",
    "length": "km|miles?|cm|metres?|meters?|feet|foot|ft|inch|inches",
    "data": "[kmgt]i?b",
    "share": "%|percent",
}
"""What follows a figure, or leads it. Figures of two measures are no rivals."""
MONTHS = word_set("january february march april may june july august september october november december")
DAYS = word_set("monday tuesday wednesday thursday friday saturday sunday")
ON_THE_CALENDAR = MONTHS | DAYS | {f"{day}s" for day in DAYS}
RECURRING = {f"{day}s" for day in DAYS} | word_set("""
    mornings afternoons evenings nights hourly daily nightly weekly monthly yearly annual annually
""")
TIMES_IF_CAPITALISED = word_set("may")
NAMED_TIMES = MONTHS - {"may"} | DAYS | RECURRING | word_set("noon midnight tomorrow yesterday")
_PERIODS = word_set("morning evening night week weekend month year day summer winter spring autumn sprint quarter")
TIMES = NAMED_TIMES | _PERIODS | {f"{period}s" for period in _PERIODS} | word_set("today tonight")
TIMES_OF_DAY = word_set("day night morning evening")
"""Before a noun, these are part of a value: "the night shift"."""
YESTERDAY, AGO = "yesterday", "ago"
EVERY = word_set("every each")
BEFORE_A_YEAR = word_set("in since")
