"""English grammar, as data."""

import re

from remanent.language.english import IRREGULAR, word_set


def phrases(listed: str) -> re.Pattern[str]:
    """Finds any of the patterns, listed with semicolons or line breaks between them, as whole words.

    A part of an address is no word: ada@example.com is not an example.
    """
    each = filter(None, map(str.strip, re.split("[;\n]", listed)))
    return re.compile(rf"(?<![\w@])(?=\w)(?<!\w\.)(?:{'|'.join(each)})(?![\w@]|\.\w)")


CONTRACTIONS = {"'m": "am", "'re": "are", "'ve": "have", "'ll": "will", "'d": "would", "n't": "not"}
CONTRACTED = re.compile(rf"(?i)(.+?)('s|{'|'.join(CONTRACTIONS)})")
RUN_TOGETHER = {
    "im": "i am", "ive": "i have", "dont": "do not", "doesnt": "does not", "didnt": "did not", "isnt": "is not",
    "cant": "can not", "can't": "can not", "cannot": "can not", "won't": "will not", "whats": "what is",
    "thats": "that is", "let's": "let us", "gonna": "going to", "wanna": "want to", "havent": "have not",
    "arent": "are not", "wasnt": "was not", "hes": "he is", "shes": "she is", "theyre": "they are", "weve": "we have",
}  # fmt: skip
ABBREVIATIONS = word_set("dr mr mrs ms prof st vs etc e.g i.e approx inc ltd jr sr")
TITLES = word_set("dr mr mrs ms miss prof")

# Single words that the parser looks for, or supplies.
POSSESSIVE, AND, TO, OF, THE, NO, ME, MY = "'s", "and", "to", "of", "the", "no", "me", "my"
SPEAKER, IS, HAS, HAD, BEEN, WILL, WOULD = "i", "is", "has", "had", "been", "will", "would"
PLURAL_ENDING, PAST_ENDING, GERUND_ENDING, ADVERB_ENDING = "s", "ed", "ing", "ly"
NOT_A_PAST_ENDING = "eed"
NO_NAME_ENDINGS = (ADVERB_ENDING, "ity", "tion", "ness", "ment", "ism", "ship", "ies")
DOER_ENDINGS = ("er", "or")
ROLE_ENDINGS = ("er", "ers", "ant", "ants")
ALL, DOWN, EQUALS = "all", "down", "="
LABEL_SIGNS = frozenset(":=")

FIRST_PERSON = word_set("i we")
SELF = FIRST_PERSON | {"user"}
SPOKEN_OF_ONESELF = phrases("i; we; my; our; me")
TOGETHER = word_set("we our us")
SELF_AS_OBJECT = word_set("me us")
OWN = word_set("my our")
OTHER_PERSON = word_set("he she")
OTHERS_OWN = word_set("his her their")
THING_PRONOUNS = word_set("it they")
POINTING = word_set("it them this that these those here there him")
"""Out of their conversation, these mean nothing."""
ALSO_OBJECTS = word_set("it you")
LISTENER = word_set("you")
VAGUE_SUBJECTS = word_set("""
    it that this they there these those everything everyone everybody nothing which all things nobody
""")
SUBJECT_PRONOUNS = FIRST_PERSON | OTHER_PERSON | THING_PRONOUNS | LISTENER
ARTICLES = word_set("a an the")
DEFINITE = OWN | {THE}
INDEFINITE = word_set("a an one some every each any")
DETERMINERS = ARTICLES | OWN | OTHERS_OWN | word_set("your its this that these those some any every each another no")
PREPOSITIONS = word_set("""
    in at on to for with from by of as into onto through via under over near about after out off up
""")

