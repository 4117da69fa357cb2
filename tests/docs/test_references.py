"""The manual leaves nothing public out, and names nothing that is not there."""

import re
from urllib.parse import unquote, urlsplit

import pytest

from tests.docs.manual import PAGES, ROOT, anchors, blocks, links, spans
from tests.release.surface import present


@pytest.mark.parametrize("source", PAGES, ids=lambda page: page.stem)
def test_links_and_anchors_resolve(source):
    def resolves(link):
        file = source.parent / unquote(link.path) if link.path else source
        return file.exists() and (not link.fragment or link.fragment in anchors(file))

    assert [link.geturl() for link in map(urlsplit, links(source)) if not link.scheme and not resolves(link)] == []


def test_the_readme_leads_to_every_page():
    assert {page.relative_to(ROOT).as_posix() for page in PAGES[1:]} - set(links(PAGES[0])) == set()


def test_the_goals_and_source_files_that_it_names_exist():
    code = "\n".join(text for page in PAGES for text in (*spans(page), *blocks(page, "sh")))
    goals = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
    assert set(re.findall(r"\bmake ([a-z][\w-]*)", code)) - set(goals) == set()
    paths = re.findall(r"^(?:[\w/]+/\w+\.py|(?:tests|scraper_agent|fixtures_sites)/[\w/.]+)$", code, re.MULTILINE)
    assert paths
    assert [path for path in paths if not (ROOT / path).exists() and not (ROOT / "scraper_agent" / path).exists()] == []


@pytest.fixture(scope="module")
def surface():
    return "\n".join(present())


@pytest.mark.parametrize(
    ("pattern", "pages"),
    [
        (r"^scrape(?: [a-z]+)* (--[\w-]+|[a-z]+$)", ["commands", "operations", "lessons", "login"]),
        (r"^target(?:\.[\w*]+|\[\])*\.(\w+)(?::| =)", ["target", "login", "models", "outputs"]),
        (r"^summary\.(\w+)(?::| =)", ["runs"]),
        (r"^summary\.(?:status|failure\.kind) = (\w+)", ["runs"]),
        (r"^summary\.paging\[\]\.stopped = (\w+)", ["paging"]),
    ],
    ids=["commands", "target keys", "summary keys", "outcomes", "ends of paging"],
)
def test_every_public_name_is_explained(surface, pattern, pages):
    names = set(re.findall(pattern, surface, re.MULTILINE))
    code = " ".join(text for name in pages for read in (spans, blocks) for text in read(ROOT / f"docs/{name}.md"))
    assert len(names) > 5
    assert names - set(re.findall(r"[\w-]+", code)) == set()
