"""Every secret here is generated or assembled, so that scanners have nothing to report."""

import json
import random
import string
import subprocess
import sys
from typing import Any

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from remanent.security.masking import mask, mask_data

ALPHANUMERIC = string.ascii_letters + string.digits
HEX = "0123456789abcdef"
UUID = "3f2b8c1e-9d4a-4e6f-8a7b-1c2d3e4f5a6b"


def noise(length: int, alphabet: str = ALPHANUMERIC) -> str:
    return "".join(random.Random(length).choices(alphabet, k=length))


def card(prefix: str, length: int) -> str:
    body = prefix + noise(length - len(prefix) - 1, string.digits)
    total = sum(sum(divmod(int(digit) * (2 - index % 2), 10)) for index, digit in enumerate(reversed(body)))
    return body + str(-total % 10)


def edge(word: str, label: str = "RSA PRIVATE KEY") -> str:
    return f"-----{word} {label}-----"


TOKENS = {
    "openai": "sk-" + "proj-" + noise(30) + "_-" + noise(60),
    "anthropic": "sk-" + "ant-api03-" + noise(40) + "-" + noise(52),
    "dotted": "sk-" + noise(12) + "." + noise(31),
    "aws": "AK" + "IA" + noise(16, string.ascii_uppercase),
    "github": "gh" + "p_" + noise(36),
    "github fine-grained": "github" + "_pat_" + noise(22) + "_" + noise(59),
    "gitlab": "gl" + "pat-" + noise(27) + ".01." + noise(9),
    "slack": "xo" + "xb-" + noise(12, string.digits) + "-" + noise(24),
    "stripe": "sk" + "_live_" + noise(24),
    "google": "AI" + "za" + noise(35),
    "google oauth": "ya" + "29." + noise(80),
    "hugging face": "hf" + "_" + noise(34, string.ascii_letters),
    "npm": "npm" + "_" + noise(36),
    "pypi": "pypi" + "-AgE" + noise(90),
    "sendgrid": "SG" + "." + noise(22) + "." + noise(43),
    "twilio": "SK" + noise(32, HEX),
    "telegram": noise(10, string.digits) + ":AA" + noise(33),
    "discord": "MT" + noise(24) + "." + noise(6) + "." + noise(38),
    "azure": noise(3) + "8Q" + "~" + noise(20) + "~." + noise(12),
    "airtable": "pat" + noise(14) + "." + noise(64, HEX),
    "dropbox": "sl" + ".u." + noise(130),
    "terraform": noise(14) + ".atlas" + "v1." + noise(67),
    "resend": "re" + "_" + noise(8) + "_" + noise(24),
    "jwt": "ey" + "J" + noise(30) + ".ey" + "J" + noise(50) + "." + noise(43),
}

PASSWORD_PLACES = [
    "my password is {}",
    "My password is {}, don't share it.",
    "the wifi password: {}",
    "I changed the password to {}.",
    "the password for the staging database is {}",
    'the password is "{}" for now',
    "**Password:** {}",
    "DB_PASSWORD={}\nDB_HOST=db",
    "export PGPASSWORD='{}'",
    "[db]\npassword = {}\n",
    "db:\n  password: {}\n  port: 5432",
    "password: |\n  {}\nport: 1",
    "- name: DB_PASSWORD\n  value: {}",
    '{{"password": "{}", "user": "kim"}}',
    '{{\\"password\\": \\"{}\\"}}',
    'connect(user="kim", password="{}")',
    'password: str = "{}"',
    "<password>{}</password>",
    "deploy --password {} --verbose",
    "deploy --password={}",
    "mysql -u root -p{} shop",
    "curl -u kim:{} https://example.com",
    "sshpass -p {} ssh kim@example.com",
    "https://example.com/login?user=kim&password={}&next=home",
    "postgres://kim:{}@db.example.com:5432/shop",
    "postgres://kim:{}@db/shop?application_name=a@b",
    "redis://:{}@cache:6379/0",
    "Server=db;Password={};Database=shop",
    "Server=db;Pwd={};User Id=kim",
    "jdbc:oracle:thin:kim/{}@db:1521/shop",
    "kim:{}@tcp(db:3306)/shop",
    "db.example.com:5432:shop:kim:{}",
    "echo '{}' | docker login -u kim --password-stdin",
    "smtp.login('kim', '{}')",
    "mysql -u mysql -p{} shop",
]

TOKEN_PLACES = [
    "Authorization: Bearer {}",
    'curl -H "Authorization: Basic {}" example.com',
    "X-Api-Key: {}",
    "aws_secret_access_key = {}",
    "ACME_TOKEN={}",
    "ACME_KEY={}",
    'os.environ["API_KEY"] = "{}"',
    'setenv("API_KEY", "{}")',
    "my API key is {}.",
    "the token is {}",
    "https://example.com/?access_token={}&page=2",
    "https://example.com/blob?sv=2024&sig={}",
    "AccountName=shop;AccountKey={};EndpointSuffix=example.com",
    "https://hooks.slack.com/" + "services/{}",
    "use {} as the api key",
    "API key:\n\n```\n{}\n```",
    "gh secret set DEPLOY --body {}",
    "-----\nACME_KEY={}",
]

