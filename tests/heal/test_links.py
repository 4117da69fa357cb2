"""Which links are followed, and when the page behind one counts as the same list."""

from dataclasses import replace

import pytest

from scraper_agent.heal.links import links_to_data
from scraper_agent.verify.checks.same_list import check_same_list
from tests.heal.failures import CHEAPER, OTHERS, REPRICED, STOCK, cards, snapshot, task_for

GARDEN = '<a href="/c/0">Garden furniture</a>'
LANGUAGES = [
    ("Furniture", "Browse all furniture", "Outlet: damaged seconds"),
    ("Möbel", "Alle Möbel ansehen", "Möbel mit kleinen Fehlern"),
    ("Meubles", "Voir tous les meubles", "Déstockage"),
    ("Muebles", "Ver todos los muebles", "Muebles con taras"),
    ("Meble", "Zobacz wszystkie meble", "Meble powystawowe"),
    ("Huonekalut", "Kaikki huonekalut", "Vaurioituneet huonekalut"),
    ("Мебель", "Смотреть всю мебель", "Уценка"),
    ("家具", "すべての家具を見る", "傷あり家具"),
]


def landing(*labels):
    return snapshot("<h1>Welcome</h1>" + "".join(f'<p><a href="/c/{n}">{one}</a></p>' for n, one in enumerate(labels)))


def doubt(task, label, heading, rows, path="/c/1"):
    seen = snapshot(f"<h1>{heading}</h1>{cards(rows)}", path)
    best = task.search(seen).best
    assert best.verdict.passed
    return " ".join(map(str, check_same_list(task.list_names, label, seen, best)))


@pytest.mark.parametrize(("heading", "whole", "part"), LANGUAGES)
def test_the_whole_list_is_followed_first_and_a_look_alike_is_doubted(heading, whole, part):
    task = task_for(heading)

    first = links_to_data(landing(part, whole), task)[0]

    assert (first.label, first.is_clear) == (whole, True)
    assert doubt(task, whole, heading, REPRICED) == ""
    assert doubt(task, part, part, CHEAPER)
    assert doubt(task, part, heading, CHEAPER)


def test_the_goal_can_name_the_list():
    task = task_for("Harbour Supplies", "Every sofa with its price")
    assert [link.label for link in links_to_data(landing("Lamps", "Rugs", "Sofas", "Beds"), task)] == ["Sofas"]


@pytest.mark.parametrize(
    "link",
    [
        '<a href="/outlet">Outlet: damaged seconds</a>',
        '<a href="/archive/furniture">All furniture</a>',
        '<a href="http://elsewhere.test/furniture">All furniture</a>',
        '<a href="/furniture.pdf">All furniture</a>',
        '<a href="/x">Delete all furniture</a>',
        '<a href="/p/1">Alder</a>',
        '<a href="/list#top">All furniture</a>',
    ],
)
def test_links_that_are_never_opened(link):
    assert links_to_data(snapshot(f"<h1>Welcome</h1><p>{link}</p>"), task_for()) == []


def test_a_narrower_link_is_tried_only_if_it_did_not_stand_beside_the_list():
    task, seen = task_for(), landing("Garden furniture")
    assert len(links_to_data(seen, task)) == 1
    assert links_to_data(seen, replace(task, last_good=snapshot(f"<h1>Furniture</h1>{GARDEN}"))) == []


def test_no_link_is_followed_while_the_list_is_on_the_page():
    seen = snapshot(f'<h1>Furniture</h1>{cards(REPRICED, "tile")}<a href="/all">All furniture</a>')
    assert links_to_data(seen, task_for()) == []


@pytest.mark.parametrize(
    ("label", "heading", "rows", "why"),
    [
        ("See all", "Lighting", OTHERS, "only 0 of the 6"),
        ("See all", "Furniture", OTHERS, "only 0 of the 6"),
        ("All furniture", "Furniture", STOCK[:4], "4 records where there were 6"),
        ("All furniture", "Furniture 2019", STOCK, "another list"),
        ("All furniture", "Furniture for members", CHEAPER, "members"),
        ("See all", "Furniture", CHEAPER, "far from its last value"),
        ("Yesteryear", "Furniture", STOCK, "yesteryear"),
        ("Furniture of yesteryear", "Furniture of yesteryear", STOCK, "yesteryear"),
    ],
)
def test_a_list_that_is_not_proven_to_be_the_same(label, heading, rows, why):
    assert why in doubt(task_for(), label, heading, rows)


def test_a_wider_list_is_not_the_one_that_the_goal_asks_for():
    task = task_for("Oak furniture", "Oak furniture with prices")
    assert '"oak"' in doubt(task, "All furniture", "Furniture", STOCK + OTHERS[:3])


@pytest.mark.parametrize(
    ("label", "heading", "rows"),
    [("See all", "Furniture", REPRICED), ("All furniture", "Furniture", OTHERS), ("Furniture", "Made by hand", STOCK)],
    ids=["by its records", "by its names", "under a new heading"],
)
def test_a_list_that_is_proven_to_be_the_same(label, heading, rows):
    assert doubt(task_for(), label, heading, rows) == ""
