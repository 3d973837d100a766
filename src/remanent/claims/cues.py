"""English words that mark what a statement does, and whom it is about, as data."""

import re

from remanent.claims.grammar import phrases
from remanent.claims.lexicon import TIMES
from remanent.language.english import word_set

_SUPPOSING = r"""
    if; as long as; suppos(?:e|ing); imagin(?:e|ing); pretend\w*; hypothetical\w*; wish; role.?play
    (?:let us|lets) (?:say|assume); assum\w+; in (?:my|a|the) (?:dream|novel|story|game|script)
    in (?:an ideal|a perfect|another|a parallel) \w+; in theory; for instance; example
    (?:^|for (?:\w+ ){0,2})homework; homework (?:question|problem|exercise|sentence)
    for (?:the|a|my|this) (?:story|novel|exercise|scene); as if; as though; translate; not sure
    (?:story|poem|scene|joke) (?:where|in which); when i (?:win|retire|am rich|grow up); act (?:like|as)
    in (?:my|our|the|this) (?:\S+ ){0,3}(?:campaign|game|play|sim|simulation|scenario); thought experiment
    ^(?:had|were|should) (?:i|we); ^(?:say|were) (?:i|we|my|our|the|\w+ \w+ing); picture (?:me|myself|us|this|it)
    ^(?!i |we )(?:\S+ ){1,3}(?<!i )(?:says|said|writes|wrote|replied)(?= [,:]|$)
    lottery; for (?:the sake of|argument); in (?:my|our) dreams; alternate (?:universe|timeline|reality)
"""
SUPPOSING = phrases(_SUPPOSING)
"""These make the rest of their sentence unreal."""
UNREAL = phrases(rf"""{_SUPPOSING}
    unless; whether; maybe; perhaps; possibly; might; some ?day; one of these days; in principle; could(?! never)
    would(?! (?:like|prefer) to be (?:called|addressed)); (?:nearly|almost)(?! always| never| every| all| daily)
    dream[te]\w*; daydream\w*; fantas(?!tic)\w+; ideally; my character; one day
    (?:think\w*|thought|dreaming) (?:about|of); consider(?:ing|ed)?; tempt(?:ed|ing); kidding; joking; rumou?rs?
    (?:toy|flirt|play)\w+ with the idea; talk\w* (?:of|about)(?= \w+ing\b); debating
    (?:was|were) (?:going|about|supposed|meant|planning) to; weighing up; mulling; should have; dream (?:job|car|is)
    may (?:well )?(?:move|switch|go|get|be|end|have|try); on the fence; threaten\w*; part of me; in a world; half a mind
    wondering; pros and cons; keeps? (?:on )?saying; (?:proposal|pressure|pushing|lobbying|nagging \w+) to
    wants? (?:me|us) to; (?:suggest|propos)(?:ed|es|ing)(?= we| i | that| \w+ing); (?:nothing|not) (?:is )?decided
""")
DECLINING = phrases(
    "turned down; declined; rejected; appl(?:ied|ying) (?:for|to); interview\\w* (?:for|at); recommended; referred"
)
"""What follows these was not taken up."""
ASKING_WHAT_IS_SO = phrases(
    "that; say; said; tell you; told; mention\\w*; think; remember; know; true; mean; correct; right"
)
"""What follows such a question may be a part of it."""
CONCEDING = phrases(r"call me \S+ (?:, )?but")
BEFORE_A_DRAFT = re.compile(
    r"(?i)(?:^|[.!?\n] ?|\b(?:please|you) )"
    r"(?:rewrite|rephrase|paraphrase|proofread|correct|translate|summari[sz]e|fix the (?:grammar|spelling))\b"
    r"[^.:?\n]{0,40}$"
)
"""After this and a colon, the rest of a message is a text to work on."""
SARCASM = phrases("yeah right; oh sure")
ASIDE = phrases("if (?:that|it|this) (?:matters|helps|changes|makes); if you (?:must|need to|were|are); in case")
"""Conditions that are only manners."""
REPORTING = word_set("""
    think thinks thought say says said claim claims believe believes assume assumes told heard reckon reckons
""")

