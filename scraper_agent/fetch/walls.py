"""Recognising a page that stands in the way of the one we asked for: a challenge or a login wall.

Content pages embed CAPTCHA widgets and login boxes, and write about both. A wall is a page with little else on it.
"""

from __future__ import annotations

import re

from scraper_agent.lazy_regex import lazy_regex
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot, per_snapshot
from scraper_agent.page.wording import normalise_words, phrases, seen_text

MAX_WALL_TEXT = 1_200
"""A page with more characters of visible text than this, menus aside, has content of its own and is no wall."""
NEARLY_EMPTY = 200
"""A page with fewer characters than this is nearly empty."""
BOILERPLATE_TAGS = frozenset({"nav", "header", "footer", "aside"})

CHALLENGE_PHRASES = phrases(
    r"(verify|verifying|confirm|prove|make sure|checking) (that |if )?you (are|re) (a |not a )?(human|robot|bot)",
    "are you (a )?(human|robot)|checking (if the site connection is secure|your browser)|human verification",
    r"(complete|solve) the (\w+ )?(security check|captcha|challenge) (below )?to (continue|access|proceed)",
    "unusual traffic from your|enable javascript and cookies to continue|press (and )?hold to confirm",
    "you have been blocked|pardon our interruption|incapsula incident|performing security verification",
    "(enter|type) the characters you see|needs to review the security of your connection",
    "dass sie (ein mensch|kein roboter) sind|sind sie ein (mensch|roboter)|ihr browser wird (uber|ge)pruft",
    "vous etes (un )?humain|vous n etes pas un robot|que (eres|es|usted es) (un )?(ser )?humano|no (eres|es) un robot",
    "voce e (um )?humano|non (sei|essere) un robot|(sei|essere) un essere umano|dat (u|je) (een mens|geen robot) bent",
    "что вы (не робот|человек)|nie jestes robotem",
    unspaced="人間であることを確認|ロボットではないこと|人机验证|确认您是真人|请完成安全验证|사람인지 확인",
)
CHALLENGE_TITLES = lazy_regex(
    r"(just a moment|one moment please|attention required( cloudflare)?|access denied|security check(point)?|captcha"
    r"|(ro)?bot (check|verification)|ddos guard|verification required|access to this page has been denied"
    r"|einen moment|un instant|un momento)"
)
CHALLENGE_MARKUP = lazy_regex(
    r"challenge-(form|running|stage)|cf-browser-verification|cf-challenge|px-captcha|captcha-delivery\.com"
    r"|_Incapsula_Resource\?CWUDNSAI|/orchestrate/chl_page|sec-if-cpt|awswaf\.com/.*captcha|anubis_challenge"
)
CAPTCHA_WIDGET = lazy_regex(r"captcha|turnstile|challenges\.cloudflare\.com|arkoselabs", re.I)
LOGIN_ADDRESS = lazy_regex(r"[/.](log[-_]?in|sign[-_]?in|log[-_]?on|sso|authorize|authwall|anmelden|connexion)\b", re.I)
LOGIN_PHRASES = phrases(
    r"(log|sign) ?in (is )?required|(log|sign) ?in to (continue|view|see|access|read)|session (has )?expired",
    r"(must|need to|have to) (be )?(log|sign)(ged|ed)? ?in|please (log|sign) ?in|members only",
    "bitte (melden sie sich an|anmelden|einloggen)|veuillez vous connecter|connectez vous pour|inicia sesion para",
)
LOGIN_TITLES = phrases(
    "(log|sign) ?(in|on)|anmeld(en|ung)|einloggen|connexion|se connecter|iniciar sesion|accedi|entrar|inloggen|вход",
    unspaced="ログイン|登录|登入|로그인",
)


@per_snapshot
def challenge_on(snapshot: Snapshot) -> str | None:
    """The evidence that the page is a bot challenge, or None if it is not one."""
    headers = snapshot.telemetry.headers
    if headers.get("cf-mitigated") == "challenge" or headers.get("x-amzn-waf-action") in ("challenge", "captcha"):
        return "its headers say so"
    if (text := _short_main_text(snapshot)) is None:
        return None
    nodes = [node for node in snapshot.page.nodes if not _in_boilerplate(node)]
    marker = next((found for node in nodes if (found := CHALLENGE_MARKUP.search(_names(node)))), None)
    if marker and not _has_data([node for node in nodes if not node.hidden]):
        return f"it contains {marker.group()}"
    widget = any(CAPTCHA_WIDGET.search(_names(node)) for node in nodes if not node.hidden)
    titled = CHALLENGE_TITLES.fullmatch(normalise_words(re.split(r" [|–-] ", snapshot.title)[0]))
    phrase = CHALLENGE_PHRASES.search(normalise_words(text))
    if _has_content(nodes):
        return f"it says {phrase.group()!r}" if phrase and titled else None
    refused = (snapshot.telemetry.status or 200) >= 400
    if phrase and (widget or titled or refused or len(text) < 2 * NEARLY_EMPTY):
        return f"it says {phrase.group()!r}"
    if titled and (widget or (not refused and not _may_be_loading(titled.group()))):
        return f"its title is {snapshot.title!r}"
    return "it holds a CAPTCHA and nothing else" if widget and len(text) < NEARLY_EMPTY and refused else None


