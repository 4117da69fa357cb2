import pytest

from scraper_agent.fetch.login.form import find_login_form, login_state_of
from scraper_agent.page.markup import parse_html
from scraper_agent.page.snapshot import Snapshot

SEARCH = "<form><input name=q><button>Go</button></form>"
JOIN = "<form><input name=email><input type=password name=new><button>Create account</button></form>"
RIGHT = "<input id=u name=login><input id=p type=password>"


def page(body):
    return Snapshot("https://example.com/", parse_html(f"<!doctype html><body>{body}"))


@pytest.mark.parametrize(
    "body",
    [
        f"{SEARCH}{JOIN}<form>{RIGHT}<button id=s>Log in</button></form>",
        f"<form><input name=company>{RIGHT}<button>Sign in with Google</button><input id=s type=submit></form>",
        f"<form><input name=email hidden>{RIGHT}<button>Show</button><button id=s>Anmelden</button></form>",
        f"{SEARCH}<div>{RIGHT}<a href=/reset>Forgot your login?</a><div id=s role=button>Sign in</div></div>",
    ],
)
def test_the_form_is_told_from_its_neighbours(body):
    form = find_login_form(page(body))
    assert (form.user.attrs["id"], form.password.attrs["id"]) == ("u", "p")
    assert form.submit.attrs["id"] == "s"


@pytest.mark.parametrize("body", [SEARCH, JOIN, "<form><input type=email><button>Subscribe</button></form>"])
def test_other_forms_are_left_alone(body):
    assert find_login_form(page(body)) is None


@pytest.mark.parametrize(
    ("body", "standing"),
    [
        ("<ul hidden><li><a href=/logout>Leave</a></ul>", "in"),
        ("<a href=/logout hidden>Log out</a><a href=/in>Log in</a>", "out"),
        ("<a href=/7>Sign in problems, and what we did about them</a>", "plain"),
    ],
)
def test_what_a_page_says_about_being_signed_in(body, standing):
    assert login_state_of(page(body)) == standing
