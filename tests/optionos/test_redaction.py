import time

import pytest

from optionos.redaction import Redactor

# Put together here, so that no scanner takes this file for a leak.
GITHUB = "ghp" + "_a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
PEM = "-----BEGIN OPENSSH " + "PRIVATE KEY-----\nb3BlbnNzaC1rZXk\nAAAA\n"


@pytest.mark.parametrize(
    ("text", "redacted"),
    [
        (f"şifreli {GITHUB} ışık", "şifreli [key or token] ışık"),
        ("id AKIA" + "IOSFODNN7EXAMPLE.", "id [key or token]."),
        ("export STRIPE_SECRET_KEY=abc123def", "export STRIPE_SECRET_KEY=[key or token]"),
        ('{"api_key": "two words"}', '{"api_key": "[key or token]"}'),
        (r"{\"password\":\"hunter2\"}", r"{\"password\":\"[password]\"}"),
        ("DB_PASS='x y z' run", "DB_PASS='[password]' run"),
        ("login --password s3cret --verbose", "login --password [password] --verbose"),
        ("the password is Tr0ub4dor, ok", "the password is [password], ok"),
        ("**Password:** `open sesame`", "**Password:** `[password]`"),
        ("<password>sesame</password>", "<password>[password]</password>"),
        ("CREATE USER a WITH PASSWORD 'sesame';", "CREATE USER a WITH PASSWORD '[password]';"),
        ("| password | s3same-x |", "| password | [password] |"),
        ("machine h login me password sesame", "machine h login me password [password]"),
        ("docker login -u me -p sesame", "docker login -u me -p [password]"),
        ("the password for staging is s3same-x.", "the password for staging is [password]."),
        ("Cookie: sessionid=0a1b2c; theme=dark", "Cookie: [key or token]"),
        ("?to=kim%40example.org", "?to=[e-mail address]"),
        ("mysql -u root -pS3cret db", "mysql -u root -p[password] db"),
        ("redis://:p@ss@cache:6379", "redis://:[password]@cache:6379"),
        ("Authorization: Bearer abc.def-123456", "Authorization: Bearer [key or token]"),
        (f"a\n{PEM}-----END OPENSSH PRIVATE KEY-----\nb", "a\n[private key]\nb"),
        (f"cut short: {PEM}", "cut short: [private key]"),
        ("Author: <a.b+c@mail.example.org>", "Author: <[e-mail address]>"),
        (r"C:\Users\First Last\src and /home/çağrı/x", r"C:\Users\[user name]\src and /home/[user name]/x"),
        ("projects/-Users-someone-src-app/", "projects/-Users-[user name]-src-app/"),
    ],
)
def test_secrets_are_found(text, redacted):
    assert Redactor().redacted(text) == redacted


@pytest.mark.parametrize(
    "text",
    [
        "commit 3f2a9c1d8e7b6a5f4e3d2c1b0a9f8e7d6c5b4a39 fixes the password reset page",
        "token = os.environ['TOKEN']; password: str; secret=$SECRET; if token == other",
        "The password is required, and the token for this user is expired. | Token | Meaning |",
        "token = read_token(path)",
        "git@github.com:owner/repo.git logo@2x.png react@18.2.0 src/home/page.tsx",
        "input_tokens: 123456 and 12 passed",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert Redactor().redacted(text) == text


def test_what_was_learnt_is_found_where_nothing_gives_it_away():
    redactor = Redactor()
    redactor.learn("/home/kim/app has PGPASSWORD=blue-42-moon, /home/user has token: expired")
    text = "Kim skims blue-42-moon; the user expired"
    assert redactor.redacted(text) == "[user name] skims [password]; the user expired"


@pytest.mark.parametrize("unit", ["a", "a@", "a.", "token=", "password: '", "://a:", "curl ", "--", "eyJa"])
def test_no_text_makes_the_patterns_crawl(unit):
    Redactor().find("warm up")
    began = time.process_time()
    Redactor().find(unit * (100_000 // len(unit)))
    assert time.process_time() - began < 10  # a quadratic pattern takes minutes
