"""No message about a target file quotes a value that could be secret."""

import pytest

from scraper_agent.errors import InvalidTarget
from scraper_agent.target.load import load_target

START = "url: https://example.com\nexamples: {a: b}\n"
SPELLINGS = [
    *(f"{sign}Hunter2" for sign in "!*&@%`|>[{\"'?"),
    *("!!Hunter2", "!a!Hunter2", "!Hunter2!a", "!<Hunter2>", "!%Hunter2", "a,Hunter2", "a: Hunter2", "Hunter2: a"),
    *("a,Hunter2,Hunter2", "{Hunter2}", "[Hunter2]", "a${Hunter2}", '"a\\xHunter2"', '"a"Hunter2', "Hunter2/#[a"),
]
PLACES = [
    "login:\n  url: https://example.com\n  username: me\n  password: SECRET",
    "login: {url: https://example.com, username: me, password: SECRET}",
    "login: {url: https://example.com, username: me, password:SECRET}",
    "login: {url: 'me:SECRET@example.com', username: me, password: x}",
    "login: {url: 'https://me:SECRET@example.com:x', username: me, password: x}",
    "headers: {Authorization:Bearer SECRET}",
    "headers:\n  X-Key: SECRET",
    "cookies: {session: SECRET}",
    "steps: [{fill: {Password: SECRET}}]",
    "proxy: http://me:SECRET@proxy:x",
    "output: {'postgresql://me:SECRET@db/shop': plans}",
    "proxy:http://me:SECRET@proxy: 80",
    "notify: SECRET",
    "output: host=db password=SECRET",
    "output: postgresql:/me:SECRET@db/shop",
    "allow_hosts: https://me:SECRET@example.com",
    "model: {base_url: 'example.com/v1?key=SECRET'}",
]


@pytest.mark.parametrize("place", PLACES)
def test_a_secret_that_breaks_the_file_is_not_quoted(tmp_path, place):
    messages = []
    for spelling in SPELLINGS:
        (tmp_path / "shop.yaml").write_text(START + place.replace("SECRET", spelling) + "\n")
        try:
            load_target(tmp_path / "shop.yaml")
        except InvalidTarget as error:
            messages.append(str(error).replace(str(tmp_path), ""))
    assert messages and all(message.startswith("/shop.yaml") for message in messages)
    assert [message for message in messages if "unter2" in message] == []
