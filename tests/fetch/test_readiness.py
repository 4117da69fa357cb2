import pytest

from scraper_agent.fetch.triage import triage

POLL = "setInterval(() => fetch('/poll?t=' + Date.now()).then(() => clock.textContent = Date.now()), 200);"
DRAW = "const draw = (names) => list.innerHTML = names.map(name => `<li>${name}</li>`).join('');"
LOAD = "fetch('/rows').then(r => r.json()).then(draw)"


def rows(snapshot):
    return [node.text for node in snapshot.page.select("li") if not node.hidden] or None


@pytest.fixture
def settle(site, tab):
    site.serve("/poll", "{}")

    async def settle(script, items="", timeout=20):
        await tab.open(site.serve("/", f"<p id=clock></p><ul id=list>{items}</ul><script>{DRAW}{script}</script>"))
        return await tab.settle(rows, timeout)

    return settle


async def test_a_static_page_takes_one_snapshot(site, tab):
    looks = []
    await tab.open(site.serve("/", "<li>a"))
    settled = await tab.settle(lambda snapshot: looks.append(1) or rows(snapshot))
    assert (settled.value, settled.stable, len(looks)) == (["a"], True, 1)


@pytest.mark.parametrize(
    ("script", "items"),
    [
        (POLL + "setTimeout(() => draw([1, 2]), 300)", ""),
        (POLL + "setTimeout(() => draw([1, 2]), 2500)", ""),
        (POLL + LOAD, ""),
        (LOAD, "<li>0<li>0"),
        (f"setTimeout(() => {LOAD}, 600)", "<li>0<li>0"),
        ("setTimeout(() => draw([1, 2]), 4500)", "<li class=skeleton>-"),
        ("setTimeout(() => draw([1, 2]), 3000)", "<li>1"),
        (
            "let n = 0; setInterval(() => draw([[0], [1]][n++] ?? [1, 2]), 300)",
            "",
        ),
        ("draw([1, 2]); list.animate({opacity: [0, 0]}, 600)", ""),
        ("draw([1, 2]); (function spin() { clock.textContent = Math.random(); requestAnimationFrame(spin) })()", ""),
    ],
    ids=[
        "timer",
        "late timer",
        "slow request",
        "zeros",
        "imminent request",
        "skeleton",
        "half",
        "trickle",
        "fade",
        "restless",
    ],
)
async def test_the_final_rows_are_returned_before_the_time_is_up(site, settle, script, items):
    site.serve("/rows", "[1, 2]", delay=1.2)
    settled = await settle(script, items)
    assert (settled.value, settled.stable) == (["1", "2"], True)


@pytest.mark.parametrize("script", ["", "setTimeout(() => clock.textContent = 'x', 200)", "setTimeout(draw, 900000)"])
async def test_it_gives_up_when_nothing_can_change(settle, script):
    settled = await settle(script)
    assert (settled.found, settled.stable) == (False, True)


async def test_a_polling_page_without_data_ends_at_the_timeout_as_structural(settle):
    settled = await settle(POLL, timeout=1)
    assert (settled.found, settled.stable, triage(settled.snapshot, has_data=False)) == (False, False, None)


async def test_a_data_request_that_hangs_is_transient(site, settle):
    site.serve("/rows", "[]", delay=60)
    assert triage((await settle(LOAD, timeout=1.5)).snapshot, has_data=False).kind == "timeout"


async def test_a_data_request_that_fails_once_is_transient(site, settle):
    site.serve("/rows", "Bad gateway", status=502)
    site.serve("/rows", "[1]")
    assert triage((await settle(LOAD)).snapshot, has_data=False).kind == "server_error"
    assert (await settle(LOAD)).value == ["1"]


async def test_a_hanging_beacon_does_not_hold_a_page_up(site, settle):
    site.serve("/analytics/collect", "{}", delay=60)
    assert (await settle("fetch('/analytics/collect')", "<li>a", timeout=8)).stable


async def test_a_reply_that_the_page_never_reads_does_not_hold_it_up(site, settle):
    site.serve("/warm", "{}", headers={"Cache-Control": "no-store"})
    assert (await settle("fetch('/warm')", "<li>a", timeout=8)).stable
