"""How people and coding agents say, in English, that something is done, decided, wrong or left.

Patterns are matched against lower-case text with straight apostrophes. `selection` and `matching` hold the logic.
"""

from typing import NamedTuple

from remanent.journal.files.entries import DECIDED, DONE, ENCOUNTERED, PENDING


def _any(words: str) -> str:
    """Alternatives, written apart by spaces; an underscore stands for a space."""
    return f"(?:{'|'.join(word.replace('_', ' ') for word in words.split())})"


def _word(words: str) -> str:
    return rf"\b{_any(words)}"


class Cue(NamedTuple):
    kind: str
    section: str | None
    """None: such a sentence is left out."""
    weight: int
    pattern: str


_FINISHED = _any("""
    added addressed adjusted applied backfilled backported built bumped cached changed cleaned committed completed
    configured consolidated converted corrected covered created deleted deployed disabled documented dropped enabled
    exported exposed extended extracted finished fixed generated guarded handled hardened hooked_up implemented improved
    increased installed integrated introduced landed lowered made merged migrated moved opened optimi[sz]ed patched
    pinned ported published pushed put raised rebased reduced refactored regenerated registered released removed renamed
    reordered replaced resolved restored restricted reverted reworked rewritten rewrote rotated sent set_up shipped
    simplified solved sorted split swapped switched tested translated updated upgraded validated verified wired wrapped
    written wrote
""")
VERBS = _any("""
    add adjust apply ask audit backfill backport benchmark build bump cache change check clean commit configure confirm
    convert cover create debug decide delete deploy disable document drop email enable expose extend extract figure
    fill find finish fix follow get handle hook implement install investigate look make measure merge migrate monitor
    move notify open patch pin ping port profile publish push refactor regenerate release remove rename replace rerun
    resolve restore revert review revisit rewrite roll rotate run send set ship split support switch tell test update
    upgrade validate verify wire write
""")
LATER = _word(r"""
    later(?!_than) tomorrow next_(?:week|time|session|sprint|month|release) another_(?:day|time|session) eventually
    (?:on|for|until|till)_(?:mon|tues|wednes|thurs|fri)day (?<!since_)monday after_(?:the_weekend|lunch|launch)
    at_some_point in_the_morning down_the_(?:line|road) before_(?:the_|we_)?(?:release|launch|merg\w+|ship\w*)
""")
_DUTY = _word(r"need should must will 'll have_to has_to let's can\b leave left park do\b pick wait plan worth")
_WE = r"(?:i|we)(?:'ve| have)?(?: \w+ly| also| just| now| then| already| went ahead and| gone ahead and)?"
_OPENER = rf"^(?:(?:also|and|then|so|ok|okay|done|finally)\W+)?(?:{_WE} )?"