CHANGE = word_set("""
    switch change move migrate replace swap relocate rename upgrade downgrade convert transfer port rewrite raise lower
    bump increase decrease reduce push postpone reschedule rebook promote trade update extend shorten slip delay shift
    reset revise pivot flip supersede reassign redeploy emigrate dethrone overtake succeed rebuild remortgage refinance
    retrain rebrand repaint reinstall renegotiate rehost replatform defect transition consolidate standardise
    standardize exchange halve double stretch dye demote rewritten rebuilt redone redid upped overtaken part-exchange
    rewrote
""")
"""Verbs, matched by their stems."""
CHANGE_NOUNS = word_set("""
    old previous former replacement cutover migration handover swap rewrite transfer switch reorg reshuffle correction
    change move upgrade instead promotion restructure shuffle successor switching goodbye farewell bye rip different
    raise unpacked unpacking movers acquired merger breakup caved poached
""")
BYGONE = word_set("old previous former")
LONG_AGO = phrases(r"""
    as an? (?:child|kid|baby|toddler|teen\w*|student|boy|girl); when (?:i|we|he|she) (?:was|were); (?:aged|at age) \d+
    in (?:my|his|her|our) (?:youth|teens|twenties|thirties); many years ago; back in the day; originally
    (?:after|during) (?:high school|college|university|uni|the war)
""")
CHANGE_PHRASES = phrases(r"""
    instead; replacement; rather than; (?:go|goes|went|gone) (?:up|down|over) to; (?:took|taken|takes?) over
    (?:passed|handed|handed over) to; changed hands; for good; permanent(?:ly)?; put (?:me|us) (?:on|to|with|in)
    in favou?r of; (?:up|down) to(?= \W?\d); turned? (?:\w+ ){0,3}(?:up|down) to; jumped (?:ship|over to|to)
    in (?:its )?place of; (?:set|cut|dropped|rose|grew|fell|brought) (?:\S+ ){0,5}to(?= \S); capped (?:\S+ ){0,5}at
    made the (?:switch|move|jump); (?:finished|done|completed) (?:mov|migrat|switch|port|rewrit|convert)ing
    in (?:its|his|her|their) place; cut over; (?:gone|went) back to; stepp(?:ed|ing) in; to replace; rolled out
    left for(?! work| the); put (?:the|my|our) \w+ up; (?:went|gone) up; poached by; made (?:me|us) (?:all )?(?:put|use)
    (?:had|decided) to (?:switch|change|move|replace|swap|migrate|upgrade|reschedule|postpone); put everyone on
    (?:dumped|ditched|dropped|quit|abandoned) (?:\S+ ){1,3}for(?! (?:the|an?|good|now|\d+|two|work|lunch|\w+ing)\b)
    made \S+ (?:my|our|the) (?:default|main|new); retired to; brought in a new
""")
NEWNESS = phrases("""
    now; nowadays; new(?! (?:york|zealand|jersey|orleans|delhi|mexico|england|year|relic)); these days
    as of; from here on; from (?:today|this|next); going forward; anymore; again
    officially; currently; since; became; become; permanently; actually; final; lately; henceforth; effective
    this (?:season|term|semester); ever since; at last; finally; in the end
""")
PRESENTLY = phrases("now; nowadays; these days; as of; from (?:here on|today|this|next); going forward; permanently")
"""Of those, the ones that leave no doubt that things were otherwise."""
NEW, JOINED = "new", "joined"
DEAD = word_set("died dead")
BEGINNING = phrases(r"""
    started; starting; began; joined; signed; bought; picked up; (?:went|gone|going) with; chose; picked; opted for
    settled; settling; ended up; installed; adopted; hired; landed; accepted; enrolled; registered; appointed; elected
    set up; treated (?:my|our)sel\w+; (?:gave|given) (?:me|us) an?; completed on
    got (?:a|an|myself|the)(?! (?:\w+ )?(?:offer|interview|call|quote))
    first (?:day|week|night|month|shift); (?:day|week|month) (?:one|two|three|\d) (?:at|in|of|with); day one; arrived
    taken up; took up; put (?:the )?\w+ on
""")
ROLE = phrases("as an?")
ADDITION = phrases(r"""
    also; too(?! \w); as well; another; second; third; additional\w*; in addition; on top of; alongside; on the side
    side (?:job|gig|project); part.time; extra; both(?! \w+s\b| our| my); weekends; (?:an?|my|our|for(?: \w+)?) weekend
    holiday; backup; spare; added; either; freelanc\w+; moonlight\w*; opened an? \w+ account; (?:my|our) other
    ^there is (?:now )?an?(?! new|.* (?:instead|place)); as a volunteer; secondary
    (?:have|opened) an? (?!new|job|role|position|flat|place|house)\w+ in
""")
FUTURE = phrases("""
    (?<!ed )(?<!quit )going to; (?:planning|plan|about|hoping|want|intend) to
    (?:am|are|is) (?:moving|switching|leaving); will (?:move|switch|leave)
""")
VISITING = phrases(r"""
    for (?:a|the|my|our|two|three|\d+) (?:few |couple of )?(?:days?|weeks?|weekend|trip|conference|night)
    for a (?:few )?(?:second|minute|moment|hour)s?
    on (?:holiday|vacation|loan|a trip); until; till; temporar\w+; visit\w*; borrow\w*; rental; trying out; trial\w*
    test.dr[io]v\w+; (?:arrived|landed) in
    (?:is|are) (?:cancell?ed|off) (?:this (?!year|season|term)|today|tonight|tomorrow|on)\w*
    for (?:today|tonight|the day); for (?:that|this) one; (?:just )?this once
""")
"""What holds only for a while replaces nothing."""
JUST_NOW = phrases("(?<!as of )this week; tonight")
"""Only for a while too, unless something began then."""