HARMLESS = [
    f"commit {noise(40, HEX)}",
    f"sha256:{noise(64, HEX)}",
    f"request {UUID}",
    f"the cache key is {noise(64, HEX)}",
    f'{{"key": "{UUID}"}}',
    f"public key: {noise(43)}=",
    "the API key is stored in Vault",
    "the API key is 32-character hex",
    "the private key is ed25519",
    "Passwort: vergessen",
    "| password | created_at |",
    "my seed phrase is kept with the other papers for the day when the laptop dies and all that",
    "my password is too short",
    "my password is expired.",
    "the password is case-sensitive",
    "the password is 12 characters long",
    "the token expires after 30 minutes",
    "the key is consistency",
    "the secret is butter",
    "The secret: butter",
    "password reset flow",
    "reset your password to continue",
    "Password: must contain a digit",
    "the bearer of bad news",
    "Cookie: chocolate chip",
    'api_key=os.environ["X"]',
    "TOKEN=$TOKEN",
    "OPENAI_API_KEY=sk-...",
    "Authorization: Bearer ${TOKEN}",
    "Authorization: Bearer YOUR_API_KEY",
    "api_key: <your-key>",
    "def login(password: str, token: Token | None = None): ...",
    "token = get_token()",
    "self.password = password",
    "connect(password=chosen)",
    "password = settings.database.password",
    "max_tokens=4096",
    "the password is AES-256 encrypted",
    "Monthly pass: $120",
    "AdminPassword: !Ref AdminPassword",
    "def load(private_key: ed25519.Ed25519PrivateKey, password: bytes):",
    "token = token[:-1]",
    "PWD=/home/kim/shop",
    "use the --password flag",
    "mysql -u root -p shop",
    "postgres://kim:${PASSWORD}@db/shop",
    "https://example.com:8443/@kim",
    "ssh://git@example.com:22/shop.git",
    "sk-learn-compatible-estimators-and-more",
    "ticket QX-4471 at 1717171717171 or 1717171717171717",
    "ISBN 978-0-306-40615-7, phone +1 415 555 0132",
    f"order number {card('4', 16)}",
    f"0.{card('4', 16)}",
    f"the file starts with {edge('BEGIN')} and ends with {edge('END')}",
]


@pytest.mark.parametrize("provider", TOKENS)
@pytest.mark.parametrize("place", ["{}", "Use {}.", '["{}"]', "first\\n{}", "密钥{}です"])
def test_a_provider_token_goes_whole(provider: str, place: str) -> None:
    assert mask(place.format(TOKENS[provider])) in {place.format(f"[REDACTED:{kind}]") for kind in ("api-key", "token")}


@pytest.mark.parametrize("place", PASSWORD_PLACES)
@pytest.mark.parametrize("password", ["hunter" + "2", "swordfish", "p@ss/w0rd.x-9!", "Tr0ub4dor&3"])
def test_a_password_goes_and_its_surroundings_stay(place: str, password: str) -> None:
    masked = mask(place.format(password))

    assert masked == place.format("[REDACTED:password]")
    assert mask(masked) == masked


@pytest.mark.parametrize("place", TOKEN_PLACES)
@pytest.mark.parametrize("token", [noise(40), UUID])
def test_a_shapeless_token_is_known_by_its_place(place: str, token: str) -> None:
    assert mask(place.format(token)) in {place.format(f"[REDACTED:{kind}]") for kind in ("api-key", "token")}


@pytest.mark.parametrize("place", ["my passphrase is {}", 'password = "{}"', "Server=db;Password={};Database=shop"])
def test_a_passphrase_goes_whole(place: str) -> None:
    assert mask(place.format("purple horse battery staple")) == place.format("[REDACTED:password]")


@pytest.mark.parametrize("place", ["my password is {}", "PASSWORD={}", "deploy --password {}"])
@pytest.mark.parametrize("password", ["Summer(2024)", "blue.sky"])
def test_a_password_shaped_like_code_goes_where_no_code_is_expected(place: str, password: str) -> None:
    assert mask(place.format(password)) == place.format("[REDACTED:password]")


@pytest.mark.parametrize(
    "place", ["Passwort: {}", "mi contraseña es {}.", "密码是{}。", "Пароль: {}", "| password | {} |", "requirepass {}"]
)
def test_an_unusual_password_goes_in_other_languages_and_layouts(place: str) -> None:
    assert mask(place.format("Winter.2025!")) == place.format("[REDACTED:password]")


