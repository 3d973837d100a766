"""Secrets known by their place: in a header, a command or a URL."""

from collections.abc import Iterator

from remanent.security.masking.scanning import FOREIGN_PASSWORDS, Span, compiled, follows, mentions
from remanent.security.masking.values import is_placeholder

_ARGUMENT = r"""(?:"(?P<double>[^"\n]+)"|'(?P<single>[^'\n]+)'|(?P<bare>[^\s"'`-]\S*?(?=["'`]*(?:\s|$))))"""
_BASE64_40 = r"(?<![\w+/])(?=[\w+/]{0,39}[A-Z])(?=[\w+/]{0,39}[g-z])(?P<bare>[A-Za-z0-9+/]{40})(?![\w+/=])"

# A word that has a letter, and a digit or a symbol: no remark about a password looks so.
_UNUSUAL = r"""(?=[!-~]{0,40}?[A-Za-z])(?=[!-~]{0,40}?[\d@#$%^&])([!-~]{5,}(?![.,])[!-~])"""
_GENERATED = r"(?=[\w.+/=-]{0,40}?(?:\d[A-Za-z]|[a-z][A-Z]{2}))([\w.+/=-]{19,}[\w=])"


def _command(name: str) -> str:
    """A command up to any of its arguments. Where its name comes again, the search starts again."""
    return rf"\b(?:{name})(?=\s)(?:(?!\b(?:{name})\s)[^\n|;&]|(?<=\\)\n){{0,300}}?\s"


