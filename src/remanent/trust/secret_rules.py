"""What secrets look like, and what only resembles them.

Patterns are strings so that importing compiles nothing. To stay linear, each unbounded repeat either starts at a
boundary or cannot run past the place where the next attempt would start. NUL stands for text already masked.
"""


def _words(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


# Tokens that identify themselves: (kind, lower-case cues of which one must occur, pattern).
SHORTEST_TOKEN = 20
LONG_RUN = rf"[!-~]{{{SHORTEST_TOKEN},}}"
TOKEN_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
TOKEN_TAIL = r"[\w+/-]*+(?:\.[\w+/-]++)*=*"
_MIXED = r"(?=[\w.-]{0,60}?(?:[A-Za-z0-9]{16}|[a-z]\d+[A-Z]|[A-Z]\d+[a-z]))(?=[\w.-]{0,60}?(?:\d|[a-z][A-Z]))"


def _prefixed(kind: str, prefixes: str, shortest: int) -> tuple[str, tuple[str, ...], str]:
    choice = "|".join(prefixes.replace(".", r"\.").split())
    return kind, tuple(prefixes.lower().split()), rf"(?:{choice}){_MIXED}[\w.-]{{{shortest - 1}}}[\w-]"


TOKEN_SHAPES = (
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

_ARGUMENT = r"""(?:"(?P<double>[^"\n]+)"|'(?P<single>[^'\n]+)'|(?P<bare>[^\s"'`-]\S*?(?=["'`]*(?:\s|$))))"""
_SAME_COMMAND = r"(?:[^\n|;&]|(?<=\\)\n){0,300}?\s"
_BASE64_40 = r"(?<![\w+/])(?=[\w+/]{0,39}[A-Z])(?=[\w+/]{0,39}[g-z])(?P<bare>[A-Za-z0-9+/]{40})(?![\w+/=])"

# Secrets known by their place: (kind, cues, pattern). The secret is the last group that matched.
PLACE_CUES = ("auth", "bearer ", "basic ", "cookie", "identified ")  # those that need no flag or long run
PLACES = (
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

URL_PASSWORD = r"""://(?P<user>[^\s:/"'\[]*+):(?P<rest>(?:(?!://)[^\s"])+)"""
# A password may hold "@" and "/", so it runs to the last "@" unless an earlier one clearly starts the host.
URL_HOST = r"@(?:[\w.,:\[\]${}<>-]++(?:/[\w.-]*+)?\?\w+=|[\w-]++[.:][\w.:-]++(?:[/?,;')]|$)(?![\w/]*+(?<!/)@))"

KEY_BLOCK_EDGE = r"-{4,5} ?(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?(?: ?-{4,5})?"
_LINE_BREAK = r"""(?:[\s"'>+,#]|\\{1,4}[nr]){0,40}+"""
KEY_BLOCK_BODY = (
    rf"(?:{_LINE_BREAK}(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{{0,200}}+){{0,5}}"
    rf"(?:{_LINE_BREAK}(?:[A-Za-z0-9+/=]|\\/){{16,}})+"
    r"""(?:(?:\r?\n|(?:\\+r)?\\+n)[ \t]*+[A-Za-z0-9+/=]++(?![ \w]))?"""
)
KEY_MATERIAL = r"[A-Za-z0-9+/]{16}"
# Read backwards from the END line of a block whose start was cut off.
_BREAK_REVERSED = r"(?:\s|[nr]\\+)+"
_LINE_REVERSED = r"(?:[A-Za-z0-9+/=](?!\\))"
KEY_BLOCK_BODY_REVERSED = (
    rf"(?:{_BREAK_REVERSED}{_LINE_REVERSED}{{1,39}}){{0,2}}(?:{_BREAK_REVERSED}{_LINE_REVERSED}{{40,}})+"
)

FEWEST_CARD_DIGITS = 14
CARD = (
    r"(?<![\w+])(?<!\d\.)(?<!\w-)(?=([2-6]\d{3}(?:\d{10,15}|([ \xa0-])(?:\d{4}\2\d{4}\2\d{4}|\d{6}\2\d{4,5})))"
    r"(?!\w|[.-]\d{4})((?:\2\d{3}\b)?))"
)
CARD_ISSUER = (
    r"(?:4\d{3}|6011|6[25]\d\d|64[4-9]\d|35[2-8]\d)\d{12}(?:\d{3})?"  # Visa, Discover, UnionPay, JCB
    r"|(?:5[1-5]\d\d|220[0-4]|22[2-9]\d|2[3-6]\d\d|27[01]\d|2720)\d{12}"  # Mastercard, Mir
    r"|3[47]\d{13}|(?:30[0-5]|3[68]\d)\d{11}"  # American Express, Diners
)
# One number in ten passes the Luhn check, so a label that says otherwise wins.
NOT_A_CARD_LABEL = (
    r"(?i)(?:(?<![a-z])(?:order|invoice|tracking|isbn|imei|serial|phone|ticket|timestamp|id|seed)"
    r"""(?:[ _-]?(?:number|no|id))?(?: is| was)?[\s"':=#.]*|[a-z]/)$"""
)

# Names. A name is split into words and judged by its last word, or its last two.
NAME_CUES = ("pass", "pw", "key", "token", "secret", "auth", "cred", "cookie", "sess", "pin", "psk", "cvv", "cvc")
NAME_WORD = r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+"
NAME_SUFFIXES = _words("prod production dev staging test live old new value base hex b plain confirm confirmation v")
PASSWORD_ENDINGS = ("password", "passwd", "passphrase", "passcode", "passwords")
PASSWORD_ABBREVIATIONS = _words("pass pwd pw psk")
PASSWORD_OWNERS = _words("db database mysql pg redis smtp mail email ftp ssh admin root user wifi wpa proxy auth")
PIN_NAMES = _words("pin cvv cvc")
KEY_QUALIFIERS = _words(
    "api secret access private signing encryption master account license licence auth subscription client app ssh"
)
TOKEN_QUALIFIERS = _words("access refresh auth api bearer session id oauth bot security secret private csrf xsrf")
HARMLESS_QUALIFIERS = _words(
    "public pub publishable primary foreign cache sort partition idempotency object row routing page next sync "
    "continuation pagination eos bos pad unk sep cls mask start end stop cancellation per max min num is has use "
    "show hide require requires forgot no"
)
TOKEN_NAMES = _words("authorization credential credentials cookie sessionid jsessionid phpsessid")

ASSIGNMENT_CUES = (":", "=", "--", "</", '",', "',", "：")
ASSIGNMENT = (
    r"(?:(?<=\\n)|(?<![\w.-]))(?P<name>(?P<option>--)?[\w.-]++)"
    r"""(?:[\\"'\]*`]{0,3}+(?:: ?(?:str|String|string)(?: \| None)?(?= ?=))?[ \t]*+"""
    r"(?::=|=>|=(?!=)|:(?!//|:)|：)(?:\*\*(?= ))?[ \t]*+"
    r"|(?P<tag>>)(?=[^<\n]{1,200}</)"
    r"""|"?,?\s{1,20}+"?value"?[:=] ?"""  # a name field followed by a value field
    r"""|(?P<argument>["'], ?)(?=["'][^"'\n]{1,200}["']\))"""
    r"|(?(option) +(?=[^\s-])|(?!)))"
)
DSN_FIELD = r"\{[^{}\n;]{0,99};[^{}\n]{0,99}\}|[^\s;=\"']{1,99}(?: [^\s;=\"']{1,99}){1,9}(?=;)"
QUOTED = (
    r'''[bru]?(?:"""(.+?)"""|\\"((?:[^"\n\\]|\\[^"\n])*)\\"|"((?:[^"\n\\]|\\.)*)"|'((?:[^'\n\\]|\\.|'')*)'(?!\w)'''
    r"|`([^`\n]*)`|“([^“”\n]*)”|‘([^‘’\n]*)’|\*\*([^*\s]+)\*\*)"
)
# Punctuation ends a bare value only where it reads as a delimiter, so a password that contains some goes whole.
BARE_END = (
    r"""\s|[;&,](?=[\w.-]{1,40}[=:]|[A-Z]\w{1,20} \w{1,20}=|["'\s]|$)|\\?["'`](?!\w)|</|\\n(?=\w{1,40}[=:]|["'])"""
)
YAML_BLOCK = r"[|>][+-]?\r?\n([ \t]++)([^\n]+(?:\n\1[^\n]+)*)"
CLAUSE_END = r"""[ \t]*+(?:$|[\r\n#;&"'`)]|\\n|[.,!?](?:\s|$)|(?:and|but|so|if|now|btw|please|by the way)\b|[(—–]|- )"""
PHRASE = r"[A-Za-z0-9]++(?: [A-Za-z0-9]++){1,7}(?=[.!]?[ \t]*(?:$|[\r\n]))"

_SUBJECT = (
    r"(?i)\b(?P<name>pass(?:word|phrase|code|wd)|pwd?|(?-i:PIN)|pin(?= (?:is|code|number))|cv[vc]"
    r"|(?:(?:api|access|secret|private|license|auth|client|bot|refresh)[ _-]?)?(?:key|token|secret))\b"
)
PROSE_CUE = r"pass[wpc]|pwd?\b|pin\b|cv[vc]|key\b|token\b|secret\b"
HARMLESS_SUBJECT = r"(?i)(?:--|\b(?:public|primary|foreign|cache|idempotency|page) )$"
PROSE = (
    _SUBJECT + r"(?: code| number)?(?:(?P<filler> (?:for|of|to|on|at|i use)(?: [\w@.'’/-]{1,40}){1,5}?)?"
    r"(?P<link>(?:['’]s|\?? it['’]?s| is| was| will be| should be| =)(?: (?:now|still|just|actually|currently))?"
    r"(?: (?:set|changed|reset) to)?:?|:| to:?| as| -)|)\s{1,4}+(?=\S)"
)
PROSE_VALUE_FIRST = r"(?i)(?<!\S)(\S{4,99}+) (?:is|as) (?:my|the|our|your|his|her|their) (?:[\w-]{1,20} )?password\b"
CHANGE_VERB = r"(?i)\b(?:changed|set|reset|updated|switched|change)\b[^.\n]*$"
OWNER = r"(?i)\b(?:my|our|his|her|their|the|wi-?fi|admin|root|new|temporary) (?:[\w'’-]+ ){0,2}$|(?:^|\n)$"

PLACEHOLDER = (
    r"\$(?:[A-Z_][A-Z0-9_]*|[a-z][A-Za-z_]*|\d|env:\w+)|\$?\{\{.*|\$[{(].*|%(?:\(\w+\))?[sr]|%\w+%"  # variables
    r"|#?\{[\w.\[\]'\"()! ]*\}?(?:\\n)*|<[^<>]*>|<[A-Za-z_-]+|\[[A-Za-z _-]*\]|[A-Z]+(?:_[A-Z]+)+"  # templates
    r"|[\W_]{0,3}|[*•.#_-]+|(?:[\w-]{1,12}[_-])?(?:[xX*]{3,}|\.{3}|…)"  # blanked out
    r"|(?i:(?:[a-z]{1,8}[_-]){0,2}(?:your|(?:insert|enter|replace)[ _-])[a-z _-]*|[a-z _-]+[ _-]here"
    r"|none|null|nil|true|false|undefined|redacted|todo|tbd|n/a"
    r"|(?:[a-z]{1,20}[ _.-]{1,2}){0,4}(?:pass(?:word|phrase|wd)?|pwd|token|(?:api)?key))"  # the name, repeated
    r"|(?:~|\.\.?)?/(?:[a-z._-][\w.-]{0,30}/)+[a-z._-]*|(?:https?|op|vault|file)://.*|arn:aws:.*"  # locations
)
CODE = (
    r"[&*!(\[]*[A-Za-z_$][A-Za-z_]*\d{0,3}[A-Za-z_]*(?:(?:\??\.|::|->)[A-Za-z_]\w*)*"  # a call, index or generic
    r"""(?:[(\[<](?:$|[)\]"'(\[{*:-]|[\w.]+(?:$|[)\]>(\[,=:]))).*"""
    r"|[(\[{].*[(\[\"'].*|[(\[{]\w*|[\w.]*(?:Private|Public)Key[\w.]*(?:\(.*)?"
    r"|!(?:Ref|Sub|GetAtt|vault|secret)|(?:ConvertTo|Get|Read|New)-[A-Z][A-Za-z]+"
)
ATTRIBUTE = r"[&*]?[A-Za-z_$][A-Za-z_]*(?:(?:\??\.|::|->)[A-Za-z_]+)+!?"
UNMISTAKABLE_CODE = (
    r"""(?i)[(\[](?:["')]|$)|^(?:self|this|os|env|process|config|settings|args)\b|(?:pass|pwd|key|token|secret)"""
)
LOWERCASE_DOTTED = r"[a-z]+(?:\.[a-z]+)+"
ALGORITHM = r"(?i)(?:aes|sha|rsa|md|argon|pbkdf|base|utf)-?\d{1,4}(?:id|-[a-z]+)?"
PRICE = r"[$£€¥₹]\d[\d,.]*"
VARIABLE = r"[A-Za-z_]+"
CODE_NAME = r".*_.*|[a-z]+(?:[A-Z][a-z]+)+|.*(?:Type|Str|Field|Key|Token)"
MESSAGE = r"(?i)pass(?:word|phrase)|\b(?:key|token|secret|required|invalid|must|please)\b|^ | $"
OPTION_WORDS = _words("requires takes sets flag option argument parameter switch instead")
NOT_A_KEY = r"(?i)(?:[\w-]{1,20}:)?[0-9a-f-]+|.*\.[a-z]{2,7}"  # digests, UUIDs and file names
HOMEMADE = r"(?=\S{0,40}[A-Za-z]{2})(?=\S{0,40}\d)(?![A-Z]+-\d+$|\d+-[a-z]+$)\S{6,}"
GENERATED = r"[\w+/=.~:|%-]+"
PLAIN_WORDS = r"[^\W\d_][^\W\dA-Z_]*(?:['’/-][^\W\d_]+)*|[A-Z]+|\d{1,3}\+?(?:-\w+)*|\d+(?:st|nd|rd|th)"
DESCRIPTION = r"(?i).*(?:[a-z]{2}ed|[a-z]{3}ing|ly|[ai]ble|less|ive|ous|ful|[ct]al|[ae]nt|ory|[ts]ion|ity)"

# Words that follow "password is" or "password:" without being the password.
ORDINARY_WORDS = _words(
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
