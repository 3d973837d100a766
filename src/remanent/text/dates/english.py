"""The English words of time phrases, in lower case and without a possessive "'s"."""

from remanent.text.english import word_set


def _numbered(groups: str, first: int = 1) -> dict[str, int]:
    """Number the groups in order; the spellings within one are joined by a slash."""
    return {word: number for number, group in enumerate(groups.split(), first) for word in group.split("/")}


MONTHS = _numbered(
    "january/jan february/feb march/mar april/apr may june/jun july/jul august/aug "
    "september/sep/sept october/oct november/nov december/dec"
)
WEEKDAYS = _numbered(
    "monday/mon tuesday/tue/tues wednesday/wed thursday/thu/thur/thurs friday/fri saturday/sat sunday/sun", first=0
)
# The month in which each begins, in the northern hemisphere.
SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
QUARTERS = {"q1": 1, "q2": 4, "q3": 7, "q4": 10}
HOLIDAYS = {
    "christmas": (12, 25),
    "christmas day": (12, 25),
    "christmas eve": (12, 24),
    "xmas": (12, 25),
    "boxing day": (12, 26),
    "new year": (1, 1),
    "new year day": (1, 1),
    "new years day": (1, 1),
    "new year eve": (12, 31),
    "new years eve": (12, 31),
    "valentine day": (2, 14),
    "valentines day": (2, 14),
    "halloween": (10, 31),
}
HOLIDAY_OPENERS = frozenset(name.split()[0] for name in HOLIDAYS)
NEAR_DAYS = {"yesterday": -1, "today": 0, "tonight": 0, "tomorrow": 1}
TIMES_OF_DAY = word_set("morning afternoon evening night")
# Months that are never a name or a verb, and so need no preposition.
PLAIN_MONTHS = word_set("january february july september october november december")
# Calendar words that are more often something else, unless they have a capital.
EVERYDAY_WORDS = word_set("may march mar sat sun wed")

NUMBERS = _numbered(
    "one/a/an two three four five six seven eight nine ten eleven twelve "
    "thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
)
TENS = {word: 10 * n for word, n in _numbered("twenty thirty forty fifty sixty seventy eighty ninety", 2).items()}
ORDINALS = _numbered(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
) | {"thirtieth": 30}
ORDINAL_ENDINGS = ("st", "nd", "rd", "th")
# The least and the most that each may mean.
VAGUE_COUNTS = {"couple": (2, 3), "few": (2, 5), "some": (2, 6), "several": (3, 7)}
UNREAD_COUNTS = word_set("many of hundred thousand million billion")

_UNIT_DAYS = {
    "minute": 1 / 1440,
    "hour": 1 / 24,
    "day": 1,
    "night": 1,
    "week": 7,
    "weekend": 7,
    "fortnight": 14,
    "month": 30.44,
    "quarter": 91.31,
    "year": 365.25,
    "decade": 3652.5,
}
UNIT_DAYS = _UNIT_DAYS | {f"{unit}s": days for unit, days in _UNIT_DAYS.items()}
UNIT_MONTHS = {"month": 1, "quarter": 3, "year": 12}
CALENDAR_UNITS = frozenset(("week", "weekend", *UNIT_MONTHS))

STEPS = {"last": -1, "past": -1, "previous": -1, "this": 0, "current": 0, "next": 1, "coming": 1, "upcoming": 1}
DIRECTIONS = {"before": -1, "prior": -1, "preceding": -1, "after": 1, "following": 1, "from": 1}
THIRDS = _numbered("early/beginning/start mid/middle late/end", first=0)
HEDGES = word_set("about around almost nearly roughly approximately over just")
DASHES = word_set("- – —")
RANGE_LINKS = word_set("to through thru until till") | DASHES

# After one of these, a doubtful word or number ("June", "2019") is a time.
TIME_PREPOSITIONS = word_set("in on since during until till throughout")
# These lead times too, but just as often people and amounts.
LOOSE_PREPOSITIONS = word_set("by before after around through over for at from between within toward towards due")
PREPOSITIONS = TIME_PREPOSITIONS | LOOSE_PREPOSITIONS
HABIT_WORDS = word_set("every each any per")
DETERMINERS = word_set("the my your his her its our their a an")
FUNCTION_WORDS = (
    word_set(
        "i we you he she it they and or but so to as is was has this that when where while with because then of too"
    )
    | DETERMINERS
    | PREPOSITIONS
)
# What follows an amount; plurals are recognised by their ending.
MEASURES = word_set(
    "% percent people feet inch cup tsp tbsp teaspoon tablespoon mile oz lb kg mg ml km cm mm px kb mb gb rpm "
    "usd eur dollar x bit byte token word char step piece hour day year am pm bc"
)
SCORE_WORDS = word_set("score scored rated rating got passed page step")
SENTENCE_ENDS = word_set(". ! ? ;")
FUTURE_CUES = word_set(
    "will won't shall gonna going next plan plans planning upcoming coming scheduled due deadline hope hoping "
    "want wait forward let i'll we'll you'll he'll she'll they'll it'll"
)
PRESENT_BE = word_set("am is are i'm im we're you're they're he she")  # "she's" has lost its ending
TIMETABLED = word_set("starts begins ends opens closes leaves arrives expires launches renews moves turns")
# "I'm still thinking about the trip in March" arranges nothing.
LOOKING_BACK = word_set(
    "thinking remembering recovering missing reading looking wondering asking talking writing trying"
)
PAST_CUES = word_set(
    "was were did didn't had went got came took saw made met ran wrote built bought began left lost won been ago last"
)
# These end like a past tense, but say nothing of when.
NOT_PAST = word_set(
    "need excited interested thrilled stoked supposed expected booked planned married red bed feed speed"
)
# "In three days" is a length of time after these, as it is after a past tense.
DURATION_CUES = word_set("can could takes time times once twice most many much haven't hasn't hadn't")

# Every time phrase that has no date or year in digits holds one of these.
CUES = frozenset().union(
    MONTHS, WEEKDAYS, SEASONS, QUARTERS, NEAR_DAYS, TIMES_OF_DAY, UNIT_DAYS, ("christmas", "xmas", "halloween")
)
