import struct

from scraper_agent.fetch.chromium import capture
from scraper_agent.page.archive import dump_snapshot, load_snapshot

HIDDEN = [
    '<div style="display:none"><b class=x>x</b></div>',
    '<div style="visibility:hidden"><b class=x>x</b></div>',
    '<div style="opacity:0"><b class=x style="position:fixed;top:0">x</b></div>',
    "<details><summary>s</summary><b class=x>x</b></details>",
    '<div style="content-visibility:hidden"><b class=x>x</b></div>',
    '<div hidden="until-found"><b class=x>x</b></div>',
    '<div style="max-height:0;overflow:hidden"><b class=x>x</b></div>',
    '<b class=x style="position:absolute;left:-9999px">x</b>',
    '<b class=x style="position:absolute;width:1px;height:1px;overflow:hidden">x</b>',
    '<b class=x style="position:absolute;clip:rect(0 0 0 0)">x</b>',
    '<p class=x style="clip-path:inset(50%)">x</p>',
    '<p class=x style="transform:scale(0)">x</p>',
    '<div style="position:fixed;bottom:0;transform:translateY(100%)"><b class=x>x</b></div>',
    "<dialog><b class=x>x</b></dialog>",
    '<iframe style="visibility:hidden" srcdoc="<b class=x>x</b>"></iframe>',
    '<div style="display:contents;visibility:hidden" class=x>x</div>',
]
SEEN = [
    '<div style="display:contents" class=x>x</div>',
    '<div style="display:contents" class=x><b>x</b></div>',
    '<div style="visibility:hidden" class=x>no <b style="visibility:visible">x</b></div>',
    '<div style="height:0"><b class=x>x</b></div>',
    '<div style="height:0;overflow:hidden"><b class=x style="position:absolute">x</b></div>',
    '<div style="height:20px;overflow:auto"><p style="height:500px"></p><b class=x>x</b></div>',
    "<details><summary class=x>x</summary>no</details>",
    "<details open><summary>s</summary><b class=x>x</b></details>",
    '<div style="margin-top:9000px;content-visibility:auto"><p class=x>x</p></div>',
    '<p class=x style="text-transform:uppercase">x</p>',
    "<style>.deco::before{content:'no'}</style><p class='x deco'>x</p>",
    "<select><option class=x>x</option></select>",
]


async def test_what_a_reader_cannot_see_is_hidden(show):
    found = (await show("".join(HIDDEN))).page.select(".x")
    assert [case for case, node in zip(HIDDEN, found, strict=True) if not node.hidden] == []


async def test_what_a_reader_can_see_is_not(show):
    found = (await show("".join(SEEN))).page.select(".x")
    assert [case for case, node in zip(SEEN, found, strict=True) if node.hidden or node.text != "x"] == []


async def test_half_a_character_is_replaced(show):
    snapshot = await show("<p id=cut></p><script>cut.title = cut.textContent = 'Hi \\ud83d'</script>")
    (cut,) = snapshot.page.select("#cut")
    assert cut.text == cut.attrs["title"] in ("Hi ?", "Hi \ufffd")  # older Playwright replaces it before we see it


async def test_styles_decide_what_is_struck_and_what_stands_apart(show):
    snapshot = await show("""<p id=sale><span style="text-decoration:line-through"><b>640</b></span> 590</p>
        <p id=flex style="display:flex"><span>a</span><span>b</span></p>
        <p id=inline><span style="display:inline-block">a</span><span>b</span></p>
        <div id=bar style="position:fixed;top:0;font-size:31px">bar</div><div id=act>act</div>
        <script>act.addEventListener("click", () => {})</script>""")
    sale, flex, inline, bar, act = snapshot.page.select("[id]")
    assert (sale.text, flex.text, inline.text) == ("590", "a b", "ab")
    assert (bar.fixed, bar.font_size, bar.clickable, act.clickable) == (True, 31, False, True)


async def test_a_table_two_frames_deep_with_its_place_on_the_page(site, show):
    site.serve("/inner", "<body style='margin:0'><table style='border-spacing:0'><tr><td>Pro</table>")
    frame = (
        "<body style='margin:0'><iframe style='position:absolute;left:{0}px;top:{0}px;border:{1}px solid' src='{2}'>"
    )
    site.serve("/outer", frame.format(10, 0, f"{site.url}/inner"))
    snapshot = await show("<iframe srcdoc='<p>decoy'></iframe>" + frame.format(200, 5, f"{site.foreign}/outer"))
    (table,) = snapshot.page.select("table")
    assert (table.text, len(table.boundaries()), table.box[:2]) == ("Pro", 2, (215, 215))
    assert table.closest("html").url == f"{site.url}/inner"
    assert snapshot.page.select("iframe p")[0].text == "decoy"


