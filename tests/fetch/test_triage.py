import pytest

from scraper_agent.fetch.triage import triage
from scraper_agent.page.markup import parse_html
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.telemetry import FailedRequest, Redirect, Telemetry

SITE = "https://shop.example"
CARDS = "<div class=card><h3>Pro</h3><p>$79</p></div>" * 3
PROSE = "<p>" + "Our plans suit teams of every size. " * 10
CAPTCHA = "<div class=g-recaptcha></div>"
LOGIN = "<form><input name=user><input type=password><button>Log in</button></form>"


def layout_of(markup, has_data=False, url=f"{SITE}/plans", **telemetry):
    trouble = triage(Snapshot(url, parse_html(markup), Telemetry(**{"status": 200, **telemetry})), has_data=has_data)
    return trouble and trouble.kind


@pytest.mark.parametrize(
    ("markup", "kind"),
    [
        ("<h1>Please verify you are a human</h1>" + CAPTCHA, "challenge"),
        ("<h1>Bitte bestätigen Sie, dass Sie kein Roboter sind</h1>", "challenge"),
        ("<title>Security check</title><p>One more step</p>" + CAPTCHA, "challenge"),
        ("<iframe src='https://geo.captcha-delivery.com/captcha/'></iframe>", "challenge"),
        ("<div class=h-captcha></div>", "challenge"),
        (f"<nav>{'<a>Some section</a>' * 150}</nav><h1>Are you a robot?</h1>", "challenge"),
        ("<title>Sign in</title>" + LOGIN, "login"),
        ("<p>You must be logged in to see prices.</p>", "login"),
        (CARDS + "<form><input type=email><p>Confirm you are not a robot</p>" + CAPTCHA, None),
        ("<article><h1>Why sites ask you to verify you are human</h1><p>An essay.</article>", None),
        ("<title>Access denied</title>" + PROSE * 5 + "Checking your browser", None),
        (f"<header>{LOGIN}</header><h1>Plans</h1>", None),
        (CARDS + LOGIN, None),
        (PROSE + LOGIN + CAPTCHA, None),
        ("<title>Just a moment</title><p>Loading</p>", None),
    ],
)
def test_walls_and_pages_that_only_resemble_them(markup, kind):
    assert layout_of(markup) == kind


def test_a_redirect_to_a_sign_in_page_is_a_login_wall():
    assert layout_of("<input type=email>", url=f"{SITE}/login?next=/", redirects=[Redirect(SITE, 302)]) == "login"


@pytest.mark.parametrize(
    ("failure", "kind"),
    [
        (FailedRequest(f"{SITE}/api/plans", resource="fetch", status=502), "server_error"),
        (FailedRequest(f"{SITE}/api/events", resource="xhr", status=429), "rate_limited"),
        (FailedRequest("https://search.example/q", "POST", "fetch", error="net::ERR_CONNECTION_RESET"), "network"),
        (FailedRequest(f"{SITE}/app.js", resource="script", status=503), "server_error"),
        (FailedRequest(f"{SITE}/embed", resource="document", status=503), "server_error"),
        (FailedRequest(f"{SITE}/api/plans", resource="fetch", status=403), "forbidden"),
        (FailedRequest(f"{SITE}/api/plans", resource="fetch", status=404), None),
        (FailedRequest(f"{SITE}/api/me", resource="fetch", status=401), None),
        (FailedRequest(f"{SITE}/api/events", "POST", "fetch", status=500), None),
        (FailedRequest(f"{SITE}/analytics.js", resource="script", status=503), None),
        (FailedRequest("https://ads.example/slot", resource="document", status=503), None),
        (FailedRequest("https://chat.example/w.js", resource="script", status=503), None),
        (FailedRequest("https://closed.example/q", resource="fetch", error="net::ERR_NAME_NOT_RESOLVED"), None),
        (FailedRequest(f"{SITE}/logo.png", resource="image", status=500), None),
    ],
)
def test_only_a_request_that_may_feed_the_page_explains_missing_data(failure, kind):
    assert layout_of(PROSE + "<iframe></iframe>", failed_requests=[failure]) == kind
    assert layout_of(CARDS, has_data=True, failed_requests=[failure]) is None
