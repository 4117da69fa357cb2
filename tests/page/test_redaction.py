import gzip
import json
from urllib.parse import quote, quote_plus

import pytest

from scraper_agent.page.archive import dump_snapshot
from scraper_agent.page.markup import parse_html
from scraper_agent.page.redaction import redacted, scrub
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.telemetry import ConsoleLine, JsonReply, Telemetry

SECRET = 'p@ss "wörd"/1'


@pytest.mark.parametrize("spelling", [SECRET, quote(SECRET, safe=""), quote_plus(SECRET), json.dumps(SECRET)[1:-1]])
def test_a_secret_goes_in_any_spelling(spelling):
    assert scrub(f"key={spelling}&x", [SECRET, ""]) == "key=[redacted]&x"


def test_credentials_in_addresses_go():
    assert scrub("see https://me:pw@a.example/x@y", []) == "see https://redacted@a.example/x@y"


def test_the_copy_is_blank_and_the_original_untouched():
    page = parse_html("""<div class=me><a href=/u/lovelace title=Lovelace>Ada Lovelace</a></div><p>79</p>
        <script>user = "Ada Lovelace"</script><a href="/x?key=s3cret">s3cret</a>""")
    telemetry = Telemetry(console=[ConsoleLine("log", "s3cret")], json_replies=[JsonReply("/me", '["Ada Lovelace"]')])
    snapshot = Snapshot("https://a.example/?key=s3cret", page, telemetry)
    before = dump_snapshot(snapshot)
    copy = redacted(snapshot, [".me"], ["s3cret"])
    stored = gzip.decompress(dump_snapshot(copy))
    assert b"ovelace" not in stored and b"s3cret" not in stored
    assert [(node.tag, node.end) for node in copy.page.nodes] == [(node.tag, node.end) for node in page.nodes]
    assert [node.text for node in copy.page.select(".me, p")] == ["[redacted]", "79"]
    assert dump_snapshot(snapshot) == before