_NOTHING_LEFT = _word(r"""
    nothing_(?:else_|more_|further_)?(?:is_)?(?:left|remain\w*|pending|outstanding|to_do|open)
    no_(?:remaining|outstanding|open|pending|further|more)_(?:work|items|tasks|issues|steps|todos)
""")
_FAILED = _word(r"""
    (?:did|does|wo|would|was|is|has)(?:n't|_not)_(?:\w+ly_)?(?:help|work|fix|solve|enough|change_anything|matter)
    dead_end no_(?:luck|change|effect|difference|improvement|good|dice) (?:not|n't)_(?:make_)?(?:a|any)_difference
    made_(?:it|things)_worse backfired ruled_(?:\w+_)?out red_herring gave_up abandoned backed_(?:\w+_)?out
    rolled_(?:\w+_)?back (?:reverted|undid)_(?:it|that|this) tried attempted (?:first|second|that|this|my)_attempt
    same_(?:error|result|failure) (?<!the_)same_(?:problem|thing) (?:that|this|it)_(?:failed|broke)
    approach_(?:failed|fails|is_out)
""")
_LEFT = _word(rf"""
    still_(?:\w+ly_)?(?:need|to_|ha(?:ve|s)_to|open|outstanding|pending|missing|left|todo|un\w+ed|not_|requir|lack)
    (?:not|\w+n't)_(?:\S+_){{0,9}}yet\b yet_to\b (?:have|has)(?:n't|_not)_(?!changed|touched|modified|seen|found|had)
    (?:i|we)_(?:did|could)(?:n't|_not)_(?!change|find|make|get_any)(?:do|{VERBS})\b (?:was|were)n't_able ran_out_of_time
    (?:not|\w+n't)_(?:done|finished|complete|implemented|started|tested|fixed|addressed|handled|covered|wired)\b
    remains?_(?:to_be|open|outstanding|un\w+|broken) remains?\W*$ what(?:'s|_is)?_(?:left|remains) left_to_ that_leaves
    (?:is|are)_(?:outstanding|pending|left|next|unfinished|incomplete|in_progress)\b (?:half|partly|partially)[-_]done
    (?:thing|item|task|step)s?_(?:left|remaining) next_steps?\b next_up\b next,?_(?:we|you)\b needs?_to_be_\w+ed
    (?<!case_)(?<!if_)(?:you|someone|somebody|we)(?:'ll|_will)?_(?:also_)?(?:need|needs|have|has)_to
    (?:should|must|has_to|have_to)_.*_(?:once|as_soon_as)_
""")
_NAMED_AS_LEFT = _word(r"""
    remaining_(?:work|task|step|item|issue|piece|thing|gap) to-?dos?\b follow-?ups?\b blocked_(?:on|by|until) blocker
    waiting_(?:on|for) awaiting deferred postponed parked untested unresolved unimplemented open_(?:question|item|issue)
    needs?_(?:\w+ing|a|an)\b sign-?off loose_end left_.*for_now we_(?:also_)?need_(?:a|an)\b
""")
"""Weaker signs, which a report of finished work may hold too."""
_WHILE_LEFT = r"(?:that|which|who) (?:is|are|has|have)(?:n't)?(?: still| not| yet| been)* \w+(?: yet)?"
_HANDLES = _word("show list display return hide filter count skip select fetch render highlight retrie exclude include")
NOT_OUR_WORK = "|".join(
    (
        r"\b(?:no|none of|zero)(?: \w+){1,4} (?:remains?|left|(?:is|are) (?:still )?(?:left|pending|outstanding))\b",
        r"\bno (?:\w+ )?(?:to-?do|follow-?up|blocker|loose end)s?\b(?! \w+ yet)",
        r"\bto-?do(?: list)? (?:app|widget|component|page|view|screen|model|table|api)\b",
        rf"(?<=s) {_WHILE_LEFT}(?= (?:are|gets?|will be)(?: \w+ly| now)? \w+ed\b)",
        rf"(?P<kept>\w {_HANDLES}s(?: \w+){{1,4}}) {_WHILE_LEFT}",
    )
)
"""Words for what is left, where they deny it or say what the program does: "shows the tasks that are not done"."""
_DEFERRED = rf"(?:{_DUTY}|^{VERBS}\b).*{LATER}\b|{LATER}\b.*{_DUTY}"
_STILL_BROKEN = r"\bstill (?:\w+ly )?(?:fail|brok|break|red\b|flak|crash|hang|times? out|timing out|throw|leak|wrong)"
_CHOSEN = _word(r"""
    decided decision settled_on opted chose agreed_(?:to|on|that) went_with going_with go_with stick(?:ing)?_(?:with|to)
    stay(?:ing)?_with deliberately intentionally on_purpose by_design in_favou?r_of the_plan_is out_of_scope
    (?:we|i)(?:'ll|_will|'re|'m|_are|_am)_(?:not_)?(?:use|using|keep|keeping|stay|standardi[sz]\w+)
    picked_.*_over let's_(?:keep|stay)
""")
_CAUSE = _word(r"""
    root_cause caused? causes culprit turns_out turned_out (?:problem|issue|bug|reason|catch)_(?:is|was) c[oa]mes?_from
    due_to because found_(?:that|the|it) noticed discovered explains traced stems
""")
_TROUBLE = _word(r"""
    fail\w* \w*errors? \w*exception bugs? crash\w* broken breaks? broke panic\w* hangs? freez\w+ flaky leak\w* slow\w*
    times?_out timeouts? timing_out regress\w+ wrong incorrect\w* missing race deadlock\w* stale corrupt\w* twice
    can't cannot doesn't isn't won't never refus\w+ reject\w* caveat gotcha note_that warning careful lost [45]\d\d
""")
_NOW_SO = _any(rf"""
    (?<!for_)(?<!right_)(?<!until_)\bnow\b(?!_(?:fail|break|crash|throw|i\b|let|that\b))
    \bno_longer\b \btakes?_care_of\b \b{_WE}_{_FINISHED}\b ✅
    \b(?:pass|passes|(?<!is_)(?<!are_)passed|(?:is|are|all)_passing|green)\b(?!_(?:the|an?|it)\b)
    \b(?:is|are|was|were|been|got|'s)_(?:all_|both_|also_|fully_)?(?:{_FINISHED}|done|complete|in_place|live|gone)\b
    \b(?:is|are)_in(?:_and\b|\W*$) \bwork(?:s|s_again|ing_again)\W*$ \b(?:is|are)_working\b \b(?:done|fixed)\W*$
""")
_COURTESY = _any(r"""
    thanks thank_you you're_(?:\w+_)?(?:right|welcome) sorry have_a good_(?:morning|luck|catch|question|call) happy_to
    feel_free hope here(?:'s|_is|_are) i_can_(?:also|either|help) enjoy there_are_(?:two|three|a_few) understood got_it
    noted makes_sense will_do sure\b see_you
""")
_PROPOSES = r"\b(?:i|i'd|i would|my) (?:recommend|suggest|propos|lean|go\b|stay|use\b)|best option"