BEFORE_NEW = word_set("to with by favour favor")
BEFORE_FORMER = re.compile(
    r"\b(?:instead of|rather than)$|(?:[,(]|\band) (?:not|was|formerly|previously|up from|down from|used to be)$"
    r"|\b(?P<verb>replac(?:ed|es|ing)|swapped|traded(?: in)?)$"
    r"|\b(?P<loose>from|(?P<loose_verb>dropped|ditched|left))$"
)
"""What stands before the value that a change leaves behind. The loose ones do so only where a change is told."""
SWAPPING, SWITCHED_TO = phrases("(?:replaced|swapped|traded|dropped|ditched) (?:with|for)"), ("switched", "to")
AFTER_FORMER = word_set("to with for by , in now over as")

ENDING = word_set("""
    stop quit leave left cancel sell drop ditch retire end finish decommission remove uninstall delete abandon resign
    lapse expire die divorce fire scrap unsubscribe outgrow discontinue deprecate kill bury rehome terminate sunset axe
    bin dump disband dissolve withdraw donate shelve cease disable deactivate dismantle total fold steal surrender
    outgrown outgrew revoke repay misdiagnose heal
""")
ENDING_PHRASES = phrases(r"""
    no longer; any ?more; no more; not more; (?:migrated|moved|switched) (?:off|away from)
    g[ai]ven? (?:\w+ )?up; g[ai]ven? (?:\w+ ){0,3}away; brok(?:e|en) up
    split up; (?:got|gotten) rid; passed away; (?:step|stepped|stood) (?:down|back|away); cleared up; walked away
    separate ways
    (?:pulled|dropped|backed|opted|moved|grew|grown|ripped|tore|torn|phased|threw|thrown|fizzled) (?:it |them )?out
    recovered from; cured; (?:handed|gave|given|gone|went|sent) (?:\w+ ){0,4}back(?! to (?:being|using)); came to an end
    (?:took|taken) (?:\w+ ){0,4}down; (?:took|taken|pulled) (?:\w+ ){1,3}out of \w+ (?:stack|codebase|project|diet)
    (?:fell|fallen) (?:apart|by the wayside); (?:say|said) goodbye; not (?:\w+ ){1,4}this (?:year|season|term)
    had to (?:stop \w+ing|quit|sell|rehome|scrap|put \w+ down|pull out); decided to (?:stop|quit|cancel|drop|end|close)
    done with; (?:came|come|went|am|took me|taken me|weaned) off(?! to\b)
    (?:is|are) (?:\w+ly |all |long |now )?(?:history|gone|dead|behind (?:me|us))
    (?:is|are) (?:\w+ly |all |long |now )?(?:over|off|done|out)(?= now| for | as | since| ,|$)
    paid off (?:my|our|the); (?:is|are|been)(?: \w+)? paid off; paid it off
    (?:called|laid|written|wrote|broke|broken|sworn) (?:it |them |me )?off; (?:shut|closed|wound) down
    (?:switched|turned) (?:it |them )?off(?! my)
    (?<!getting )(?<!am )(?<!get )(?<!got )(?<!is )(?<!are )used to; fell through; not renew\w*; closed (?:my|our|the)
    called it (?:quits|a day); end of an era; handed (?:\w+ ){1,3}over
    (?:my|our|its|the) (?:last|final) (?:\w+ )?(?:shift|session|lesson|class|gig|dose|cigarette|payment|instal+ment)
    my (?:last|final) day; (?:weeks|months|years?|days) (?:without|off|free of|clean); thing of the past
    pulled the plug; parted (?:ways|company|with); hung up (?:my|the); packed (?:it )?in; let \w+ go
    (?:was|been|got) (?:put (?:down|to sleep)|let go); put to sleep; kicked the; cut out; ran out(?! of)
    (?:scratch|forget|disregard|ignore) (?:what i (?:said|told)|that about); (?:nobody|no one) (?:\w+ )?uses; we lost
    false alarm; wrong about; run its course; handed in my notice; (?:not|never) \w+ (?:\w+ ){0,3}(?:since|in months)
    not (?:\S+ ){1,4}(?:these days|now|nowadays)$; not (?:happening|going ahead); cashed out
    (?:wrapped|wound) up(?! in| at); tor[en] down
    (?<!i )(?<!we )ha(?:s|ve) (?:\w+ly |all )?(?:gone|vanished|disappeared)$
    not (?:\w+ ){2,5}(?:in|for) (?:\w+ ){1,2}(?:weeks|months|years?); (?:someone|somebody) else now
    (?<!^)new owners?
    let (?:\w+ ){1,4}(?:lapse|expire|go|run out)
""")
NO_LONGER = word_set("longer anymore more rid over gone history")
NO_MORE = phrases("no more; no longer; done with; goodbye")
"""With no verb, what follows these still stands by itself."""
_A_TIME = rf" (?:the )?(?:\d|end|{'|'.join(sorted(TIMES))})"
NOT_AN_ENDING = phrases(rf"""
    (?:ended|fired) up; finished (?:mov|migrat|switch|port|rewrit|convert)ing; left (?:over|for work); sold out
    (?:dropped|stopped) (?:off|by|in|at|for|to)(?!{_A_TIME}); stopped (?:the|my) (?:car|bike|van)
    (?:dropped|left) (?:\w+ ){{1,3}}(?:on|in|into|at|with|off|behind|open|early)(?!{_A_TIME})
    dropped my(?! (?:\w+ )?(?:class|course|membership|subscription|plan|minor))
    (?:finished|removed|deleted|sold|dropped|killed|cancell?ed|donated|ended) (?:an?|some|one|two|several|another)
    finished (?:this|these|today); killed it; battery (?:\w+ )?died; died laughing; nothing but
""")
"""Everyday uses of those verbs."""
ENDING_WORDS = word_set("""
    give rid break longer history away completely entirely good let pass last dead split clear pull hand back step take
    walk separate way recover cure opt keys listing call quits behind plug part hang pack lose scratch forget say nobody
    switch turn shut close final shift session lesson habit altogether sadly throw tear rip phase past thing notice
    wrong goodbye someone else belong happen ahead stand cash wrap wound touch go vanish disappear pay renew payment gig
    dose era without apart fall wayside tear decide stack company laid move cut indefinitely
    tore torn came come together month year
""")
"""The other words of those phrases, which say nothing of what has ended."""
NEEDED_TO_GO_ON = word_set("take pay renew touch go belong happen stand")
"""Of those, the verbs that tell of an end when they are denied."""
LEAVING = word_set("left leave leaving")
CHORES = word_set("finished deleted removed dropped killed ended closed disabled binned")
"""Done to "the email" or "the test", these say nothing of the tool that it is in."""
USING_UP = word_set("sold finished completed donated binned lost threw")
HALTING = CHORES | word_set("stopped died quit")
"""What programs and their parts do, and have done to them, every day."""
CANCELLING = word_set("cancelled canceled")
GIVING = word_set("sold gave given donated handed sent gone went returned")
COMPLETING = word_set("finished completed")
PARTING_STATES = word_set("divorced separated")
DIVORCED, SPOUSES = "divorced", word_set("husband wife spouse")
NOT_YET = word_set("getting")
AFTER_ALL = phrases("after all")
WHEN = word_set("after before when during much often always")
AT_TIMES = phrases(r"""
    at (?:night|weekends); on (?:week|\w+)days; on weekends; in the (?:morning|evening|afternoon)s?; before (?:bed|noon)
    every (?:morning|evening|night|weekend)
    (?:after|before|during|with) (?:lunch|dinner|breakfast|meals|work|school|dark|noon|midday|\d+ ?[ap]m|the week)
""")
"""What stops only at these times goes on at the others."""
NOW_AND_THEN = phrases("sometimes; occasionally; whenever; when(?! (?:i|we) (?:was|were|moved|got)); practically")
BEFORE_A_MOTIVE = phrases(r"""
    to (?!\w+ (?:it|them)\b)\w+; for (?:\w+ ){1,2}reasons?; because; due to; on (?:\S+ ){0,4}(?:advice|orders)
    for \W?\d\S*; at the (?:end|start|beginning) of; for an? (?:new |better )?(?:job|role|position)
""")