# (kind, cues, pattern). The secret is the last group that matched.
_PLACES = (
    ("token", ("hooks.slack.com",), r"hooks\.slack\.com\\?/(?:services|workflows|triggers)\\?/((?:[\w-]|\\?/){20,})"),
    ("token", ("/api/webhooks/",), r"discord(?:app)?\.com/api/webhooks/(\d+/[\w-]{20,})"),
    ("token", ("webhook.office.com",), r"webhook\.office\.com/webhookb2/([\w@/-]{20,})"),
    ("token", ("://",), r"(?<!ssh)://(?=[\w-]{0,40}\d)([\w-]{20,}+)(?=:?@|:x-oauth-basic@)"),
    ("token", ("sig=", "signature="), r"(?i)[?&;](?:sig|(?:x-amz-|x-goog-)?signature)=([\w%+/=.~-]{16,})"),
    (
        "token",
        ("authorization",),
        r"""(?i)authorization[\\"'\]]{0,3}[ \t]{0,9}[:=,]?[ \t\\"']{1,9}(?:bearer|basic|token|bot|apikey|negotiate) +"""
        r"(?!(?:auth\w*|tokens?|scheme|header|credentials)\b|[a-z]+ [a-z])([\w+/~.:|%-]{3,}[\w+/~-]=*)",
    ),
    (
        "token",
        ("bearer ",),
        r"\b(?i:bearer) +(?=[\w+/~.-]{0,40}?(?:\d|[a-z][A-Z]\w{0,9}[A-Z]))([\w+/~.:|%-]{9,}[\w+/~-]=*)",
    ),
    ("token", ("basic ",), r"\bBasic +(?=[A-Za-z0-9+/]{0,40}?[a-z0-9][A-Z])([A-Za-z0-9+/]{7,}+==?)"),
    (
        "cookie",
        ("cookie", "curl"),
        r"""(?i)(?:\bcookies?[\\"'\]]{0,3} ?[:=]|--cookie |\bcurl\b(?:(?! curl )[^\n]){0,300}? -b )[ \\"']{0,9}"""
        r"""([\w.-]++=(?:"[^\s";]+"|[^\s;"'`\\$<{]+)(?:; ?[\w.-]++=(?:"[^\s";]+"|[^\s;"'`\\]*))*)""",
    ),
    ("api-key", ("akia", "asia"), r"(?s)A[KS]IA[A-Z0-9]{16}.{1,80}?" + _BASE64_40),
    ("api-key", ("aws",), r"(?i:\baws\b(?=.{0,70}?[\w+/]{40})[^\n/]{0,30}?(?:secret|key))[^\n/]{1,30}?" + _BASE64_40),
    (
        "password",
        ("mysql", "mariadb"),
        _command("(?:mysql|mariadb)[a-z-]{0,9}") + r"-p(?!\d+:)" + _ARGUMENT,
    ),
    ("password", ("sshpass",), r"\bsshpass +-p *" + _ARGUMENT),
    (
        "password",
        (" -p ",),
        _command("(?:docker|podman|az|oc|cf|registry) login|mongo(?:sh|dump|restore)") + "-p +" + _ARGUMENT,
    ),
    ("password", ("redis-cli",), _command("redis-cli") + "-a +" + _ARGUMENT),
    (
        "password",
        ("curl",),
        _command(r"curl(?:\.exe)?") + r"(?:-[a-zA-Z]{0,4}[uU] *|--(?:proxy-)?user[ =])"
        r"""(?:"[^\s:"]{0,99}:([^"\n]+)"|'[^\s:']{0,99}:([^'\n]+)'|[^\s:"']{0,99}:""" + _ARGUMENT + ")",
    ),
    ("password", ("identified ",), r"(?i)\bidentified (?:with \w+ )?by '([^'\n]+)'"),
    ("password", ("auth",), r"""(?:\bauth ?= ?|BasicAuth)\([^,()\n]{1,99}, ?(?:"([^"\n]+)"|'([^'\n]+)')\)"""),
    ("password", (".login(",), r"""\.login\([^,()\n]{1,99}, ?(?:"([^"\n]+)"|'([^'\n]+)')\)"""),
    (
        "password",
        ("sudo -s", "--password-stdin"),
        r"\becho +(?:-n +)?(?=[^|\n]{1,200}\| ?(?:sudo -S|[^|\n]{1,200}--password-stdin))" + _ARGUMENT,
    ),
    ("password", ("requirepass", "masterauth"), r"\b(?:requirepass|masterauth) +" + _UNUSUAL),
    ("password", ("jdbc:oracle",), r"jdbc:oracle:\w{1,9}:\w{1,99}/(\S{1,99})@"),
    (
        "password",
        ("@tcp(", "@unix("),
        r"(?<![\w.:-])[\w.-]{1,99}+:(?=\S{1,99}@(?:tcp|unix)\()(\S{1,99})@(?:tcp|unix)\(",
    ),
    ("password", (":5432:", ":6432:"), r"(?m)^[\w.*-]{1,99}:[56]432:[\w*-]{1,99}:[\w.*-]{1,99}:(\S+)"),  # .pgpass
    ("password", ("password",), r"(?i)\| ?password *+\| *+" + _UNUSUAL),
    (
        "password",
        (" pass is", "cred"),
        r"(?i)\b(?:(?:wi-?fi|admin|root) pass is|cred(?:ential)?s(?: are|:) \S{1,40} /) " + _UNUSUAL,
    ),
    (
        "password",
        ("passwort", "mot de passe", *FOREIGN_PASSWORDS),
        rf"(?i)(?:passwort|mot de passe|Пароль|{'|'.join(FOREIGN_PASSWORDS)}) ?(?:[:：=是为は]|(?:ist|est|es|is|é) ) ?"
        + _UNUSUAL,
    ),
    ("api-key", ("appid=",), r"(?i)[?&]appid=([0-9a-f]{32})\b"),
    (
        "api-key",
        ("```",),
        r"(?i)\b(?:api[ _-]?key|token|secret)(?: is)?:\s{1,9}```\w{0,9}\s{1,9}" + _GENERATED + r"\s{1,9}```",
    ),
    (
        "api-key",
        ("setx ", "secret set "),
        r"\b(?:setx \w{0,60}(?:KEY|TOKEN|SECRET)|secret set \w{1,60} (?:--body|-b)) \"?" + _GENERATED,
    ),
    ("private-key", ("client-key-data",), r"client-key-data\"?: \"?([A-Za-z0-9+/=]{40,})"),
    (
        "private-key",
        ("private-lines:",),
        r"Private-Lines: \d+\s+([A-Za-z0-9+/=]{16,}+(?:\r?\n[A-Za-z0-9+/=]++(?!-))*)",
    ),  # PuTTY
    ("private-key", ('"kty"',), r'"(?:d|p|q|dp|dq|qi|k)": ?"([\w-]{22,})"'),  # JWK
    (
        "private-key",
        (" phrase", "mnemonic"),
        r"(?i)\b(?:(?:seed|recovery|secret) phrase|mnemonic)(?: is:?|\"?:| ?=)\s{0,4}[\"']?"
        r"((?:(?!(?:the|and|for|was|with|not|your)\b)[a-z]{3,8}\b ?){11,23}[a-z]{3,8})\b",
    ),
)

_URL_PASSWORD = r"""://(?P<user>[^\s:/"'\[]*+):(?P<rest>(?:(?!://)[^\s"])+)"""
# A password may hold "@" and "/", so it runs to the last "@" unless an earlier one clearly starts the host.
_URL_HOST = r"@(?:[\w.,:\[\]${}<>-]++(?:/[\w.-]*+)?\?\w+=|[\w-]++[.:][\w.:-]++(?:[/?,;')]|$)(?![\w/]*+(?<!/)@))"


def find_placed(text: str, lowered: str) -> Iterator[Span]:
    for kind, cues, source in _PLACES:
        if mentions(lowered, cues):
            for match in compiled(source).finditer(text):
                group = match.lastindex or 0
                if not is_placeholder(match[group]):
                    yield *match.span(group), kind


def find_url_passwords(text: str, lowered: str) -> Iterator[Span]:
    if "://" not in text:
        return
    for match in compiled(_URL_PASSWORD).finditer(text):
        rest = match["rest"]
        host = compiled(_URL_HOST).search(rest)
        length = host.start() if host else rest.rfind("@")
        is_web = follows(r"(?:https?|wss?)$", text, match.start())
        is_port = is_web and compiled(r"(?:\d{1,5}|\$?\{\w+\})[/?#]").match(rest)
        if length > 0 and not is_port and not is_placeholder(rest[:length]):
            yield match.start("rest"), match.start("rest") + length, "password"
