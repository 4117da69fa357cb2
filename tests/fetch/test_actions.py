import pytest

from scraper_agent.fetch.errors import ActionFailed, Covered, Refused
from scraper_agent.page.archive import dump_snapshot, load_snapshot


def first(snapshot, selector):
    return snapshot.page.select(selector)[0]


async def test_a_real_click_reaches_a_closed_root_in_a_foreign_frame_far_down(site, tab, show):
    site.serve(
        "/frame",
        """<p style=height:900px></p><x-go>Go</x-go><script>
        const root = document.querySelector("x-go").attachShadow({mode: "closed"});
        root.innerHTML = "<button><slot></slot></button>";
        root.firstChild.onclick = (event) => root.firstChild.append(" " + event.isTrusted)</script>""",
    )
    snapshot = await show(f"<p style=height:2000px></p><iframe src='{site.foreign}/frame'></iframe>")
    await tab.click(first(snapshot, "button"))
    assert first(await tab.snapshot(), "button").text == "Go true"


async def test_a_click_names_what_covers_the_element_even_if_it_came_later(tab, show):
    snapshot = await show("<style>#wall::before{content:'';position:fixed;inset:0}</style><button>Prices</button>")
    await tab.page.evaluate("document.body.insertAdjacentHTML('beforeend', '<div id=wall></div>')")
    with pytest.raises(Covered, match="wall") as caught:
        await tab.click(first(snapshot, "button"))
    assert caught.value.cover.attrs["id"] == "wall"


async def test_hidden_and_removed_elements_fail_clearly(tab, show):
    snapshot = await show("<button hidden>A</button><button id=b>B</button>")
    await tab.page.evaluate("b.remove()")
    for button in snapshot.page.select("button"):
        with pytest.raises(ActionFailed, match="hidden, or no longer"):
            await tab.click(button)


async def test_fill_and_select(tab, show):
    snapshot = await show("""<form onchange="out.append(event.target.value + ';')"><input value=old><input type=date>
        <select><option>USD<option value=e>EUR</select></form><p id=out></p>""")
    text, date = snapshot.page.select("input")
    await tab.fill(text, "10115 '\"")
    await tab.fill(date, "2026-03-04")
    await tab.select(first(snapshot, "select"), "eur")
    assert first(await tab.snapshot(), "#out").text == "10115 '\";2026-03-04;e;"
    with pytest.raises(ActionFailed, match="offers USD, EUR"):
        await tab.select(first(snapshot, "select"), "GBP")


async def test_a_password_is_typed_on_the_login_host_only_and_never_captured(site, access, tab, show):
    field = first(await show("<input type=password oninput=\"this.setAttribute('value', this.value)\">"), "input")
    with pytest.raises(Refused):
        await tab.fill(field, "hunter2")
    access.permissions.login_url = site.url
    await tab.fill(field, "hunter2")
    assert await tab.page.input_value("input") == "hunter2"
    assert "hunter2" not in str([node.attrs for node in load_snapshot(dump_snapshot(await tab.snapshot())).page.nodes])


async def test_scrolling_the_window_and_a_pane(tab, show):
    snapshot = await show("""<div id=pane style="height:100px;overflow:auto"><p style="height:999px">x</p></div>
        <p style="height:3000px"></p><script>onscroll = () => document.title = "scrolled"</script>""")
    assert await tab.scroll(first(snapshot, "#pane p"), screens=1)
    assert await tab.page.evaluate("[pane.scrollTop, scrollY]") == [100, 0]
    assert [await tab.scroll(), await tab.scroll()] == [True, False]
    assert (await tab.snapshot()).title == "scrolled"


async def test_dialogs_are_dismissed_and_popups_never_load(site, tab, show):
    snapshot = await show("""<script>alert("hello")</script>
        <button onclick="this.append(confirm('Sure?')); window.open('/popup')">Go </button>""")
    await tab.click(first(snapshot, "button"))
    after = (await tab.settle(lambda _: None)).snapshot
    assert first(after, "button").text == "Go false"
    assert "alert: hello" in [line.text for line in after.telemetry.console]
    assert ("GET", "/popup") not in site.requests


async def test_a_link_to_a_new_window_opens_in_the_tab(site, tab, show):
    site.serve("/next", "<h1>Next</h1>", delay=0.3)
    await tab.click(first(await show("<a href=/next target=_blank>Prices</a>"), "a"))
    assert (await tab.settle(lambda snapshot: snapshot.page.root.text)).value == "Next"


async def test_a_download_leaves_the_page_in_place(site, tab, show):
    site.serve("/file", "x", headers={"Content-Disposition": "attachment"})
    await tab.click(first(await show("<a href=/file>List</a>"), "a"))
    snapshot = (await tab.settle(lambda _: True)).snapshot
    assert (snapshot.page.root.text, snapshot.telemetry.redirects) == ("List", [])


async def test_a_wrapper_whose_middle_is_a_delete_button_is_not_pressed(tab, show):
    filler = "<p style='height:90px;margin:0'>" + "Some words. " * 40 + "</p>"
    snapshot = await show(f"<div>{filler}<button style=width:100%>Delete</button>{filler}</div>")
    with pytest.raises(Refused, match="delete"):
        await tab.click(first(snapshot, "div"))


@pytest.mark.parametrize(
    ("method", "path", "purpose", "sent"),
    [
        ("POST", "/api/other", "reveal", False),
        ("DELETE", "/api/list", "reveal", False),
        ("POST", "/api/list", "reveal", True),
        ("POST", "/api/allowed/1", "reveal", True),
        ("POST", "/api/other", "consent", True),
        ("GET", "/api/other", "reveal", True),
    ],
)
async def test_what_a_click_may_send(site, tab, show, method, path, purpose, sent):
    site.serve("/api/list", "[]")
    handler = f"setTimeout(() => fetch('{path}', {{method: '{method}'}}), 300)"
    snapshot = await show(f'<script>fetch("/api/list")</script><button onclick="{handler}">More</button>')
    await tab.click(first(snapshot, "button"), purpose)
    failures = (await tab.settle(lambda _: None)).snapshot.telemetry.failed_requests
    assert ((method, path) in site.requests) == sent
    assert any(failure.refused for failure in failures) == (tab.stopped is not None) == (not sent)
