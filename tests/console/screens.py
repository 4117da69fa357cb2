"""What the browser tests of the console share: its buttons, and the checks that every screen must pass."""

from functools import cache

import pytest
from playwright.sync_api import expect

from tests.front_ends.installed import npm_file

expect.set_options(timeout=60_000)
SIZES = {"desktop": {"width": 1280, "height": 800}, "phone": {"width": 390, "height": 780}}
EACH_SIZE = pytest.mark.parametrize("size", SIZES)
CLIPPED = """[...document.querySelectorAll("td, th, p, h1, .button")].filter(one =>
    one.checkVisibility() && one.getBoundingClientRect().right > innerWidth + 1).map(one => one.textContent)"""


def press(page, label):
    page.get_by_role("button", name=label, exact=True).or_(
        page.get_by_role("link", name=label, exact=True)
    ).first.click()
    page.wait_for_load_state()


def saved_page(page):
    return page.locator("iframe:visible").content_frame


def point_at(page, text):
    with page.expect_navigation():
        saved_page(page).get_by_role("link", name=text, exact=True).first.click()


def rows(page, table="#preview"):
    return [row.locator("td[data-field]").all_inner_texts() for row in page.locator(f"{table} tbody tr").all()]


@cache
def _axe():
    return npm_file("axe-core/axe.min.js").read_text()


def audit(page):
    """Nothing is clipped, no backtick shows, and axe-core finds nothing serious in either theme."""
    assert not (clipped := page.evaluate(CLIPPED)), clipped
    assert "`" not in (text := page.locator("body").inner_text()), text
    page.evaluate(_axe() + "; null")
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        found = page.evaluate("axe.run({iframes: false, preload: false, resultTypes: ['violations']})")["violations"]
        serious = [one for one in found if one["impact"] in ("serious", "critical")]
        assert not serious, (scheme, [(one["id"], one["nodes"][0]["html"]) for one in serious])
