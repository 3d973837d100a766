"""English words of talk that leaves nothing to remember, as data."""

from remanent.language.english import word_set

PASSING = word_set("""
    think guess hope wonder mean see need want try look ask feel bet know believe agree appreciate thank wait understand
    sound seem say tell hear remember forget realise realize check miss mind suppose reckon doubt apologise apologize
""")
"""Verbs of the moment: what they say won't hold tomorrow."""
KNOWING = word_set("know knows")
"""Of those, the ones that tell of a skill if a name follows."""
CONSULTING = word_set("see")
"""Of those, the ones that also say whose patient or client one is."""
SMALL_TALK = word_set("""
    ok okay yes yeah yep nope hi hey hello bye thanks thank cheers please sorry lol haha wow ugh hmm brb oh ah well good
    great nice cool fine awesome amazing perfect wonderful fantastic lovely beautiful excellent brilliant bad terrible
    awful fun funny hilarious interesting important special hard tough easy happy glad sad tired busy excited proud
    grateful thankful lucky sure ready curious confused back done here right wrong true fair enough real sweet thing
    stuff lot bit way idea time day today morning night moment one something anything everything nothing life like love
    get go come make do take give keep put let work help worry matter mean know think see say feel try look test bed
    question problem point sense joy inspiring incredible stoked thrilled blessed kind dear much better best worth
    minute second sec while later soon away off stuck lost late hungry bored afraid interested able new big little
    determined motivated positive passionate hopeful nervous optimistic inspired amazed impressed honored moon forward
    journey dream challenge support effort key difference feeling experience passion happen hang touch chance corner
    clear exhausted knackered sleepy shattered grim brutal weird silly stupid crazy annoying helpful useful mistake typo
    figure sort forget misread ignore tomorrow tonight afternoon evening week weekend long slow quick rough news
    chat catch talk pic photo share smile early total huge correct stand blast listen distract sent send excuse disturb
""")
MOODS = word_set("""
    excited glad happy thrilled stoked grateful thankful proud blessed lucky curious sure unsure sorry impressed amazed
    inspired pleased surprised worried concerned nervous hopeful eager determined motivated ready jealous mesmerized
    speaking including regarding given leaning willing open encouraging struggling feeling seeking inspiring being
""")
"""After "I am", these lead to a feeling or a turn in the talk, and not to a fact."""
FLEETING_SUBJECTS = word_set("""
    weather brain head mind day week morning afternoon rain sun traffic kettle coffee tea lunch dinner penny answer
    explanation eye finger bad mistake apology fault pleasure battery doorbell joke
""")
"""What is said of these is seldom more than a remark, unless it names or counts something."""
INTENSIFIERS = word_set("so very really pretty quite too super such kinda totally absolutely")
GOALS = word_set("goal aim ambition resolution")
PERSONAL = word_set("into fan scared afraid obsessed hooked keen")
TERSE = word_set("prefer love hate live like work drive speak own")
"""Verbs that, with no subject, are a note about oneself and not an order."""
URGING = word_set("""
    tell show give find help explain write let stay keep make glad hope hoping looking sounds gotta please remember try
    feel be do thank anything aww check describe list rewrite continue recount generate summarize summarise provide
""")
HEADINGS = word_set("source sources url link example answer question q output input prompt step reference")
"""Labels of pasted text."""
