"""Whether a name says that its value is secret. It is split into words, and judged by its last one or two."""

from functools import lru_cache

from remanent.security.masking.scanning import compiled, mentions, word_set

# How strongly a name implies that its value is secret.
HARMLESS, POSSIBLE, LIKELY, CERTAIN = range(4)

NAME_CUES = ("pass", "pw", "key", "token", "secret", "auth", "cred", "cookie", "sess", "pin", "psk", "cvv", "cvc")
HARMLESS_SUBJECT = r"(?i)(?:--|\b(?:public|primary|foreign|cache|idempotency|page) )\Z"
# The fields of a record such as {"name": "DB_PASSWORD", "value": ...}.
NAME_FIELD = r"(?:(?:parameter|param|option|env|header|field|setting)_?)?(?:name|key)|variable|var|field|header|label"
VALUE_FIELD = r"(?:(?:parameter|param|option|env|header|field|setting|string|default|current)_?)?val(?:ue)?"
_NAME_WORD = r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+"
_NAME_SUFFIXES = word_set("prod production dev staging test live old new value base hex b plain confirm confirmation v")
_PASSWORD_ENDINGS = ("password", "passwd", "passphrase", "passcode", "passwords")
_PASSWORD_ABBREVIATIONS = word_set("pass pwd pw psk")
_PASSWORD_OWNERS = word_set("db database mysql pg redis smtp mail email ftp ssh admin root user wifi wpa proxy auth")
_PIN_NAMES = word_set("pin cvv cvc")
_KEY_QUALIFIERS = word_set(
    "api secret access private signing encryption master account license licence auth subscription client app ssh"
)
_TOKEN_QUALIFIERS = word_set("access refresh auth api bearer session id oauth bot security secret private csrf xsrf")
_HARMLESS_QUALIFIERS = word_set(
    "public pub publishable primary foreign cache sort partition idempotency object row routing page next sync "
    "continuation pagination eos bos pad unk sep cls mask start end stop cancellation per max min num is has use "
    "show hide require requires forgot no"
)
# What makes a "pass" a ticket, or a run over some data.
_PASS_QUALIFIERS = word_set(
    "boarding bus rail train metro subway tram ferry transit travel transport flight airport lounge toll parking ski "
    "lift gym pool beach park museum zoo city festival concert event conference backstage press media vip entry exit "
    "gate hall visitor guest student senior family staff pool member membership day week weekend month year daily "
    "weekly monthly annual yearly season fast express priority eurail interrail swiss mountain health employment "
    "first second third final last forward backward render compiler"
)
_TOKEN_NAMES = word_set("authorization credential credentials cookie sessionid jsessionid phpsessid")


@lru_cache(maxsize=1024)
def judge_name(name: str) -> tuple[str, int]:
    """The kind of secret that a name suggests, and how certainly."""
    if not mentions(name.lower(), NAME_CUES):
        return "", HARMLESS
    words = [word.lower() for word in compiled(_NAME_WORD).findall(name)]
    while words and words[-1] in _NAME_SUFFIXES:
        words.pop()
    qualifier, last = ["", "", *words][-2:]
    if qualifier in _HARMLESS_QUALIFIERS:
        return "", HARMLESS
    if last.endswith(_PASSWORD_ENDINGS) or last == "sshpass":
        return "password", CERTAIN
    if last in _PASSWORD_ABBREVIATIONS:
        is_certain = last != "pass" or qualifier in _PASSWORD_OWNERS or (name.isupper() and bool(qualifier))
        return "password", CERTAIN if is_certain else POSSIBLE
    if last in _PIN_NAMES:
        return "pin", POSSIBLE
    if last.endswith("secret") or last == "secrets":
        return "secret", CERTAIN if last != "secrets" and (name.isupper() or name.lower() != "secret") else LIKELY
    if last.endswith("token"):
        is_certain = (last.removesuffix("token") or qualifier) in _TOKEN_QUALIFIERS
        return "token", CERTAIN if is_certain else LIKELY
    if last.endswith(("key", "keys")):
        if (last.removesuffix("s").removesuffix("key") or qualifier) in _KEY_QUALIFIERS:
            return "private-key" if qualifier == "private" else "api-key", CERTAIN
        if last == "key":
            return "api-key" if qualifier and name.isupper() else "key", POSSIBLE
    if last in _TOKEN_NAMES:
        return "token", LIKELY
    return ("token", POSSIBLE) if last == "auth" else ("", HARMLESS)


def names_a_ticket(label: str) -> bool:
    """Whether the label ends like "Boarding pass" or `ski_pass`, where "pass" is not short for password."""
    qualifier, last = ["", "", *compiled(_NAME_WORD).findall(label)][-2:]
    return last.lower() == "pass" and qualifier.lower() in _PASS_QUALIFIERS