CONSTRAINT = phrases(r"""
    allerg\w+; intoleran\w+; anaphyla\w+; c(?:o)?eliac; vegan; vegetarian; pescatarian; kosher; halal; gluten; lactose
    dairy.free; nut.free; keto; diabet\w+; epilep\w+; pregnant; wheelchair; sober; teetotal\w*; colou?r.?blind
    (?:not|never) (?:\w+ )?(?:eat|drink); can not (?:have|tolerate); must (?:not|never|always|avoid); asthma\w*
""")
RULE = re.compile(
    r"(?:never|always|do not ever|under no circumstances) "
    r"(?!mind|been|again|have|had|got|thought|a\b|the\b|good|great|nice|here|there|happy|glad|\w+ed\b|\w+ing\b)\w+ \w+"
)
HABITUAL = phrases(r"""
    from now on; going forward; every (?!time|now|bit|single)\w+; (?:once|twice|times) a (?:day|week|month)
    look(?:s|ing)? after; tr(?:y|ies) to avoid
""")
"""With these, even a verb of the moment says how things stand."""
FROM_NOW_ON = phrases("from now on; going forward; from here on; in future; instead")
WEIGHTY = word_set("""
    marry wedding divorce engage pregnant birth born baby die death funeral diagnose cancer surgery hospital allergy
    allergic move relocate job hire fire promote quit retire graduate adopt accident deadline decide decision launch
    outage mortgage lawsuit visa important urgent never always must
""")