async def test_slots_and_nested_closed_roots(show):
    snapshot = await show("""<x-card>Pro</x-card><script>
        const outer = document.querySelector("x-card").attachShadow({mode: "closed"});
        outer.innerHTML = "<h3><slot>fallback</slot></h3><div></div><slot name=unused>none</slot>";
        outer.querySelector("div").attachShadow({mode: "closed"}).innerHTML = "<b>79</b>";
        </script>""")
    assert snapshot.page.select("x-card")[0].text == "Pro 79 none"
    assert [(host.tag, host.shadow) for host in snapshot.page.select("b")[0].boundaries()] == [
        ("x-card", "closed"),
        ("div", "closed"),
    ]


async def test_a_deep_page_with_no_scripts_allowed_saves_and_reloads(show):
    body = "<title>T</title><style>p{color:red}</style><script type=application/ld+json>{}</script>" + "<div>" * 400
    deep = body + "<p><template shadowrootmode=open>deep</template></p>"
    snapshot = await show(deep, headers={"Content-Security-Policy": "default-src 'none'"})
    again = load_snapshot(dump_snapshot(snapshot))
    assert (again.title, again.page.root.text, again.page.select("p")[0].shadow) == ("T", "deep", "open")
    assert [node.own_text for node in again.page.select("style, script")] == ["", "{}"]
    assert dump_snapshot(again) == dump_snapshot(snapshot)


async def test_telemetry(site, tab):
    site.serve("/api", '[{"price": 29}]')
    site.serve("/down", "no", status=503, headers={"Retry-After": "7"})
    script = (
        "fetch('/api').then(r => r.json()); fetch('/down'); console.warn('careful'); (function boom() { null.x })()"
    )
    site.serve("/new", f"<script>{script}</script>", headers={"Set-Cookie": "id=1", "X-Kind": "new"})
    site.serve("/mid", "<script>location.replace('/new')</script>")
    await tab.open(site.serve("/old", status=301, headers={"Location": "/mid"}))
    snapshot = (await tab.settle(lambda _: None)).snapshot
    seen = snapshot.telemetry
    assert (snapshot.url, seen.status, seen.headers["x-kind"]) == (f"{site.url}/new", 200, "new")
    assert "set-cookie" not in seen.headers
    assert [(hop.url, hop.status) for hop in seen.redirects] == [(f"{site.url}/old", 301), (f"{site.url}/mid", 0)]
    assert "careful" in [line.text for line in seen.console]
    assert "boom" in seen.errors[0].stack
    assert [(r.status, r.retry_after) for r in seen.failed_requests if r.resource == "fetch"] == [(503, 7)]
    assert [reply.body for reply in seen.json_replies] == ['[{"price": 29}]']
    assert all("scraper-agent" in agent for agent in site.agents)


async def test_a_screenshot_is_bounded_and_shows_nothing_redacted(site, tab):
    pictures = []
    for name in ("Ada", "Bob"):
        framed = f"<iframe srcdoc='<p class=me style=width:99px>{name}'></iframe>"
        await tab.open(
            site.serve(f"/{name}", f"<p class=me>{name}</p><p>key-{name}</p>{framed}<p style=height:9000px>")
        )
        await tab.settle(lambda _: True)
        pictures.append((await tab.screenshot([".me"], [f"key-{name}"]), await tab.screenshot()))
    (ada_masked, ada), (bob_masked, bob) = pictures
    assert ada_masked == bob_masked
    assert ada != bob
    assert struct.unpack(">II", ada[16:24]) == (1280, 4000)


async def test_shadow_hosts_are_found_at_any_depth(show):
    shadow = '<x-a><template shadowrootmode="{}">{}</template></x-a>'
    deep = "<div>" * 200 + shadow.format("closed", "<div>" * 200 + shadow.format("open", "Oak") + "</div>" * 200)
    snapshot = await show(f"{deep}<iframe srcdoc='{shadow.format('closed', 'Ash')}'></iframe><input value=1>")
    assert [node.shadow for node in snapshot.page.nodes if node.shadow] == ["closed", "open", "closed"]


async def test_an_untested_playwright_gives_the_same_page_through_its_public_call(show, tab, monkeypatch):
    before = await show('<p>Oak <x-a><template shadowrootmode="open">Ash</template></x-a>')
    monkeypatch.setattr(capture, "TESTED_PLAYWRIGHT", ())
    after = await tab.snapshot()
    assert [(n.tag, n.text, n.shadow) for n in after.page.nodes] == [
        (n.tag, n.text, n.shadow) for n in before.page.nodes
    ]
