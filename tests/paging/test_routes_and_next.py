"""Whole runs: a user's `next`, icon pagers, and hash routes for pagers and detail links."""

import json
from contextlib import ExitStack

import pytest

from fixtures_sites import Reply, Site, Version, serve
from scraper_agent.errors import InvalidTarget
from scraper_agent.target import regexes

PLANTS = [
    {"name": name, "height": 20 + 7 * number}
    for number, name in enumerate(["Lavanda", "Romero", "Tomillo", "Salvia", "Menta", "Albahaca", "Hinojo", "Ruda"])
]
HEAD = "<!doctype html><html lang=es><meta charset=utf-8><title>Vivero</title><h1>Vivero</h1>"


@pytest.fixture
def site(tmp_path, warm):
    """Serves `pages`, which the test may change, and gives a function that runs the target."""
    with ExitStack() as servers:

        def start(pages, target):
            def answer(path, _headers):
                return Reply(HEAD + pages[path]) if path in pages else None

            version = Version(Reply(), [], (), answer=answer)
            server = servers.enter_context(serve(Site("vivero", "/", "", {"original": version})))
            path = server.write_target(tmp_path, json.dumps({"url": server.url, **target}))
            return lambda: warm(path)

        yield start


def listed(pager):
    paths = ["/", "/b", "/c"]
    pages = {"/otros": "<ul><li><h2>Pala</h2><p>99 cm</p></li></ul>"}
    for number, path in enumerate(paths):
        rows = "".join(f"<li><h2>{p['name']}</h2><p>{p['height']} cm</p></li>" for p in PLANTS[3 * number :][:3])
        pages[path] = f"<ul>{rows}</ul>" + pager([*paths, None][number + 1])
    return pages


def test_the_users_next_is_followed_to_its_end_and_heals(site):
    pages = listed(lambda path: "<a href=/otros>Next</a>" + (f"<a class=sigue href={path}>Sigue</a>" if path else ""))
    selectors = {"record": "//li", "fields": {"name": "h2/text()", "height": "p"}, "next": "a.sigue::attr(href)"}
    run = site(pages, {"examples": PLANTS[:1], "selectors": selectors})
    assert [(result.status, result.records) for result in (run(), run())] == [("learned", PLANTS), ("ok", PLANTS)]
    icon = "<nav class=pager><a href={}><i class='bi bi-caret-right'>&#xf231;</i></a></nav>"
    pages.update(listed(lambda path: icon.format(path) if path else ""))
    result = run()
    assert (result.status, result.records) == ("healed", PLANTS)


APP = """<div id=app></div><script>const plants = %s, route = %s;
(onhashchange = () => {
  const shown = plants.findIndex((_, n) => location.hash == route + n);
  if (shown >= 0)
    return app.innerHTML = `<h2>${plants[shown].name}</h2><p class=alto>Altura: ${plants[shown].height} cm`;
  const page = +(location.hash.match(/page.(\\d)/) || [0, 1])[1];
  const row = (p) => `<li><a href="${route}${plants.indexOf(p)}">${p.name}</a></li>`;
  app.innerHTML = `<ul>${plants.slice(3 * page - 3, 3 * page).map(row).join("")}</ul>`
    + (3 * page < plants.length ? `<a href="/#/page/${page + 1}">Continúa</a>` : "");
})()</script>"""
DETAILS = {"detail": {"link": "link", "fields": ["height"]}}


@pytest.mark.parametrize("route", ["#/planta/", pytest.param("#p", marks=pytest.mark.full)])
def test_pages_and_details_behind_hash_routes(site, route):
    examples = [plant | {"link": f"/{route}{number}"} for number, plant in enumerate(PLANTS[:2])]
    run = site(
        {"/": APP % (json.dumps(PLANTS[:5]), json.dumps(route))}, {"examples": examples, "pages": "all"} | DETAILS
    )
    for status in ("learned", "ok"):
        result = run()
        assert result.status == status, result.failure
        assert [{key: record[key] for key in PLANTS[0]} for record in result.records] == PLANTS[:5]


def test_places_on_one_page_do_not_all_get_the_first_ones_values(site):
    links = "".join(f"<li><a href=/fichas#{p['name']}>{p['name']}</a></li>" for p in PLANTS[:3])
    sections = "".join(f"<h2 id={p['name']}>{p['name']}</h2><p class=alto>{p['height']} cm</p>" for p in PLANTS[:3])
    selectors = {"record": "li", "fields": {"name": "a", "link": "a::attr(href)", "height": ".alto"}}
    result = site({"/": f"<ul>{links}</ul>", "/fichas": sections}, {"selectors": selectors} | DETAILS)()
    assert (result.status, result.records) == ("escalated", [])
    assert "the values found are at #Lavanda" in result.failure.message


def test_variants_that_link_to_one_page_share_its_values(site):
    links = "".join(f"<li><a href=/maceta#{colour}>Maceta {colour}</a></li>" for colour in ("roja", "azul"))
    pages = {"/": f"<ul>{links}</ul>", "/maceta": "<b id=roja>Roja</b> <b id=azul>Azul</b><p class=alto>30 cm</p>"}
    selectors = {"record": "li", "fields": {"name": "a", "link": "a::attr(href)", "height": ".alto"}}
    assert [record["height"] for record in site(pages, {"selectors": selectors} | DETAILS)().records] == ["30 cm"] * 2


def test_the_users_next_may_be_a_button(site):
    page = f"""<ul id=list></ul><button id=on>Otra tanda</button><script>const plants = {json.dumps(PLANTS[:5])};
    let at = -3; (on.onclick = () => {{ at += 3; on.disabled = at + 3 >= plants.length;
      list.innerHTML = plants.slice(at, at + 3).map((p) => `<li><h2>${{p.name}}</h2><p>${{p.height}} cm`).join("");
    }})()</script>"""
    run = site({"/": page}, {"examples": PLANTS[:2], "selectors": {"next": "//button[contains(., 'tanda')]"}})
    assert run().records == PLANTS[:5]


def test_a_regex_that_runs_away_ends_the_run_as_invalid(site, monkeypatch):
    monkeypatch.setattr(regexes, "REGEX_SECONDS", 0.05)
    run = site({"/": f"<p>{'a' * 80}!"}, {"selectors": {"fields": {"code": {"select": "p", "regex": "(a|aa)+$"}}}})
    with pytest.raises(InvalidTarget, match="was stopped"):
        run()
