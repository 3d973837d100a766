"""English grammar, as data."""

from remanent.language.english import IRREGULAR, word_set

CONTRACTIONS = {"'m": "am", "'re": "are", "'ve": "have", "'ll": "will", "'d": "would", "n't": "not"}
RUN_TOGETHER = {
    "im": "i am", "ive": "i have", "dont": "do not", "doesnt": "does not", "didnt": "did not", "isnt": "is not",
    "cant": "can not", "can't": "can not", "cannot": "can not", "won't": "will not", "whats": "what is",
    "thats": "that is", "let's": "let us", "gonna": "going to", "wanna": "want to",
}  # fmt: skip
ABBREVIATIONS = word_set("dr mr mrs ms prof st vs etc e.g i.e approx inc ltd jr sr no")
TITLES = word_set("dr mr mrs ms miss prof")

SELF = word_set("i we user")
OWN = word_set("my our")
OTHER_PERSON = word_set("he she")
VAGUE_SUBJECTS = word_set("it that this they there these those everything everyone everybody nothing which all things")
SUBJECT_PRONOUNS = SELF - {"user"} | OTHER_PERSON | {"you", "it", "they"}
ARTICLES = word_set("a an the")
DETERMINERS = ARTICLES | OWN | word_set("his her their your its this that these those some any every each another no")
PREPOSITIONS = word_set(
    "in at on to for with from by of as into onto through via under over near about after out off up"
)

BE = word_set("am is are was were be been being")
HAVE = word_set("have has had")
PLURAL_VERBS = word_set("are were have do go run live use")
MODALS = word_set("will would can could shall should may might must")
AUXILIARIES = BE | HAVE | MODALS | word_set("do does did")
NEGATIONS = word_set("not never no")
QUESTION_WORDS = word_set("what which who whom whose where why how when")
ADVERBS = word_set("""
    just now also still really actually finally recently currently always never usually often mostly only already
    officially definitely totally honestly basically all both even ever not no longer since then sometimes kinda
    generally normally absolutely simply very so pretty quite too super primarily mainly strongly severely
""")
JOINERS = word_set("and but so because cause then though although while plus")
OPENERS = word_set("""
    ok okay oh well hey hi hello yeah yep yes nope so and but also anyway anyways btw fyi actually honestly um hmm lol
    haha wow ugh please plus then because though although update correction note reminder ps again wait sorry
""")
OPENING_PHRASES = (
    "heads up", "by the way", "just so you know", "turns out", "it turns out", "long story short", "for the record",
    "remember that", "note that", "keep in mind that", "guess what", "good news", "from now on", "these days",
    "as you know", "to be clear", "for what it is worth", "i forgot to mention", "i should mention", "for context",
)  # fmt: skip

UNCHANGED_PAST = word_set("put quit set let cut hit shut read hurt split")
PAST = word_set("was were had did left saw lit bit wound overtook withdrew") | {
    form
    for form, base in IRREGULAR.items()
    if base not in word_set("child man woman person foot tooth mouse wife knife")
} - {"goes"}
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
    switch take talk teach tell track train travel try turn use visit volunteer walk want watch wear weigh win work write
""")