BY_ASSISTANT = (
    Cue("all done", None, 0, _NOTHING_LEFT),
    Cue("courtesy", None, 0, r"^(?:just )?let me know|^if you(?:'d)? (?:want|like)"),
    Cue("failed", ENCOUNTERED, 5, rf"^(?!fixed|resolved).*{_FAILED}\b"),
    Cue("chosen", DECIDED, 4, rf"{_CHOSEN}\b"),
    Cue("done", DONE, 3, rf"{_OPENER}{_FINISHED}\b"),
    Cue("broken", PENDING, 4, _STILL_BROKEN),
    Cue("left", PENDING, 4, f"{_LEFT}|{_DEFERRED}|❌|⏳"),
    Cue("courtesy", None, 0, f"^{_COURTESY}"),
    Cue("left", PENDING, 4, rf"^(?!.*{_NOW_SO}).*{_NAMED_AS_LEFT}"),
    Cue("proposed", ENCOUNTERED, 3, _PROPOSES),
    Cue("chosen", DECIDED, 3, r"\b(?:use|using|used|keep|keeping|kept|switching)\b.*\b(?:instead|rather than)\b"),
    Cue("cause", ENCOUNTERED, 4, rf"^(?!.*\b(?:now|fixed)\b).*{_CAUSE}\b"),
    Cue("done", DONE, 3, _NOW_SO),
    Cue("cause", ENCOUNTERED, 4, rf"{_CAUSE}\b"),
    Cue("chosen", DECIDED, 3, r"\bthe (?:\w+ )?(?:fix|solution|approach) is\b"),
    Cue("trouble", ENCOUNTERED, 3, rf"{_TROUBLE}\b"),
)
"""The first that matches holds."""

_ORDER = r"(?:^|[,;:—] |\b(?:and|but|so|just|please|also) )"
_RULE = _any("don't do_not never always only_(?:use|run|allow) keep use avoid leave stay stick")
_STANDING = _word(r"""
    from_(?:now|here)_on going_forward prefer i'd_rather as_a_rule (?:i|we)_(?:don't|do_not)_(?:want|use|allow|support)
    we_should(?:n't|_not|_never)
""")
_CONSTRAINT = _word(r"""
    must mustn't ha(?:s|ve)_to_(?:stay|be|remain|keep) we(?:'re_not|_can't|_won't) stays instead(?!_of_\d)
    let's_(?:not|use|go|keep|stay|switch|drop)
""")
BY_USER = (
    Cue("left", PENDING, 5, r"\b(?:remind me|don't (?:let me )?forget|remember to|(?:for|to|on) the list|backlog)\b"),
    Cue("failed", ENCOUNTERED, 5, rf"{_FAILED}\b"),
    Cue("dropped", DECIDED, 4, rf"{_ORDER}(?:forget|scrap|cancel|never ?mind|no need)\b|\b(?:don't|no longer) need\b"),
    Cue("left", PENDING, 5, rf"{_LEFT}|{_NAMED_AS_LEFT}|{_DEFERRED}"),
    Cue("left", PENDING, 5, r"\b(?:park|postpone|defer) (?:it|that|this|the)\b|\bcan wait\b"),
    Cue("done", DONE, 3, rf"^{_WE} {_FINISHED}\b(?!.*{_TROUBLE}\b)|\bis (?:done|merged)\b"),
    Cue("chosen", DECIDED, 5, rf"(?:{_CHOSEN}|{_STANDING}|{_ORDER}(?:we |you )?{_RULE})\b"),
    Cue("chosen", DECIDED, 4, rf"{_CONSTRAINT}\b|{_ORDER}no \w+"),
    Cue("courtesy", None, 0, f"^{_COURTESY}"),
    Cue("trouble", ENCOUNTERED, 4, rf"{_TROUBLE}\b"),
    Cue("request", ENCOUNTERED, 1, rf"{_ORDER}(?:now |(?:can|could) you )?(?:{VERBS}|do|go|sort|tackle|take)\b"),
)

