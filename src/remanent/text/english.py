"""English words that search treats specially."""


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


FIRST_PERSON = word_set("i me my mine myself we us our ours ourselves i'm i've i'd i'll we're we've we'd we'll im ive")
SECOND_PERSON = word_set("you your yours yourself yourselves you're you've you'd you'll")

STOP_WORDS = (
    FIRST_PERSON
    | SECOND_PERSON
    | word_set("""
    a an the this that these those some any each every all both either neither such other another own same
    he him his himself she her hers herself it its itself they them their theirs themselves
    he'd he'll she'd she'll it'd it'll they're they've they'd they'll
    what which who whom whose when where why how whether
    am is are was were be been being have has had having do does did doing done
    will would shall should can could might must
    isn't aren't wasn't weren't haven't hasn't hadn't don't doesn't didn't won't wouldn't can't cannot couldn't
    shouldn't s t d m ll re ve don doesn didn isn aren wasn weren haven hasn hadn wouldn couldn shouldn
    and or but nor if then than because as so while though although until unless
    of at by for with about against between into onto through during before after above below to from
    up down in out on off over under upon within without among around
    again once here there no not only too very just also more most much many
    """)
)

# The stemmer knows only regular endings. Forms that are also common words of their own ("left", "saw") are left out.
IRREGULAR = {
    form: base
    for line in """
    begin began begun|become became|break broke broken|bring brought|build built|buy bought|catch caught
    choose chose chosen|come came|deal dealt|dig dug|draw drew drawn|drink drank|drive drove driven|eat ate eaten
    fall fell fallen|feed fed|feel felt|fight fought|find found|fly flew flown|forget forgot forgotten
    freeze froze frozen|get got gotten|give gave given|go went gone goes|grow grew grown|hang hung|hear heard
    hide hid hidden|hold held|keep kept|know knew known|lead led|learn learnt|lend lent|lose lost|make made
    mean meant|meet met|pay paid|ride rode ridden|run ran|say said|see seen|seek sought|sell sold|send sent
    shake shook shaken|show shown|sing sang sung|sleep slept|speak spoke spoken|spend spent|stand stood
    steal stole stolen|swim swam swum|take took taken|teach taught|tell told|think thought|throw threw thrown
    understand understood|wake woke woken|wear wore worn|win won|write wrote written
    child children|man men|woman women|person people|foot feet|tooth teeth|mouse mice|wife wives|knife knives
    """.strip().splitlines()
    for base, *forms in map(str.split, line.split("|"))
    for form in forms
}

# Openings and phrases that say what sort of answer a question wants.
ASKS_WHEN = (
    r"^when\b|\bhow long\b|\b(?:what|which) (?:year|month|day|date|week|time)\b"
    r"|\bhow many (?:day|week|month|year)s\b|\b(?:ago|first)\b"
)
ASKS_FOR_PROFILE = (
    r"^(?:who am i|(?:what(?: else| all)? (?:do|can|have) you \w+|tell me(?: what you \w+| everything)?)(?: me)? about "
    r"(?:me|myself|the user))(?: so far| now)?\W*$"
)
ASKS_AMOUNT = r"\bhow (?:many|much|old|often|long|far)\b|\b(?:total|number|amount|price|cost)\b"
ASKS_NAME = r"^(?:who|where|which)\b|\b(?:name|names|named|called|which|title)\b"
ASKS_OF_THE_PAST = r"\b(?:did|was|were|had|ever)\b"
ASKS_OF_EARLIER = (
    r"\b(?:used to|before|previous\w*|former\w*|original\w*|initial\w*|first|earlier|old(?! am| is| are))\b"
)
ASKS_NOW = (
    r"^(?:do|does|am|is|are)\b|\b(?:now|current\w*|these days|nowadays|latest|still|most recent\w*|so far|at present)\b"
)
DEADLINE = r"(?i)\b(?:by|before|until|till)\s"
JOINS_QUESTIONS = r"(?:and|n|&|also|plus)\s"
