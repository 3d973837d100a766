"""Passwords whose name is in another field, a table's heading or a login pair."""

import json

import pytest

from remanent.security.masking import mask, mask_data

PLACES = [
    '{"name":"DB_PASSWORD","value":"@@"}',
    '[{"value": "@@", "name": "DB_PASSWORD"}, {"value": "db1", "name": "DB_HOST"}]',
    '[{"name": "HOST", "value": "db1"}, {"name": "DB_PASSWORD", "tags": {"a": 1}, "type": "text", "value": "@@"}]',
    "{'Key': 'db/password', 'Value': '@@'}",
    '{"ParameterKey":"DBPassword","ParameterValue":"@@"}',
    '{\\"name\\":\\"DB_PASSWORD\\",\\"value\\":\\"@@\\"}',
    "env:\n  - value: @@\n    name: DB_PASSWORD\n  - value: db1\n    name: DB_HOST",
    "- name: 'DB_PASSWORD'  # rotated\n  type: text\n  value: '@@'",
    "- {name: DB_PASSWORD, value: @@}",
    "- name: DB_PASSWORD\n  value: |\n    @@\n- name: HOST",
    'env {\n  name  = "DB_PASSWORD"\n  value = "@@"\n}',
    "<property><name>db.password</name><value>@@</value></property>",
    "| User | Password | Role |\n|---|:-:|---|\n| kim | @@ | ops |\n| lee | `@@` | dev |\n\n| a | b |\n| c | d1e2f3 |",
    "Host | **DB password**\n--- | ---\ndb1 | @@",
    "| Password |\n|---|\n| @@ |",
    "+------+----------+\n| user | password |\n+------+----------+\n| kim | @@ |\n+------+----------+",
    'name,password,city\r\n"Lee, Kim",@@,Oslo\r\nAda,"@@",Rome\r\nBo,,Bern',
    "The export: user,password\nkim,@@\nThat is all",
    "password,user\n@@,kim",
    "user, password\nkim, @@",
    "user;pwd\nkim;@@",
    "user\tpassword\tnote\nkim\t@@\tnew",
    'write({"text": "user,password\\nkim,@@", "to": "a.csv"})',
    "The login is admin / @@",
    "The login for the router is admin/@@.",
    "Log in with kim@example.com / @@ and look around",
    "**Login:** `kim` / `@@`",
    "the credentials are root:@@",
    "username/password: kim / @@",
]
HARMLESS = [
    '[{"name":"DB_PASSWORD"},{"name":"HOST","value":"db-1.internal"}]',
    '{"name":"DB_PASSWORD","value":"${DB_PASSWORD}"}',
    '{"name":"max_tokens","value":"4096"}',
    '{"name":"Boarding pass","value":"LH1234"}',
    "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      key: password\n- value: db-1\n  name: HOST",
    "| Test | Pass | Fail |\n|---|---|---|\n| unit | 1200 | 3 |",
    "| Field | Type |\n|---|---|\n| password | text |\n| email | varchar255 |",
    "| Service | Password |\n|---|---|\n| wiki | required |\n| mail | in the vault |\n| chat | - |",
    "key,value\ncolour,blue",
    "user,password_changed\nkim,2024-01-01",
    "connect(\n    user, password,\n    host, port,\n)",
    "Enter your name, password\nThen click, proceed",
    "The login is Google / GitHub",
    "the login is email / password",
    "login is slow / broken",
    "login: src/auth2.py",
    "The login is example.com/signin2",
    "login: localhost:8080",
]


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("password", ["hunter" + "2", "swordfish", "Tr0ub4dor&3", "x9!Kq#2z", "48151623"])
def test_the_password_goes_and_the_rest_stays(place, password):
    masked = mask(place.replace("@@", password))

    assert masked == place.replace("@@", "[REDACTED:password]")
    assert mask(masked) == masked


@pytest.mark.parametrize("text", HARMLESS)
def test_the_same_layouts_without_a_password_stay(text):
    assert mask(text) == text


@pytest.mark.parametrize("place", PLACES[:3] + PLACES[4:5])
def test_a_pair_goes_in_structured_data(place):
    given, expected = (json.loads(place.replace("@@", each)) for each in ("swordfish", "[REDACTED:password]"))

    assert mask_data(given) == expected