KIN = word_set("""
    mum mom mother dad father parent sister brother sibling twin son daughter child kid baby toddler wife husband spouse
    partner girlfriend boyfriend fiance fiancee cousin aunt auntie uncle niece nephew grandma grandpa grandmother
    grandad grandfather granny nan gran grandson granddaughter grandparent stepdad stepmum stepson law sister-in-law
    brother-in-law mother-in-law father-in-law in-laws eldest youngest
""")
ANY_OF_SEVERAL_KIN = word_set("""
    parent sibling twin child kid baby toddler spouse partner fiance fiancee auntie grandma grandpa grandmother grandad
    grandfather granny nan gran grandparent law in-laws eldest youngest
""")
"""A question may call someone by one of these who was only ever called by another word."""
DEAR = KIN | word_set("friend mate buddy bestie pal")
"""They stay what they are to the speaker, whatever else they give up."""
PEOPLE = KIN | word_set("""
    ex friend mate buddy neighbour neighbor flatmate roommate housemate colleague coworker teammate boss manager intern
    client customer competitor landlord doctor teacher someone somebody guy people cat dog classmate schoolfriend
    co-worker bestie pal
""")
CHILDREN = word_set("son daughter child kid kids toddler eldest youngest")
SOMEONE = "someone"
ANYONE = word_set("someone somebody friend mate buddy pal colleague coworker guy people customer client")
"""Two mentions of one of these need not be of one person."""
OTHERS = word_set("other another upstairs downstairs rival neighbouring neighboring")
OWN_UNSAID = word_set("home today")
"""As a whole subject, these are the speaker's."""
AUTHORITIES = word_set("landlord boss manager client coach teacher doctor doc gp psychiatrist consultant")
"""When one of these changes a time or a sum, it is not their own."""
SETTING = word_set("put cut set")
TOOLS_MANAGED = word_set("package password task window secret secrets file dependency version state")
"""What manages one of these is no person."""
PUTTING_ON = word_set("on onto to off over")
IN_CHARGE = word_set("own lead run manage maintain head handle oversee chair responsible charge")
LEADING = "lead"
BEFORE_A_ROLE = word_set("the our my home as")
OWN_ROLE = word_set("my our home")
SUCCEEDING = word_set("over replaced replaces")
NOT_IN_CHARGE = word_set("on")
"""As in "Billing runs on the old cluster"."""
NAMING = word_set("call name")
INTRODUCING = phrases("^(?:his|her|its|their) name is; ^(?:he|she|it) is (?:called|named); ^it is")
CHOSEN = word_set("favourite favorite fave main usual primary preferred default go-to current title status")

