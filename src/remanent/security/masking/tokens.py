"""Tokens and private keys that identify themselves, by a provider's prefix or by their shape."""

from collections.abc import Iterator

from remanent.security.masking.scanning import SHORTEST_TOKEN, Span, compiled, mentions

_LONG_RUN = rf"[!-~]{{{SHORTEST_TOKEN},}}"
_TOKEN_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
_TOKEN_TAIL = r"[\w+/-]*+(?:\.[\w+/-]++)*=*"
_MIXED = r"(?=[\w.-]{0,60}?(?:[A-Za-z0-9]{16}|[a-z]\d+[A-Z]|[A-Z]\d+[a-z]))(?=[\w.-]{0,60}?(?:\d|[a-z][A-Z]))"


def _prefixed(kind: str, prefixes: str, shortest: int) -> tuple[str, tuple[str, ...], str]:
    choice = "|".join(prefixes.replace(".", r"\.").split())
    return kind, tuple(prefixes.lower().split()), rf"(?:{choice}){_MIXED}[\w.-]{{{shortest - 1}}}[\w-]"


# (kind, lower-case cues of which one must occur, pattern)
_TOKEN_SHAPES = (
    _prefixed("api-key", "sk-", 20),  # OpenAI, Anthropic, OpenRouter, DeepSeek
    _prefixed("api-key", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", 16),  # Stripe
    _prefixed("api-key", "AIza GOCSPX-", 24),  # Google
    _prefixed("api-key", "gsk_ xai- pplx- r8_ nvapi- tvly- pcsk_ lsv2_ jina_ sk_", 28),  # model hosts
    _prefixed("api-key", "lin_api_ PMAK- NRAK- xkeysib- sb_secret_ sq0csp- sq0atp- AKCp", 22),
    _prefixed("token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", 20),
    _prefixed("token", "glpat- gldt- glft- glrt- glcbt- glimt- glptt- gloas- glsoat- glagent- GR1348941", 20),
    _prefixed("token", "hf_ npm_ pypi-Ag dckr_pat_ rubygems_", 26),  # package registries
    _prefixed("token", "ya29. 1//0 dop_v1_ doo_v1_ dor_v1_ nfp_ sbp_ hvs. hvb. dp.pt. dp.st. tskey- pscale_", 24),
    _prefixed("token", "shpat_ shpss_ shpca_ shppa_ ntn_ figd_ glsa_ glc_ sntrys_ sntryu_ ATATT ATBB", 24),
    _prefixed("token", "sl.u. fm2_ ops_eyJ AQ.Ab8 csk-", 36),  # Dropbox, Fly, 1Password, Google, Cerebras
    _prefixed("private-key", "suiprivkey1 xprv yprv zprv", 50),  # wallets
    ("token", ("rmnt_",), r"rmnt_[0-9a-f]{48}"),  # our own
    ("api-key", ("absk",), r"(?<![+/])ABSK[A-Za-z0-9+/]{100}"),  # Bedrock
    ("api-key", ("re_",), r"re_[A-Za-z0-9]{8}_(?=\w{0,23}[A-Z\d])[A-Za-z0-9]{24}\b"),  # Resend
    ("api-key", ("fc-",), r"(?<![\w-])fc-[0-9a-f]{32}\b"),  # Firecrawl
    ("token", ("pat",), r"pat(?:[A-Za-z0-9]{14}\.[0-9a-f]{64}|-(?:na|eu|ap)\d-[0-9a-f-]{36})"),  # Airtable, HubSpot
    ("token", (".atlasv1.",), r"[A-Za-z0-9]{14}\.atlasv1\.[\w-]{40}"),  # Terraform
    ("token", ("eaa",), r"(?<![\w+/,-])EAA[A-Za-z0-9]{90,}+(?![\w+/=-])"),  # Meta
    ("token", ("a" * 21,), r"(?<![\w+/%])A{21}[A-Za-z0-9]{5,99}+%[\w%]{30,}"),  # X
    ("api-key", ("akia", "asia", "abia", "acca"), r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?![A-Za-z0-9])"),
    ("api-key", ("sg.",), r"SG\.[\w-]{16,32}\.[\w-]{16}"),  # SendGrid
    ("api-key", ("sk", "ac", "key-", "dapi"), r"(?:SK|AC|(?<![\w-])key-|dapi)[0-9a-f]{32}\b"),  # Twilio and others
    ("api-key", ("-us",), r"[0-9a-f]{32}-us\d\d?\b"),  # Mailchimp
    ("api-key", ("q~",), r"[\w~.-]{3}\dQ~[\w~.-]{29,}[\w~-]"),  # Azure client secret
    ("api-key", ("==",), r"(?<![\w+/-])[A-Za-z0-9+/]{76}(?:\+ASt|ACDb)[A-Za-z0-9+/]{6}=="),  # Azure storage, Cosmos
    ("api-key", ("jqqj99",), r"[A-Za-z0-9]{52}JQQJ99"),  # Azure services
    ("token", ("xox", "xapp-"), r"(?:xoxe\.)?(?:xox[a-z]|xapp)-\d[\w-]{10}"),  # Slack
    ("token", ("secret_",), r"secret_[A-Za-z0-9]{43}\b"),  # Notion
    ("token", (":",), r"(?:bot)?\d{8,12}:(?:AA[\w-]{30}|(?=[\w-]{0,34}[A-Z])[\w-]{35}(?![\w-]))"),  # Telegram
    ("token", (".",), r"[MNO][TDjz][A-Za-z0-9]{21,26}\.[\w-]{6}\.[\w-]{27}"),  # Discord
    ("token", ("eyj",), r"(?<![_-])eyJ[\w-]{8,}+={0,2}\.\.?[\w-]{2,}+={0,2}(?:\.\.?[\w-]++)*"),  # JWT and JWE
    ("private-key", ("age-secret-key-1",), r"AGE-SECRET-KEY-1[A-Z0-9]{20}"),
    ("private-key", ("ls0tls1crudjti",), r"LS0tLS1CRUdJTiB(?:QUklWQVRF|SU0EgUFJJ|FQyBQUklW|PUEVOU1NI)"),  # encoded PEM
)

_KEY_BLOCK_EDGE = r"-{4,5} ?(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?(?: ?-{4,5})?"
_LINE_BREAK = r"""(?:[\s"'>+,#]|\\{1,4}[nr]){0,40}+"""
_KEY_BLOCK_BODY = (
    rf"(?:{_LINE_BREAK}(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{{0,200}}+){{0,5}}"
    rf"(?:{_LINE_BREAK}(?:[A-Za-z0-9+/=]|\\/){{16,}})+"
    r"""(?:(?:\r?\n|(?:\\+r)?\\+n)[ \t]*+[A-Za-z0-9+/=]++(?![ \w]))?"""
)
_KEY_MATERIAL = r"[A-Za-z0-9+/]{16}"
# Read backwards from the END line of a block whose start was cut off.
_BREAK_REVERSED = r"(?:\s|[nr]\\+)+"
_LINE_REVERSED = r"(?:[A-Za-z0-9+/=](?!\\))"
_KEY_BLOCK_BODY_REVERSED = (
    rf"(?:{_BREAK_REVERSED}{_LINE_REVERSED}{{1,39}}){{0,2}}(?:{_BREAK_REVERSED}{_LINE_REVERSED}{{40,}})+"
)


def find_key_blocks(text: str, lowered: str) -> Iterator[Span]:
    """Private keys in PEM or PGP armour, even when cut off or escaped."""
    if "PRIVATE KEY" not in text:
        return
    edges = list(compiled(_KEY_BLOCK_EDGE).finditer(text))
    for index, edge in enumerate(edges):
        previous = edges[index - 1] if index else None
        if edge[1] == "BEGIN":
            limit = edges[index + 1].start() if index + 1 < len(edges) else len(text)
            if body := compiled(_KEY_BLOCK_BODY).match(text, edge.end(), limit):
                yield edge.start(), body.end(), "private-key"
            continue
        before = text[previous.end() if previous else 0 : edge.start()]
        if previous and previous[1] == "BEGIN" and compiled(_KEY_MATERIAL).search(before):
            yield previous.start(), edge.end(), "private-key"
        elif body := compiled(_KEY_BLOCK_BODY_REVERSED).match(before[::-1]):
            yield edge.start() - body.end(), edge.end(), "private-key"


def find_tokens(text: str, lowered: str) -> Iterator[Span]:
    runs = list(compiled(_LONG_RUN).finditer(text))
    candidates = " ".join(run[0] for run in runs).lower()
    for kind, cues, shape in _TOKEN_SHAPES:
        if mentions(candidates, cues):
            pattern = compiled(f"{_TOKEN_START}(?:{shape}){_TOKEN_TAIL}")
            for run in runs:
                for match in pattern.finditer(text, *run.span()):
                    if not match[0].lower().endswith("x" * 12):  # the usual stand-in in documentation
                        yield *match.span(), kind