def lone_captcha_on(snapshot: Snapshot) -> bool:
    """Whether the page has a visible CAPTCHA and little else. Use it only when the data is known to be missing."""
    nodes = [node for node in snapshot.page.nodes if not node.hidden and not _in_boilerplate(node)]
    text = _short_main_text(snapshot)
    bare = text is not None and len(text) < NEARLY_EMPTY and not _has_content(nodes)
    return bare and any(CAPTCHA_WIDGET.search(_names(node)) and "badge" not in _names(node) for node in nodes)


def login_wall_on(snapshot: Snapshot) -> str | None:
    """The evidence that the page wants us to sign in, if any. Use it only when the data is known to be missing."""
    if (text := _short_main_text(snapshot)) is None:
        return None
    nodes = [node for node in snapshot.page.nodes if not node.hidden and not _in_boilerplate(node)]
    password = any(node.tag == "input" and node.attrs.get("type", "").lower() == "password" for node in nodes)
    if snapshot.telemetry.redirects and LOGIN_ADDRESS.search(snapshot.url.partition("?")[0]):
        return "it redirected to a sign-in page"
    if _has_data(nodes):
        return None
    if (phrase := LOGIN_PHRASES.search(normalise_words(text))) and (password or len(text) < NEARLY_EMPTY):
        return f"it says {phrase.group()!r}"
    heading = " ".join([snapshot.title, *(node.text for node in nodes if node.tag == "h1")])
    others = any(node.tag in ("iframe", "details") or node.attrs.get("role") == "tab" for node in nodes)
    if password and (LOGIN_TITLES.search(normalise_words(heading)) or (len(text) < NEARLY_EMPTY / 2 and not others)):
        return "it shows a sign-in form and little else"
    return None


def _short_main_text(snapshot: Snapshot) -> str | None:
    """The visible text outside menus, or None when there is too much of it for a wall."""
    if snapshot.page.focus is not None:  # only a large page gives an excerpt, and it counts only if it has the data
        return None
    root = snapshot.page.root
    text = seen_text(root, MAX_WALL_TEXT + 1, omit=BOILERPLATE_TAGS)
    return text if len(text) <= MAX_WALL_TEXT and len(seen_text(root, 4 * MAX_WALL_TEXT)) <= 4 * MAX_WALL_TEXT else None


def _in_boilerplate(node: Node) -> bool:
    return node.closest(*BOILERPLATE_TAGS) is not None


def _names(node: Node) -> str:
    return " ".join(node.attrs.get(name, "") for name in ("id", "class", "src"))


def _may_be_loading(title: str) -> bool:
    return "moment" in title or "instant" in title


def _has_content(nodes: list[Node]) -> bool:
    """Whether there is an article, data, or a form that asks for more than a CAPTCHA's answer."""
    seen = [node for node in nodes if not node.hidden]
    entries = sum(
        node.tag == "textarea"
        or (node.tag == "input" and node.attrs.get("type", "text") in ("text", "password")) + 2 * _is_email(node)
        for node in seen
    )
    return entries > 1 or any(node.tag == "article" for node in seen) or _has_data(seen)


def _is_email(node: Node) -> bool:
    return node.tag == "input" and "email" in (node.attrs.get("type"), node.attrs.get("name"))


def _has_data(nodes: list[Node]) -> bool:
    """Whether three or more similar siblings outside forms each hold digits or several parts, as records do."""
    for node in nodes:
        shapes = [
            (child.tag, child.classes[:1])
            for child in node.children
            if not child.hidden
            and child.tag != "p"
            and (sum(bool(part.text) for part in child.children) > 1 or any(map(str.isdigit, child.text)))
        ]
        if any(shapes.count(shape) >= 3 for shape in shapes[:5]) and not node.closest("form"):
            return True
    return False