BE = word_set("am is are was were be been being")
HAVE = word_set("have has had")
PAST_BE = word_set("was were")
PAST_AUXILIARIES = PAST_BE | {"did"}
PLURAL_VERBS = word_set("are were have do go run live use")
MODALS = word_set("will would can could shall should may might must")
ABILITY, OBLIGATION = word_set("can"), word_set("must")
DO = word_set("do does did")
AUXILIARIES = BE | HAVE | MODALS | DO
STARTING = word_set("started began begun")
PAST_TIMES = word_set("last ago yesterday just recently already")
NEGATIONS = word_set("not never no")
QUESTION_WORDS = word_set("what which who whom whose where why how when")
RELATIVE_WORDS = word_set("which who when where")
LEANING = phrases("""
    which; who; where; when; especially; both; whose; like (?:the|an?|i|we|how); as (?:for|it|the); such as; now that
    that (?:i|we); in (?:what|which); the ones? (?:where|that|i|we); something (?:that|like|with)
""")
"""A clause that opens so leans on another."""
ALWAYS_ASKING = word_set("is does are")
"""A clause that opens with one of these is a question, whatever follows."""
INVERTED_SUBJECTS = SUBJECT_PRONOUNS | DETERMINERS | {"there"}
NOT_ASKING = phrases("(?:have|has|had) (?:an?|the|my|our); did an?")
"""These only leave out their "I", as in "had my last shift"."""
ADVERBS = word_set("""
    just now also still really actually finally recently currently always never usually often mostly only already
    officially definitely totally honestly basically all both even ever not no longer since then sometimes kinda
    generally normally absolutely simply very so pretty quite too super primarily mainly strongly severely fully anymore
    nowadays lately indeed truly particularly eventually completely exclusively apparently successfully sadly
    unfortunately luckily thankfully almost properly entirely literally seriously genuinely obviously
""")
JOINERS = word_set("and but so because cause then though although while plus")
NOT_JOINING = {("as", "though"), ("or", "so"), ("am", "so"), ("is", "so"), ("are", "so"), ("was", "so")}
BEFORE_AN_ASIDE = word_set(", ; ( because so but although which who")
BEFORE_A_REASON = word_set("since after when")
OPENERS = word_set("""
    ok okay oh well hey hi hello yeah yep yes nope so and but also anyway anyways btw fyi actually honestly um hmm lol
    haha wow ugh please plus then because though although update correction note reminder ps again wait sorry ah
""")
OPENING_PHRASES = phrases("""
    heads up; by the way; just so you know; (?:it )?turns out; long story short; for the record; remember that
    note that; keep in mind that; guess what; (?:good|big|bad|sad) news; from now on; these days; as you know
    to be clear; for what it is worth; i forgot to mention; i should mention; for context; the thing is(?: that)?
    right so; (?:quick|small) update; in the end; believe it or not; (?:especially )?since(?= (?:i|we) ); cause
    (?:kind|sort) of; (?:my |the )?(?:doctor|doc|dentist|gp|physio|optician) (?:says|said)(?: that)?(?= i )
    as (?:we|i) (?:discussed|said|mentioned)(?: earlier)?
""")
LEAD_INS = word_set("as since from starting after last this next on in at every today yesterday")
"""They open a phrase of time that stands before the subject."""

# What follows or precedes "'s" and "'d" tells which word they are short for.
AFTER_HAS = word_set("been got gone")
AFTER_HAD = word_set("been run")
BEFORE_IS = SUBJECT_PRONOUNS | QUESTION_WORDS | word_set("that there here nothing everything")
AFTER_IS = word_set("""
    now called moving relocating switching going getting working living leaving doing
    named based insured hosted written stored married engaged scheduled
""")

BEFORE_A_GIVEN_NAME = re.compile(r"\b(?:name (?:is|'s)|called|named|call me|go by)$")
ALSO_NAMES = word_set("A Will May")
"""Words of grammar, unless they stand where a name would."""
AFTER_A_GIVEN_NAME = word_set("is was has and 's")

UNCHANGED_PAST = word_set("put quit set let cut hit shut read hurt split")
MOSTLY_PRESENT = word_set("read")
ALWAYS_VERBS = word_set("quit")
_IRREGULAR_NOUNS = word_set("child man woman person foot tooth mouse wife knife")
_MORE_PAST = word_set("""
    was were had did left saw lit bit wound overtook overtaken withdrew rebuilt rewrote rewritten outgrew outgrown redid
    redone tore torn stuck
""")
PAST = _MORE_PAST | {form for form, base in IRREGULAR.items() if base not in _IRREGULAR_NOUNS} - {"goes"}
THIRD_PERSON = {"am": "is", "have": "has", "do": "does", "go": "goes"}
VERBS = word_set("""
    accept add adopt adore allow attend avoid bake bank become begin belong bill book break bring build buy call cancel
    change charge choose close coach collect come commute complete connect contain cook cost cover create cycle date
    decide default depend deploy dislike do drink drive drop eat end enjoy expect expire fail feed finish fix fly follow
    get give go graduate grow handle happen hate have head help hire hold host include install join keep know land last
    launch lead learn leave like listen live look lose love maintain make manage marry mean meet migrate move need open
    operate oversee own paint pass pay pick plan play point practice practise prefer publish put quit raise reach read
    receive release rely remain remove rent replace report require reside retire return ride run save say see sell send
    serve set ship sign sing sit sleep smoke speak spend stand start stay stop store stream study subscribe support swim
    switch take talk teach tell track train travel try turn use visit volunteer walk want watch wear weigh win work
    write arrive deliver supply provide settle shoot rock relocate continue swear apply reply
""")

# The words with which a fact is put in the third person.
THE_USER = "the user"
WISH_TO_BE_CALLED = "{name} wants to be called {value}"
IN_THIRD_PERSON = {"i": "{name}", "me": "{name}", "myself": "{name}", "my": "{name}'s", "mine": "{name}'s"}
ONCE_NAMED = {"my": "their", "myself": "themselves"}
AM, BEING, HAVE_NOW = "am", "being", "have"
THIRD_PERSON_ENDINGS = ((r"(?<=[^aeiou])y$", "ies"), (r"(s|sh|ch|x|z)$", r"\1es"), ("$", "s"))