PASSING_STATE = re.compile(
    r"(?:\b(?:am|are|is|(?:was|were)(?! born| \w+ed )|be)|'m|'re|'s) (?:\w+ )?"
    r"(?:on|in|at|off|away|out|staying|visiting|travell?ing|covering|working)\b"
)
"""With a date, such a state holds for that time only: "I'm on call in June"."""
COUNTED_FROM_TODAY = phrases("""
    yesterday; today; tomorrow; tonight; last; next; this; ago; past; coming; other day
    ^in .*(?:day|week|month|year)s?$
""")
SINCE, UNTIL = phrases("since; as of"), phrases("until; till; through")
OPEN_ENDED = phrases(r"since; as of; from(?! .* (?:to|until|till)\b); starting; after")

ABOUT_KEEPING = word_set("""
    keep remember store save record note fact worth user thing information detail related mention everything anything
    please
""")
EVERYDAY_SUBJECTS = sorted(
    word_set("""
        food work health family travel money software hobbies housing cars music sport shopping pets education weather
        friends
    """)
)
TO_BE_FORGOTTEN = phrases("(?:please )?forget (?:that|about)")
RULING_OUT = phrases("not; never; no; nothing; don't; ignore; skip; except; forget; without; leave out")
BETWEEN_SUBJECTS = re.compile(r",|\b(?:and|or)\b")