UNDER_HEADING = (
    Cue("done", DONE, 3, r"^(?:remaining \w+ )?(?:done|fixed|completed|finished|resolved)\b"),
    Cue("failed", ENCOUNTERED, 5, r"\b(?:tried|attempts?|dead ends?|ruled out)\b|(?:n't|not) work"),
    Cue("left", PENDING, 4, _word(r"remain to[-_]?do next left outstanding pending open\b follow.?up still\b loose")),
    Cue("left", PENDING, 4, rf"(?:not|n't) (?:yet )?(?:do|finish|cover|address)|\b(?:block|unfinish|defer)|{LATER}"),
    Cue("chosen", DECIDED, 4, r"\b(?:decisions?|decided|choices?|agreed|conventions?|constraints?)\b"),
    Cue("cause", ENCOUNTERED, 4, _word(r"cause problem issue finding found caveat note know risk wrong why\b")),
    Cue("done", DONE, 3, r"\b(?:done|did|change[sd]|summary|fix|fixes|completed|implemented|added|updated)\b"),
)

# What sort of sentence it is.
NARRATION = _any(r"""
    (?:^|[,;:—]_|\b(?:so|and|now|next|first|then)_)(?:let_me|let's|i'll|i_will|i_(?:need|want)_to|i(?:'m|_am)_\w+ing)\b
    ^(?:now_)?(?:trying|checking|running|looking|reading|pulling|moving_on|starting|searching|inspecting)\b
""")
ATTEMPT = r"\b(?:try|trying|test|guess|suspect|add|raise|bump|increase|switch|use|wrap|set|change|cap|pin|disable)\b"
REPORT = rf"{_OPENER}{_FINISHED}\b|^(?!now\b|let\b|i'll\b).*\b(?:pass|passes|is fixed|is done)\b.*[,;—] "
"""A result, though the sentence goes on to say what comes next."""
QUESTION = r"\?\W*$|^(?:what|why|how|which|where)(?:'s| is| are| do| does| about| would| did)\b(?! left| remain)"
WANTS_EXPLAINING = r"^(?:please |can you |could you )?(?:explain|describe|walk me through)\b"
OPEN_QUESTION = r"^(?:should|which|do (?:you|we) (?:want|prefer))\b.* or .*\?$"
APPROVAL = _any(r"""
    ^\W*(?:ok|okay|sure|fine|perfect|great)\W*$ ^\W*(?:yes|yeah|yep|agreed|lgtm)\b
    \b(?:sounds_good|go_ahead|go_for_it|do_(?:it|that)|go_with_(?:that|it|your)|works_for_me|makes_sense)\b
""")
DISAGREEMENT = r"\b(?:but|no|not|don't|instead|rather)\b"
NEGATION = r"(?i)\b(?:no|not|never)\b|n['’]t\b"
ALL_DONE = rf"{_NOTHING_LEFT}|^(?:that's )?(?:all|both|everything)(?: \w+){{0,4}} (?:done|finished|completed?)\b"
WANTS_THE_REST = _word(r"the_rest remaining all_of_(?:them|it|those) everything both what's_left finish_(?:up|th)")
FAILING_TESTS = rf"(?:test|spec|build|suite).*{_STILL_BROKEN}"
PUT_OFF = rf"{LATER}|\b(?:remind|remember|forget|list|backlog|wait|park|postpone|defer|block|sign-?off|to-?do|yet)"
INQUIRY = r"^(?:user: )?(?:find|figure|work) out\b|\b(?:investigate|diagnose|look into)\b"
POLITE_REQUEST = r"\b(?:can|could|would|will) (?:you|we)\b"
HEDGE = r"\b(?:could|should|would|might|may|needs?|still|not|no|if|same)\b|n't"
BY_PLACE = (
    r"^\W*(?:\w+\W+){0,4}?(?:#?\d(?:\W+(?:and\W+)?#?\d)*|(?:first|second|third|last)(?: \w+){0,3}? (?:one|two|three)s?"
    r"|first (?:two|three))(?:\W+(?:please|now|next|first|then))*\W*$"
)
FIRST_FEW = r"\bfirst (two|three)\b"
AMOUNTS = {"two": 2, "three": 3}
PLACES = {"first": 1, "second": 2, "third": 3, "last": -1, **AMOUNTS, **{str(place): place for place in range(1, 10)}}
NONE = r"^(?:none|nothing|n/a)\b"
PRONOUN = r"\b(?:it|that|this|those|these|them)\b"
REFERS_BACK = (
    r"^(?:(?:hm+|unfortunately|sadly|ok)\W+)?"
    r"(?:that|this|it|those|these|they|but|however|still|same|no (?:change|luck|effect|difference|good)|neither)\b"
)
GIVES_REASON = r"\b(?:because|since|due to|as it|so)\b|[:;—] "

