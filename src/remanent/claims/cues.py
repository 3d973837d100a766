"""English words that mark what a statement does, as data. Words are matched by their stems."""

from remanent.language.english import word_set

UNREAL = (
    r"\b(?:if|suppose|supposing|imagine|pretend|hypothetical\w*|wish|unless|whether|maybe|perhaps|might|someday|"
    r"would|could|nearly|almost|dream[te]\w*|daydream\w*|fantas\w+|role.?play|(?:let us|lets) (?:say|assume)|assum\w+|"
    r"in (?:my|a|the) (?:dream|novel|story|game|script)|in (?:an ideal|a perfect|another|a parallel) \w+|in theory|"
    r"ideally|for instance|example|homework|yeah right|oh sure|as if|translate|(?:story|poem|scene|joke) (?:where|in which)|"
    r"in (?:my|our|the|this) (?:\S+ ){0,3}(?:campaign|game|play|sim|simulation|scenario)|my character|"
    r"one day|for the sake of|when i (?:win|retire|am rich|grow up)|(?:think\w*|thought|dreaming) (?:about|of)|"
    r"consider(?:ing|ed)?|tempted|kidding|joking|rumou?rs?|not sure)\b|^(?:had|were|say) (?:i|we|my|our|\w+ \w+ing)\b"
)
SUPPOSING = r"\b(?:if|suppos\w+|imagine|pretend|hypothetical\w*|wish|role.?play|say|example|instance|right|sure|homework|translate|where|which|assum\w+|when i|in (?:my|an?|the|another|theory))\b|^(?:had|were)\b"
"""Of those, the ones that make the rest of the sentence unreal too."""
ASIDE = r"\bif (?:that|it|this) (?:matters|helps|changes|makes)\b|\bif you (?:must|need to|were|are)\b|\bin case\b"
"""Conditions that are only manners."""

CHANGE = word_set("""
    switch change move migrate replace swap relocate rename upgrade downgrade convert transfer port rewrite raise lower
    bump increase decrease reduce push postpone reschedule rebook promote instead replacement correction cutover
    migration handover trade update extend shorten slip delay shift reset revise pivot flip supersede
    reassign redeploy emigrate dethrone overtake succeed
""")
CHANGE_NOUNS = word_set(
    "old previous former replacement cutover migration handover swap rewrite transfer switch reorg reshuffle correction"
)
BEFORE_NEW = word_set("to with by favour favor")
CHANGE_PHRASES = r"\b(?:instead|replacement|rather than|(?:go|goes|went|gone) (?:up|down|over) to|(?:took|taken|takes?) over|(?:passed|handed|handed over) to|changed hands|for good|permanent(?:ly)?|put (?:me|us) (?:on|to|with|in)|in favou?r of|(?:up|down) to(?= \W?\d)|turned? (?:\w+ ){0,3}(?:up|down) to|(?:set|cut|dropped|rose|grew|fell|brought|capped) (?:\S+ ){0,5}(?:to|at)(?= \S))\b"
NEWNESS = r"\b(?:now|nowadays|new|these days|as of|from now|from here on|from today|going forward|anymore|again|officially|currently|since|became|become|permanently|actually|final)\b"
ADDITION = r"\b(?:also|too(?! \w)|as well|another|second|third|additional\w*|in addition|on top of|alongside|on the side|side (?:job|gig|project)|part.time|extra|both|weekends?|holiday|backup|spare)\b"
FORMER = r"\b(?:from|instead of|rather than|replac(?:ed|es|ing)|swapped|(?:dropped|ditched|left)|traded(?: in)?)$|(?:[,(]|\band) (?:not|was|formerly|previously|up from|down from|used to be)$"
"""What stands before the value that a change leaves behind."""

AFTER_FORMER = word_set("to with for by , in now over as")
FUTURE = r"\b(?:going|planning|plan|about|hoping|want|intend) to\b|\b(?:am|are|is) (?:moving|switching|leaving)\b"

