"""Made-up secrets, in the syntaxes and token formats that the guest's tests list."""

import base64
import json
import random
import re
import string
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from harness import PROJECT

PASSWORD_NAMES: list[str] = [
    "db password", "password", "smtp pass", "admin passwd", "redis password", "mysql pwd", "keystore passphrase",
    "ldap bind password", "jwt secret", "client secret",
]  # fmt: skip
KEY_NAMES: list[str] = [
    "api key", "secret key", "access token", "auth token", "token", "secret", "datadog api key", "mailgun key",
    "encryption key", "refresh token", "deploy token", "webhook secret", "secret key base", "license key",
]  # fmt: skip
WORDS: list[str] = """amber anchor badger basil canyon cobalt dragon ember falcon garden harbor island jaguar kettle
    lantern maple nectar orchid pepper quartz river saddle summer thunder tulip velvet walnut winter yellow
    zebra""".split()
ALPHANUMERIC: str = string.ascii_letters + string.digits
SYMBOLS: str = "!@#$%^&*()-_=+[]{}:;,.?~"

Maker = Callable[[random.Random], str]


@dataclass(frozen=True)
class Sample:
    group: str
    text: str
    secret: str


def drawn(alphabet: str, shortest: int, longest: int) -> Maker:
    return lambda rng: "".join(rng.choices(alphabet, k=rng.randint(shortest, longest)))


def respelt(rng: random.Random) -> str:
    first = rng.choice(WORDS).title().translate(str.maketrans("aeo", "430"))
    return first + rng.choice(WORDS) + str(rng.randint(2, 99))


SIMPLE: list[Maker] = [
    drawn(ALPHANUMERIC, 12, 24),
    respelt,
    lambda rng: f"{rng.choice(WORDS)}{rng.randint(2, 99)}{rng.choice(WORDS)}",
    lambda rng: f"{rng.choice(WORDS).title()}{rng.choice(WORDS).title()}{rng.randint(1970, 2030)}",
]
PASSWORDS: list[Maker] = [
    *SIMPLE,
    drawn(ALPHANUMERIC + SYMBOLS, 12, 32),
    drawn(ALPHANUMERIC + "!@#$%^&*", 10, 20),
    lambda rng: f"{rng.choice(WORDS).title()}{rng.randint(1970, 2030)}{rng.choice('!#$@')}",
    lambda rng: "-".join(rng.sample(WORDS, 4)),
]
KEYS: list[Maker] = [
    drawn(ALPHANUMERIC, 24, 64),
    drawn(string.ascii_lowercase + string.digits, 24, 40),
    lambda rng: rng.randbytes(rng.choice([16, 20, 32])).hex(),
    lambda rng: base64.b64encode(rng.randbytes(rng.choice([24, 30, 32, 64]))).decode(),
    lambda rng: base64.urlsafe_b64encode(rng.randbytes(32)).decode().rstrip("="),
    lambda rng: str(uuid.UUID(bytes=rng.randbytes(16), version=4)),
]


def texts(file: str) -> list[str]:
    lines = (PROJECT / "guest/tests/secrets" / file).read_text().splitlines()
    return [line.translate(str.maketrans("⏎⇥␛", "\n\t\x1b")) for line in lines if not line.startswith("## ")]


def named(file: str, each: int, rng: random.Random) -> Iterator[Sample]:
    for form in texts(file) * each:
        is_password = "‹key›" not in form and ("‹simple›" in form or rng.random() < 0.5)
        words = rng.choice(PASSWORD_NAMES if is_password else KEY_NAMES).split()
        suitable = PASSWORDS if is_password else KEYS
        makers = {"‹value›": suitable, "‹password›": PASSWORDS, "‹simple›": SIMPLE, "‹key›": KEYS}
        [blank] = [blank for blank in makers if blank in form]
        secret = rng.choice(makers[blank])(rng)
        fillings = {
            "‹NAME›": "_".join(words).upper(),
            "‹name›": "_".join(words),
            "‹dashed-name›": "-".join(words),
            "‹camelName›": words[0] + "".join(word.title() for word in words[1:]),
            blank: secret,
        }
        yield Sample(form, re.sub("‹.*?›", lambda found: fillings[found[0]], form), secret)


def issued(each: int, rng: random.Random) -> Iterator[Sample]:
    """Tokens of every format in the table, with no name to help."""
    table = (PROJECT / "guest/data/credentials.yaml").read_text()
    characters = "".join(map(chr, range(128)))
    spelt: list[tuple[str, str]] = re.findall(r"^  (\w+): (0-9.*)$", table, re.MULTILINE)
    alphabets = {name: re.findall(f"[{ranges}]", characters) for name, ranges in spelt}
    rows: list[tuple[str, str]] = re.findall(r"- name: ([^\n]*).*?example: ([^\n]*)", table, re.DOTALL)
    for name, example in rows * each:
        example = json.loads(example).replace("{uuid}", str(uuid.UUID(bytes=rng.randbytes(16))))
        token = re.sub(r"\{(\w+):(\d+)\}", lambda it: "".join(rng.choices(alphabets[it[1]], k=int(it[2]))), example)
        yield Sample(name, rng.choice(["{}", "found {} in the log", '["{}"]', "12:x={}"]).format(token), token)