# Where a sentence comes apart. These are matched against it as it was written.
CONTRAST = r"(?i),? but |; (?:however, )?|, (?:though |although |and |while |so )?| [—–] "
LIST_JOINT = r"(?i); (?:and )?|, (?:and |then |plus )?| and (?:then )?"
NAMES_WHAT_IS_LEFT = (
    r"(?i)(?:the )?(?:what(?:['’]s| is)? (?:left|remains)|remaining \w+|next steps|that leaves|still (?:open|to do))"
    r"(?: is| are)?(?: to)?:? (.*)"
    r"|(.*) (?:are (?:still )?(?:what['’]s |all )?(?:left|outstanding|pending|open|to do)|remain)\b.*"
)
SHARED_VERB = (
    r"(?i)(.*?(?:n['’]t|not|need to|have to) \w+(?: at| on| up| into)?) (the [\w -]+?) (?:or|and) (the [\w -]+\.?)"
)
CLAUSE = (
    r"\b(?:is|are|was|has|have|which|because|since|so|but|when|if|between|both)\b"
    r"|^[^,;]* (?:for|in|on|to|with) [^,;]*$"
)
"""More than a list of things."""
ASIDE = r"(?i),? (?:because|since|so|which|as it|otherwise|until|once|before|after|when)\b.*|\(.*?\)|[.;:] .*| [—–] .*"
WHERE = r" (?:to|in|into|for|on|from|of) (?=the|`)"
PLACE = r"(?i)\b(to|in|for|on|from) (?=(.+?)(?: (?:to|in|for|on|from|and|with) |[,;]|$))"
NEXT_DEED = r"(?i)(?:[,;:—]|,? (?:and|with|so|but|by)) (?!the\b)"
REJECTED = r"(?i)\b(?:instead of|rather than|in place of|no longer us\w+|(?:away|switch\w*|mov\w+) from) (\S+(?: \S+)?)"
GIVEN_UP = (
    r"(?i)(?<!n['’]t )(?<!not )(?<!never )\b(?:drop|ditch|scrap|abandon|get rid of|stop using) "
    r"(\S+(?: \S+){0,2}?)(?: entirely| altogether| completely)?(?:[,;]|\.(?!\w)|$| and )"
)
_FILLER = _any("""
    hey hi hello ok okay oh_no oh ugh argh hmm? yeah yes yep so also and but well great nice cool perfect alright btw
    actually interesting separately however meanwhile thanks understood got_it noted
""")
FILLER = rf"(?i)^(?:{_FILLER}\b[\s,.!:—]+)+"
SHORTER = (
    (r"(?i)^(?:now )?(?:let me|let's|i['’]ll|i will) try\b(?=.*\. )|^trying\b(?=.*\. )", "Tried"),
    (rf"(?i)^i(?:['’]ve| have)? (?:also |now |just )?(?={_FINISHED}\b|tried\b)", ""),
    (r"(?i)^i(?:['’]d| would)? (?:recommend|suggest|propose) ", ""),
    (r"(?i)^(?:i can see|i see|note|i (?:found|noticed)) that |^(?:remind me|don['’]t forget|remember) to ", ""),
)

GENERIC = """
    add also actually already anything currently do done else finish finished fix get go going implement just later left
    let make need new next now ok okay open pending please quick real really remain remaining remind something sort
    still thing todo try update use want week work yet item task step handle complete forget follow leave park rest
    care friday time way like one tackle take look continue create write put place fail failing broken today loose
    worth pick first yes yeah quickly ahead
"""
"""Words that say nothing of which piece of work is meant."""
NOUN_ENDINGS = ("ion", "ions")
KINDS_OF_WORK = (
    "test spec coverage",
    "document doc docs documentation readme",
    "changelog",
    "deploy deployment ship rollout live",
    "publish release",
    "remove delete drop gone revert clean cleanup",
    "backport",
    "review",
    "benchmark profile",
    "translate translation",
    "production prod",
    "staging",
    "reproduce repro",
    "investigate diagnose",
    "rotate",
    "backfill",
    "tell ask notify",
)
"""To build a thing is not to test it or to ship it: an item that names one of these needs evidence of the same."""
STAGES = "production staging"
SIDE_WORK = "test document changelog review benchmark reproduce investigate tell"
"""The kinds of work that speak of a thing, and leave it as it was."""
