"""Secrets known only by the turn before: the bare reply to "What is your password?"."""

from remanent.security.masking.names import CERTAIN, NAME_CUES, judge_name
from remanent.security.masking.scanning import compiled, follows, mask_spans, matches, mentions, word_set
from remanent.security.masking.values import HOMEMADE, could_be_chosen, fits, is_placeholder, looks_generated

_KINDS = ("password", "pin", "api-key", "token")
_LONGEST_REPLY, _MOST_WORDS = 300, 16
_OPENERS, _CLOSERS = "\"'`“‘*", "\"'`”’*.,;"
# Words around an answer: "Sure, it's ..., thanks".
_PADDING = word_set(
    "yes yeah yep sure ok okay oh ah um uh hmm well right fine alright sorry so it its it's that that's this here "
    "here's is was you go are try use i think believe guess should be must just still now mine the one please "
    "thanks thank thx cheers btw"
)
_NOT_ANSWERS = word_set(
    "nope nah dunno unsure forgot forget wait hold hang moment second minute cancel skip stop quit exit help later "
    "nevermind done hello huh pardon oops whoops haha maybe perhaps agent human refuse decline pass back next "
    "retry perfect cool nice understood gotcha whatever idea clue remember know"
)
_EMAIL_OR_URL = r"[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}|\w+://.*"
_OTHER_LABEL = (
    r"(?i)\b(?:user ?(?:name)?|login|account|order|ticket|invoice|booking|reference|error|phone|id|number)"
    r"(?: is| was|['’]s)?:? #?\Z"
)

# The name ends its phrase, so "password manager" and "password reset" don't count.
_NAME = (
    r"(?i)\b(pass(?:word|phrase|code|wd)|pwd?|pin|cv[vc]|(?:api|access|secret|license)[ _-]?key|token)"
    r"(?: code| number)?[*`_]{0,2}"
    r"(?=[ \t]*(?:$|[\n?.,:;!()\"—–])| (?:for|to|of|on|so|and|or|please|again|here|below|now|is|was|be|in order|you"
    r"|that|do|did|would|should|will|when|if|with|associated|linked|used|one more|once more)\b)"
)
_REQUEST = (
    r"(?i)(?:\b(?:what(?:['’]?s| is| was| are| will| would| should)|(?:re-?)?(?:enter|type)|provide|give|tell|send"
    r"|share|paste|confirm|repeat|input|supply|choose|pick|create|need|(?:i|we|you) (?:have|get|know|remember))"
    r"(?: (?!(?:to|about|how|why|where|when|if|whether|reset|change|forgot\w*|wrong|with|in(?! your| the))\b)"
    r"[\w'’/,*-]{1,30}){0,7}"
    r"|\b(?:what|which)(?: [\w-]{1,20})?) [*`_]{0,2}\Z"
)
_PROMPT = r"(?i)(?:^|[\n.!?,\]] ?)\W{0,3}(?:(?:and|now|your|the|new) ){0,3}(?:[\w'’-]{1,20} )?\Z"  # "Wifi password?"
_PROMPT_END = r"(?i)(?: for [^\n?:]{1,60})?(?:,? please\W{0,3}| ?[?:]\W{0,3})\s*\Z"
_REFUSAL = r"(?i)(?:\bnever|\bnot|n['’]t|\bcannot|\bno)(?: \w+){0,3} \Z"


def asked_for(question: str) -> str | None:
    """The kind of secret that a turn asks for, if any."""
    if not mentions(question.lower(), NAME_CUES):
        return None
    kinds = set()
    for name in compiled(_NAME).finditer(question):
        if request := compiled(_REQUEST).search(question, max(0, name.start() - 100), name.start()):
            is_asked = not follows(_REFUSAL, question, request.start())
        else:
            is_prompt = compiled(_PROMPT_END).match(question, name.end()) is not None
            is_asked = is_prompt and follows(_PROMPT, question, name.start())
        if is_asked:
            kinds.add(judge_name(name[1])[0])
    return next((kind for kind in _KINDS if kind in kinds), None)


def masked_replies(text: str) -> dict[str, str]:
    """What a turn becomes if the one before asked for each kind of secret. Empty if it can't be such a reply."""
    if len(text) > _LONGEST_REPLY or len(pieces := text.split()) > _MOST_WORDS:
        return {}
    words = [piece.lstrip(_OPENERS).rstrip(_CLOSERS) for piece in pieces]
    plain = [word.lower().replace("’", "'").rstrip("!:") for word in words]
    core = [number for number, word in enumerate(plain) if word not in _PADDING and word.strip("-—–:=")]
    if len(core) == 1:
        picked = [] if plain[core[0]] in _NOT_ANSWERS else core
    else:
        picked = [n for n in core if len(plain[n]) >= 4 and not plain[n].rstrip("?").replace("'", "").isalpha()]
    is_phrase = not picked and _is_passphrase([words[number] for number in core]) and core[-1] - core[0] < len(core)
    if not picked and not is_phrase:
        return {}
    starts, position = [], 0
    for piece, word in zip(pieces, words, strict=True):
        position = text.index(piece, position)
        starts.append(position + piece.index(word))
        position += len(piece)
    if is_phrase:
        return {"password": mask_spans(text, [(starts[core[0]], starts[core[-1]] + len(words[core[-1]]), "password")])}
    picked = [number for number in picked if not follows(_OTHER_LABEL, text, starts[number])]
    masked = {}
    for kind in _KINDS:
        secrets = [number for number in picked if _answers(words[number], kind, is_alone=len(core) == 1)]
        if secrets:
            masked[kind] = mask_spans(text, [(starts[n], starts[n] + len(words[n]), kind) for n in secrets])
    return masked


def _is_passphrase(words: list[str]) -> bool:
    if not 3 <= len(words) <= 8 or not all(len(word) >= 3 and word.isalpha() for word in words):
        return False
    rest = words[1:] if len(words) >= 4 else words  # a long one may open with an ordinary word
    return all(could_be_chosen(word) and word.lower() not in _NOT_ANSWERS for word in rest)


def _answers(word: str, kind: str, *, is_alone: bool) -> bool:
    if "[REDACTED:" in word or is_placeholder(word) or matches(_EMAIL_OR_URL, word):
        return False
    if kind == "pin":
        return fits(word, kind, CERTAIN)
    if kind != "password":
        return looks_generated(word, 12)
    if not is_alone:
        return matches(HOMEMADE, word) or matches(r"(?=.*[A-Za-z]{2}).+[@#$%^&*].+", word)
    return fits(word, kind, CERTAIN) or (not word.endswith("?") and could_be_chosen(word.rstrip("!:")))