@pytest.mark.parametrize(
    ("place", "key"),
    [
        ("my seed phrase is {}.", "absent absorb abstract absurd " * 2 + "access accident acid actor"),
        ('{{"kty": "OKP", "d": "{}"}}', noise(43)),
        ("Private-Lines: 2\n{}\nPrivate-MAC: 00", f"{noise(64)}\n{noise(8)}"),
        ("client-key-data: {}", noise(200)),
    ],
)
def test_a_private_key_goes_in_its_other_forms(place: str, key: str) -> None:
    assert mask(place.format(key)) == place.format("[REDACTED:private-key]")


def test_an_unbroken_chain_of_secret_names_is_judged_once() -> None:
    assert mask("token=" * 10_000 + " next") == "token=[REDACTED:token] next"


def test_every_cookie_in_a_header_goes() -> None:
    assert mask(f"Cookie: theme=dark; sid={noise(20)}\nHost: shop") == "Cookie: [REDACTED:cookie]\nHost: shop"


def test_an_aws_secret_is_known_by_the_id_beside_it() -> None:
    assert mask(f"{TOKENS['aws']},{noise(20)}/{noise(19)}") == "[REDACTED:api-key],[REDACTED:api-key]"


@pytest.mark.parametrize("label", ["PRIVATE KEY", "OPENSSH PRIVATE KEY", "PGP PRIVATE KEY BLOCK"])
@pytest.mark.parametrize("kept", [slice(None), slice(-1), slice(1, None)], ids=["whole", "no end", "no start"])
def test_a_private_key_goes_even_when_cut_or_escaped(label: str, kept: slice) -> None:
    block = "\n".join([edge("BEGIN", label), noise(64), noise(65), noise(10) + "==", edge("END", label)][kept])

    assert mask(f"Here:\n{block}\nIs it safe?") == "Here:\n[REDACTED:private-key]\nIs it safe?"
    assert mask(json.dumps([block])) == '["[REDACTED:private-key]"]'


@pytest.mark.parametrize("prefix", ["4", "53", "2221", "6011"])
@pytest.mark.parametrize("separator", ["", " ", "-", "."])
def test_a_card_goes_only_if_its_check_digit_holds(prefix: str, separator: str) -> None:
    number = separator.join(card(prefix, 16)[start : start + 4] for start in range(0, 16, 4))
    mistyped = number[:-1] + str((int(number[-1]) + 1) % 10)

    assert mask(f"pay with {number} 12/29") == "pay with [REDACTED:card] 12/29"
    assert mask(mistyped) == mistyped


@pytest.mark.parametrize("text", HARMLESS)
def test_what_only_resembles_a_secret_stays(text: str) -> None:
    assert mask(text) == text


@pytest.mark.parametrize("name", ["password", "api_key", "Authorization", "accessToken", "client-secret", "token"])
@pytest.mark.parametrize("value", ["plain words", 4471, ["one", "two"], {"inner": "plain"}])
def test_the_whole_value_under_a_secret_name_goes(name: str, value: Any) -> None:
    masked = mask_data({"nested": [{name: value}]})

    assert masked["nested"][0][name].startswith("[REDACTED:")
    assert mask_data(masked) == masked


def test_ordinary_metadata_stays() -> None:
    data = {
        "token_count": 9,
        "max_tokens": 9,
        "key": "color",
        "author": "Kim",
        "password": None,
        "api_key": "$KEY",
        1: 2,
    }

    assert mask_data(data) == data


def test_masked_keys_lose_no_entries() -> None:
    masked = mask_data({TOKENS["github"]: 1, TOKENS["npm"]: 2, "[REDACTED:token]": 3})

    assert masked == {"[REDACTED:token] (2)": 1, "[REDACTED:token] (3)": 2, "[REDACTED:token]": 3}
    assert mask_data(masked) == masked


def test_an_ordinary_turn_loads_no_finder_and_compiles_no_rule() -> None:
    script = (
        "import sys; from remanent.security import masking as r; r.mask('We met at 5.'); "
        "print(r.scanning.compiled.cache_info().currsize, f'{r.__name__}.tokens' in sys.modules)"
    )

    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "0 False"


FRAGMENTS = st.lists(
    st.sampled_from([*HARMLESS, *(place.format("hunter" + "2") for place in PASSWORD_PLACES)])
    | st.sampled_from(["password", "token", " is ", "=", ": ", '"', "'", " ", "\n", "@", "://", "[REDACTED:token]"])
    | st.text(max_size=5),
    max_size=8,
).map("".join)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(FRAGMENTS, st.sampled_from(list(TOKENS.values())), FRAGMENTS)
def test_no_part_of_a_token_survives_and_masking_is_idempotent(before: str, token: str, after: str) -> None:
    masked = mask(f"{before} {token} {after}")

    assert not any(token[start : start + 10] in masked for start in range(len(token) - 9))
    assert mask(masked) == masked
