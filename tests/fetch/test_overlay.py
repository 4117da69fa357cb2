import pytest

from scraper_agent.page.answers import answer_of
from scraper_agent.page.markup import parse_html
from scraper_agent.page.overlay import find_overlays

PAGE = "<h1>Plans</h1><p>" + "Every plan comes with support. " * 30 + "</p>"
NOTICE = (
    "<p>We use cookies.</p><div><button>Accept all</button><button>Settings</button><button>Reject all</button></div>"
)
WALL = "style='position:fixed;inset:0'"
STRIP = "style='position:fixed;bottom:0'"


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (f"{PAGE}<div {WALL}>{NOTICE}</div>", [("consent", True, "Reject all")]),
        (f"{PAGE}<div {STRIP}>{NOTICE}</div>", [("consent", False, "Reject all")]),
        (f"{PAGE}<div {WALL}></div><div {STRIP}>{NOTICE}</div>", [("consent", True, "Reject all")]),
        (f"{PAGE}<iframe {WALL} width=1280 height=800 srcdoc='{NOTICE}'></iframe>", [("consent", True, "Reject all")]),
        (f"{PAGE}<div><template shadowrootmode=closed><div {WALL}>{NOTICE}", [("consent", True, "Reject all")]),
        (f"<main><h1>Before you continue</h1>{NOTICE}</main>", [("consent", True, "Reject all")]),
        (f"{PAGE}<div {STRIP}>Cookies help us. <a href=/p>Cookie policy</a><button>OK", [("consent", False, "OK")]),
        (f"{PAGE}<div {WALL}>Our newsletter<button>Subscribe</button><button>×</button>", [("modal", True, "×")]),
        (f"{PAGE}<div {WALL}>Closed for the holidays</div>", [("modal", True, None)]),
        (f"{PAGE}<div hidden {WALL}>{NOTICE}</div><footer><a href=#>Cookie settings</a></footer>", []),
        (f"{PAGE}<ul><li><a href=/c>Cookie notice</a><li><a href=/d>Do not sell my data</a></ul>", []),
        (f"<header {STRIP}><a href=/s>Settings</a> <a href=/p>Privacy</a></header>{PAGE}", []),
        (f"<div {WALL}>{PAGE}<a href=#>Cookie settings</a></div>", []),
        ("<h1>Oat cookies</h1><p>Bake them.</p><a href=/save>Save recipe</a><a href=/e>Kitchen essentials</a>", []),
    ],
)
async def test_overlays_and_their_way_out(show, markup, expected):
    found = find_overlays(await show(markup))
    assert [
        (one.kind, one.blocking, one.closing_control and one.closing_control.node.text) for one in found
    ] == expected


LABELS = {
    "decline": [
        "Continue without accepting",
        "I do not agree",
        "Alle ablehnen",
        "Tout refuser",
        "Odrzuć",
        "同意しない",
    ],
    "necessary": ["Accept only necessary cookies", "Nur notwendige", "Solo las necesarias", "Только необходимые"],
    "save": ["Save preferences", "Confirm my choices", "Auswahl erlauben"],
    "settings": ["Manage options", "Cookie-Einstellungen", "Personnaliser"],
    "close": ["✕", "Schließen", "Not now"],
    "accept": ["Allow all", "Das ist ok", "J’accepte", "Accept and close", "Accept non-essential cookies", "同意する"],
    None: ["Privacy policy", "Reject and subscribe", "Pricing"],
}


def test_what_a_label_answers():
    expected = {label: answer for answer, labels in LABELS.items() for label in labels}
    assert {label: answer_of(parse_html(f"<button>{label}").select("button")[0]) for label in expected} == expected