ENDING_WORDS = word_set(
    "give rid break longer history away completely entirely good let pass last dead split"
    " clear pull hand back step take walk separate way recover cure opt keys listing"
)
ENDING = word_set("""
    stop quit leave left cancel sell drop ditch retire end finish decommission remove uninstall delete abandon resign
    lapse expire die divorce fire scrap unsubscribe outgrow discontinue deprecate kill bury rehome terminate sunset
""")
ENDING_PHRASES = (
    r"\b(?:no longer|any ?more|no more|not more|g[ai]ven? up|g[ai]ven? (?:\w+ ){0,3}away|brok(?:e|en) up|split up|got rid|"
    r"passed away|stepped (?:down|back)|cleared up|(?:pulled|dropped|backed|opted) out|walked away|separate ways|recovered from|cured|(?:handed|gave|given|gone|went|sent) (?:\w+ ){0,4}back|(?:took|taken) (?:\w+ ){0,4}down|came to an end|(?:is|are) (?:over|off|history|gone|dead|done|no more)$|done with|(?:came|come|went|am|took me) off(?! to)|"
    r"called off|paid off|shut down|laid off|ripped out|moved out|grew out|(?<!getting )(?<!am )(?<!get )used to|fell through|not renew|closed (?:my|our|the))\b"
)

# Verbs and nouns of which one has many at once. A new one never replaces an old one unless that is said.
MANY = word_set("""
    have get like love enjoy hate dislike adore speak play take use own accept learn know collect eat drink read watch
    visit support subscribe follow write buy teach volunteer allergic interest fan friend colleague coworker hobby child
    kid son daughter sister brother cousin aunt uncle neighbour neighbor client customer pet cat dog goal project
    student member allergy skill language teammate flatmate roommate citizen plan idea problem issue bug thing task
""")
SYNONYMS = (
    "production prod", "database db", "configuration config", "repository repo", "application app", "documentation docs",
    "infrastructure infra", "environment env", "due deadline", "manager boss", "doctor gp physician", "phone cellphone",
    "favourite favorite fave", "colour color", "mother mum mom", "father dad", "maximum max", "minimum min", "salary pay",
    "price cost", "bundler bundling", "meeting meet", "authentication auth", "television tv", "bike bicycle", "flat apartment",
    "development dev", "appointment appt", "limit cap", "editor ide", "laptop notebook", "standup stand-up", "email e-mail",
)  # fmt: skip
NAMING_WORDS = word_set("called named")
EMPTY_HEADS = word_set(
    "layer system tool tooling provider platform engine app setup solution stack appointment date time slot"
)
SAME_ONE = word_set("entire whole same default daily weekly preferred primary main")
OWNING = word_set("have get use own take buy adopt join start rely member membership subscription account")
OF_OWNING = word_set("shares contract plan trip server service instance licence license integration support")
WHEN = word_set("after before when during much often always")
ONE_AT_A_TIME = word_set(
    "deploy commute work sleep wake weigh earn pay host bank rent attend prefer study major shop wear charge report train go sing base post stay"
)
OTHERS = word_set("other another upstairs downstairs rival neighbouring neighboring")
PERSONAL = word_set("into fan scared afraid obsessed hooked keen")
LIKING = word_set("like love enjoy adore")
TERSE = word_set("prefer love hate live like")
"""Verbs that, with no subject, are a note about oneself and not an order."""
URGING = word_set(
    "tell show give find help explain write let stay keep make glad hope hoping looking sounds gotta please remember try feel be do"
)
TRAVELLING = word_set("lived worked studied went drove")
RELATIONS = word_set("allergic due based responsible intolerant interested good bad afraid")
CHOSEN = word_set("favourite favorite fave main usual primary preferred default go-to current title status")
INDEFINITE = word_set("a an one some every each any")
NUMBER_WORDS = {
    word: str(number)
    for number, word in enumerate(["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"], 2)
}
UNITS = word_set(
    "s ms sec secs second seconds min mins minute minutes hour hours mb gb kb tb percent dollars euros pounds usd eur kg km am pm"
)
MONTHS = word_set("january february march april may june july august september october november december")
NAMED_TIMES = (
    MONTHS - {"may"}
    | {
        day + plural
        for day in ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
        for plural in ("", "s")
    }
    | word_set(
        "mornings afternoons evenings nights noon midnight tomorrow yesterday hourly daily nightly weekly monthly yearly annual annually"
    )
)
TIMES = NAMED_TIMES | word_set(
    "today tonight morning evening night week weekend month year day summer winter spring autumn sprint quarter"
)
PEOPLE = word_set("""
    mum mom mother dad father parent sister brother sibling twin son daughter child kid baby toddler wife husband spouse
    partner girlfriend boyfriend fiance fiancee ex friend mate buddy neighbour neighbor flatmate roommate housemate
    colleague coworker teammate boss manager intern cousin aunt uncle niece nephew grandma grandpa grandmother grandad
    grandfather granny nan law client customer competitor landlord doctor teacher someone somebody guy people cat dog
""")
IN_CHARGE = word_set("own lead run manage maintain head handle oversee chair responsible charge")
NAMING = word_set("call name")

