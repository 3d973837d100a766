"""Whether a value could be a secret, rather than a placeholder, code or an ordinary word."""

from remanent.security.masking.names import CERTAIN, POSSIBLE, names_a_ticket
from remanent.security.masking.scanning import compiled, matches, word_set

JUDGED_LENGTH = 200  # judging only the start of a value keeps rejection linear

_PLACEHOLDER = (
    r"\$(?:[A-Z_][A-Z0-9_]*|[a-z][A-Za-z_]*|\d|env:\w+)|\$?\{\{.*|\$[{(].*|%(?:\(\w+\))?[sr]|%\w+%"  # variables
    r"|#?\{[\w.\[\]'\"()! ]*\}?(?:\\n)*|<[^<>]*>|<[A-Za-z_-]+|\[[A-Za-z _-]*\]|[A-Z]+(?:_[A-Z]+)+"  # templates
    r"|[\W_]{0,3}|[*•.#_-]+|(?:[\w-]{1,12}[_-])?(?:[xX*]{3,}|\.{3}|…)"  # blanked out
    r"|(?i:(?:[a-z]{1,8}[_-]){0,2}(?:your|(?:insert|enter|replace)[ _-])[a-z _-]*|[a-z _-]+[ _-]here"
    r"|none|null|nil|true|false|undefined|redacted|todo|tbd|n/a"
    r"|(?:[a-z]{1,20}[ _.-]{1,2}){0,4}(?:pass(?:word|phrase|wd)?|pwd|token|(?:api)?key))"  # the name, repeated
    r"|(?:~|\.\.?)?/(?:[a-z._-][\w.-]{0,30}/)+[a-z._-]*|(?:https?|op|vault|file)://.*|arn:aws:.*"  # locations
)
_CODE = (
    r"[&*!(\[]*[A-Za-z_$][A-Za-z_]*\d{0,3}[A-Za-z_]*(?:(?:\??\.|::|->)[A-Za-z_]\w*)*"  # a call, index or generic
    r"""(?:[(\[<](?:$|[)\]"'(\[{*:-]|[\w.]+(?:$|[)\]>(\[,=:]))).*"""
    r"|[(\[{].*[(\[\"'].*|[(\[{]\w*|[\w.]*(?:Private|Public)Key[\w.]*(?:\(.*)?"
    r"|!(?:Ref|Sub|GetAtt|vault|secret)|(?:ConvertTo|Get|Read|New)-[A-Z][A-Za-z]+"
)
_ATTRIBUTE = r"[&*]?[A-Za-z_$][A-Za-z_]*(?:(?:\??\.|::|->)[A-Za-z_]+)+!?"
_UNMISTAKABLE_CODE = (
    r"""(?i)[(\[](?:["')]|$)|^(?:self|this|os|env|process|config|settings|args)\b|(?:pass|pwd|key|token|secret)"""
)
_PRICE = r"[$£€¥₹]\d[\d,.]*"
_TICKET_CODE = r"#?[A-Z\d][A-Z\d ./-]*|[a-z]{0,2}[\d.]+-?[a-z]{0,6}"
_NOT_A_KEY = r"(?i)(?:[\w-]{1,20}:)?[0-9a-f-]+|.*\.[a-z]{2,7}"  # digests, UUIDs and file names
HOMEMADE = r"(?=\S{0,40}[A-Za-z]{2})(?=\S{0,40}\d)(?![A-Z]+-\d+$|\d+-[a-z]+$)\S{6,}"
_GENERATED = r"[\w+/=.~:|%-]+"
_PLAIN_WORDS = r"(?u)[^\W\d_][^\W\dA-Z_]*(?:['’/-][^\W\d_]+)*|[A-Z]+|\d{1,3}\+?(?:-\w+)*|\d+(?:st|nd|rd|th)"
_DESCRIPTION = r"(?i).*(?:[a-z]{2}ed|[a-z]{3}ing|ly|[ai]ble|less|ive|ous|ful|[ct]al|[ae]nt|ory|[ts]ion|ity)"

# Words that follow "password is" or "password:" without being the password.
ORDINARY_WORDS = word_set(
    "a an the this that these those it its my your our his her their mine yours i you we they he she me them one "
    "not no yes never always also still just only too very so quite really pretty way much more less most all any "
    "in on at to of for from with by as into under over about like and or but if when where what which who how why "
    "is are was were be been has have had do does can could will would should must may use make keep get see ask "
    "here there now then again same different other new old short long weak strong safe unsafe secure insecure "
    "good bad fine ok okay great better best easy hard simple complex unique random common wrong right correct "
    "incorrect valid invalid empty blank set unset reset sent kept known unknown lost gone stolen forgotten broken "
    "hidden shown given written taken used private public case necessary optional temporary default key due ready "
    "something anything nothing everything somewhere below above inside out up down enough stale plaintext text "
    "str string bytes int bool boolean number object char varchar secretstr value self none await lambda function "
    "input data args arg result continue proceed login log access enter create choose type change field hash "
    "write read isn't doesn't can't won't don't i'm it's"
)


def is_placeholder(value: str) -> bool:
    return len(value) <= JUDGED_LENGTH and matches(_PLACEHOLDER, value)


def is_reference(value: str, *, expects_literal: bool) -> bool:
    """Whether an unquoted value points to a secret. Where code is unexpected, `Summer(2024)` is no call."""
    if is_placeholder(value):
        return True
    if expects_literal and not compiled(_UNMISTAKABLE_CODE).search(value):
        return False
    return matches(_CODE, value) or matches(_ATTRIBUTE, value)


def is_ticket(label: str, value: str) -> bool:
    """Whether this is a code such as "Boarding pass: LH1234". `GUEST_PASS`, or a homemade value, is a password."""
    is_variable = label.isupper() and "_" in label
    return not is_variable and names_a_ticket(label) and matches(_TICKET_CODE, value)


def looks_generated(value: str, shortest: int) -> bool:
    """Whether the value switches between letters, digits and case more often than names do."""
    value = value[:JUDGED_LENGTH]
    if len(value) < shortest or not matches(_GENERATED, value):
        return False
    switches = len(compiled(r"[A-Za-z](?=\d)|\d(?=[A-Za-z])|[a-z](?=[A-Z](?![a-z]{2}))").findall(value))
    return switches >= max(2, len(value) // 16)


def fits(value: str, kind: str, certainty: int) -> bool:
    """Whether the value is unusual enough to be the secret that its name suggests."""
    if kind == "pin":
        return matches(r"\d{3,8}", value)
    if kind == "password":
        if certainty == POSSIBLE and matches(_PRICE, value):  # "monthly pass: $120"
            return False
        return len(value) >= 4 and " " not in value and not matches(_PLAIN_WORDS, value.rstrip("!?:"))
    if certainty == POSSIBLE:
        return looks_generated(value, 20) and not (kind == "key" and matches(_NOT_A_KEY, value))
    has_digits_and_letters = matches(r"(?=.*\d)(?=.*[A-Za-z])\S+", value[:JUDGED_LENGTH])
    if certainty == CERTAIN:
        return looks_generated(value, 8) or (len(value) >= 6 and (has_digits_and_letters or value.isdigit()))
    return looks_generated(value, 8) or (has_digits_and_letters and matches(HOMEMADE, value))


def could_be_chosen(word: str) -> bool:
    """Whether a plain word could be a password, rather than a remark about one."""
    return len(word) >= 4 and word.lower() not in ORDINARY_WORDS and not matches(_DESCRIPTION, word)
