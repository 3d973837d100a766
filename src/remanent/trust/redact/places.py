"""Secrets known by their place: in a header, a command or a URL."""

from collections.abc import Iterator

from remanent.trust.redact.scanning import Span, compiled, follows, mentions
from remanent.trust.redact.values import is_placeholder

_ARGUMENT = r"""(?:"(?P<double>[^"\n]+)"|'(?P<single>[^'\n]+)'|(?P<bare>[^\s"'`-]\S*?(?=["'`]*(?:\s|$))))"""
_SAME_COMMAND = r"(?:[^\n|;&]|(?<=\\)\n){0,300}?\s"
_BASE64_40 = r"(?<![\w+/])(?=[\w+/]{0,39}[A-Z])(?=[\w+/]{0,39}[g-z])(?P<bare>[A-Za-z0-9+/]{40})(?![\w+/=])"

PLACE_CUES = ("auth", "bearer ", "basic ", "cookie", "identified ")  # those that need no flag or long run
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
        r"""(?i)(?:\bcookies?[\\"'\]]{0,3} ?[:=]|--cookie |\bcurl\b[^\n]{0,300}? -b )[ \\"']{0,9}"""
        r"""([\w.-]++=(?:"[^\s";]+"|[^\s;"'`\\$<{]+)(?:; ?[\w.-]++=(?:"[^\s";]+"|[^\s;"'`\\]*))*)""",
    ),
    ("api-key", ("akia", "asia"), r"(?s)A[KS]IA[A-Z0-9]{16}.{1,80}?" + _BASE64_40),
    ("api-key", ("aws",), r"(?i:\baws\b[^\n/]{0,30}?(?:secret|key))[^\n/]{1,30}?" + _BASE64_40),
    (
        "password",
        ("mysql", "mariadb"),
        r"\b(?:mysql|mariadb)[a-z-]{0,9}(?= )" + _SAME_COMMAND + r"-p(?!\d+:)" + _ARGUMENT,
    ),
    ("password", ("sshpass",), r"\bsshpass +-p *" + _ARGUMENT),
    (
        "password",
        (" -p ",),
        r"\b(?:(?:docker|podman|az|oc|cf|registry) login|mongo(?:sh|dump|restore))\b"
        + _SAME_COMMAND
        + "-p +"
        + _ARGUMENT,
    ),
    ("password", ("redis-cli",), r"\bredis-cli\b" + _SAME_COMMAND + "-a +" + _ARGUMENT),
    (
        "password",
        ("curl",),
        r"\bcurl\b" + _SAME_COMMAND + r"(?:-[a-zA-Z]{0,4}[uU] *|--(?:proxy-)?user[ =])"
        r"""(?:"[^\s:"]{0,99}:([^"\n]+)"|'[^\s:']{0,99}:([^'\n]+)'|[^\s:"']{0,99}:""" + _ARGUMENT + ")",
    ),
    ("password", ("identified ",), r"(?i)\bidentified (?:with \w+ )?by '([^'\n]+)'"),
    ("password", ("auth",), r"""(?:\bauth ?= ?|BasicAuth)\([^,()\n]{1,99}, ?(?:"([^"\n]+)"|'([^'\n]+)')\)"""),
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


def find_url_passwords(text: str) -> Iterator[Span]:
    for match in compiled(_URL_PASSWORD).finditer(text):
        rest = match["rest"]
        host = compiled(_URL_HOST).search(rest)
        length = host.start() if host else rest.rfind("@")
        is_web = follows(r"(?:https?|wss?)$", text, match.start())
        is_port = is_web and compiled(r"(?:\d{1,5}|\$?\{\w+\})[/?#]").match(rest)
        if length > 0 and not is_port and not is_placeholder(rest[:length]):
            yield match.start("rest"), match.start("rest") + length, "password"