PASSING = word_set("""
    think guess hope wonder mean see need want try look ask feel bet know believe agree appreciate thank wait understand
    sound seem say tell hear remember forget realise realize check miss mind suppose reckon doubt apologise apologize
""")
"""Verbs of the moment: what they say won't hold tomorrow."""
SMALL_TALK = word_set("""
    ok okay yes yeah yep nope hi hey hello bye thanks thank cheers please sorry lol haha wow ugh hmm brb oh ah well
    good great nice cool fine awesome amazing perfect wonderful fantastic lovely beautiful excellent brilliant bad
    terrible awful fun funny hilarious interesting important special hard tough easy happy glad sad tired busy excited
    proud grateful thankful lucky sure ready curious confused back done here right wrong true fair enough real sweet
    thing stuff lot bit way idea time day today morning night moment one something anything everything nothing life
    like love get go come make do take give keep put let work help worry matter mean know think see say feel try look
    test bed question problem point sense joy inspiring incredible stoked thrilled blessed kind dear much better best worth
    minute second sec while later soon away off stuck lost late hungry bored afraid interested able new big little
    determined motivated positive passionate hopeful nervous optimistic inspired amazed impressed honored moon forward
    journey dream challenge support effort key difference feeling experience passion happen hang touch chance corner
""")
FILLERS = word_set("""
    now new old nowadays days current currently main usual officially actually still just really mostly always usually
    finally recently also anymore again lately already ever never longer btw lol permanently instead pretty quite
    set get go take put become use make run sit start last next ago today yesterday moment please right
    favour favor term since per via approximately one total whole turn live first entire
""")
"""They say nothing of which attribute is meant."""

CONSTRAINT = (
    r"\b(?:allerg\w+|intoleran\w+|anaphyla\w+|c(?:o)?eliac|vegan|vegetarian|pescatarian|kosher|halal|gluten|lactose|"
    r"dairy.free|nut.free|keto|diabet\w+|epilep\w+|pregnant|wheelchair|sober|teetotal\w*|colou?r.?blind|"
    r"(?:not|never) (?:\w+ )?(?:eat|drink)|can not (?:have|tolerate)|must (?:not|never|always|avoid))\b"
)
RULE = r"^(?:never|always|do not ever|under no circumstances) (?!mind|been|again|have|had|thought|a\b|the\b|good|great|nice|here|there|happy|glad|\w+ed\b|\w+ing\b)\w+ \w+"
WEIGHTY = word_set("""
    marry wedding divorce engage pregnant birth born baby die death funeral diagnose cancer surgery hospital allergy
    allergic move relocate job hire fire promote quit retire graduate adopt accident deadline decide decision launch
    outage mortgage lawsuit visa important urgent never always must
""")

REPORTING = word_set(
    "think thinks thought say says said claim claims believe believes assume assumes told heard reckon reckons"
)
PASSING_STATE = r"(?:\b(?:am|are|is|was|were|be)|'m|'re|'s) (?:\w+ )?(?:on|in|at|off|away|out|staying|visiting|travell?ing|covering|working)\b"
"""With a date, such a state holds for that time only: "I'm on call in June"."""
COUNTED_FROM_TODAY = r"\b(?:yesterday|today|tomorrow|tonight|last|next|this|ago|past|coming|other day)\b|^in .*(?:day|week|month|year)s?$"
OPEN_ENDED = r"since|as of|from (?!.* (?:to|until|till)\b)|starting|after"

ABOUT_KEEPING = word_set(
    "keep remember store save record note fact facts worth user thing information detail detail related mention everything anything please"
)
EVERYDAY_SUBJECTS = sorted(
    word_set(
        "food work health family travel money software hobbies housing cars music sport shopping pets education weather friends"
    )
)
RULING_OUT = r"\b(?:not|never|no|nothing|don't|ignore|skip|except|forget|without|leave out)\b"
