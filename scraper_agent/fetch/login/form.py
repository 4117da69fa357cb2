"""Finding a sign-in form by what it asks for, and telling from a page whether we are signed in. Pure.

No selector is kept, so a form that has been rebuilt is found just as the old one was.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal

from scraper_agent.fetch.forms import labels_of, pressable, submits, takes_text, type_of
from scraper_agent.fetch.walls import LOGIN_TITLES, login_wall_on
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.wording import control_labels, phrases, plain, seen_text

LoginState = Literal["in", "wall", "out", "plain"]
"""A page offers to sign out; is a login wall; offers to sign in; or does none of these."""

USER = phrases(
    r"user\w*|e ?mail\w*|login\w*|account|identifi\w+|member\w*|customer|phone|benutzer\w*|usuario|utente|correo",
    "courriel|gebruikersnaam|логин",
    unspaced="ユーザー|メール|用户|账号|아이디",
)
UNRELATED = phrases(r"search|q|query|newsletter|subscri\w+|suche\w*|recherche\w*|buscar|captcha|otp|coupon")
JOINING = phrases(r"regist\w+|sign ?up|create|join|confirm\w*|repeat|subscri\w+|inscri\w+|reset|newsletter")
ONWARD = phrases("next|continue|submit|go|ok|enter|weiter|suivant|continuer|siguiente|continuar|avanti|volgende")
DETOURS = phrases(
    r"forgot\w*|show|hide|reveal|cancel|back|help|sso|passkey|magic|link|code|google|apple|facebook|microsoft|github",
    "vergessen|oublie|olvid\\w+",
)
SIGN_IN = re.compile(rf"(?:member |customer )?(?:{LOGIN_TITLES.pattern})(?: (?:or|to|for|regist\w+|sign up|now)\b.*)?")
SIGN_OUT = phrases(
    "(log|sign) ?(out|off)|abmelden|ausloggen|(se )?deconne(xion|cter)|cerrar sesion|esci|sair|uitloggen|выити|выход",
    unspaced="ログアウト|退出|注销|登出|로그아웃",
)
SIGN_OUT_ADDRESS = re.compile(r"[/=](?:log|sign)[-_]?(?:out|off)(?![\w-])", re.I)
COMPLAINT = phrases(
    r"(invalid|incorrect|wrong|bad|unknown) (\w+ ){0,3}(password|credentials|user\w*|login|e ?mail)",
    r"(password|credentials|user\w*) (\w+ ){0,4}(incorrect|invalid|wrong|not (match|correct|valid|recogni[sz]ed))",
    r"(log ?in|sign ?in|authentication) failed|enter (the|a) correct \w+|too many (\w+ ){0,2}attempts",
    r"account (\w+ ){0,3}(locked|disabled|suspended)|passwort (ist )?falsch|falsches passwort|passe incorrect",
)


@dataclass(frozen=True)
class LoginForm:
    """A form in two steps has a user and no password, and then the reverse."""

    user: Node | None
    password: Node | None
    submit: Node | None


def find_login_form(snapshot: Snapshot) -> LoginForm | None:
    """Never one that registers an account or sets a password."""
    fields = [node for node in snapshot.page.nodes if takes_text(node) and not node.hidden and _is_open(node)]
    passwords = [node for node in fields if type_of(node) == "password"]
    entries = [node for node in fields if node not in passwords and not UNRELATED.search(_said(snapshot, node))]
    forms = []
    for password in passwords:
        scope = _scope(snapshot, password)
        if sum(map(scope.contains, passwords)) == 1 and not _is_for_joining(snapshot, scope, password):
            near = [node for node in entries if scope.contains(node)]
            user = max(near, key=lambda node: _as_user(snapshot, node, password), default=None)
            forms.append(LoginForm(user, password, _submit(snapshot, scope, password)))
    for user in entries if not forms else ():
        scope = _scope(snapshot, user)
        alone = sum(map(scope.contains, fields)) == 1 and not user.closest("footer")
        if alone and USER.search(_said(snapshot, user)) and not _is_for_joining(snapshot, scope, user):
            forms.append(LoginForm(user, None, _submit(snapshot, scope, user)))
    return max(forms, key=lambda form: bool(form.submit and _says(form.submit, LOGIN_TITLES)), default=None)


def sign_in_control(snapshot: Snapshot) -> Node | None:
    """A link or button that leads to the form."""
    return next((node for node in pressable(snapshot) if any(map(SIGN_IN.fullmatch, control_labels(node)))), None)


def login_state_of(snapshot: Snapshot) -> LoginState:
    exits = [node for node in snapshot.page.select("a, button, input, [role=menuitem]") if _signs_out(node)]
    if any(not node.hidden for node in exits):
        return "in"
    if login_wall_on(snapshot):
        return "wall"
    # Some pages carry both links and hide one, while others keep the way out in a closed menu.
    return "out" if sign_in_control(snapshot) else "in" if exits else "plain"


def complaint_on(snapshot: Snapshot) -> str | None:
    """The words by which a page turns credentials down. Never more of the page than those."""
    found = COMPLAINT.search(plain(seen_text(snapshot.page.root, 3_000)))
    return found.group() if found else None


def _is_open(node: Node) -> bool:
    return "disabled" not in node.attrs and "readonly" not in node.attrs and node.attrs.get("aria-hidden") != "true"


def _said(snapshot: Snapshot, field: Node) -> str:
    marks = [field.attrs.get(name, "") for name in ("name", "id", "autocomplete", "type")]
    return plain(" ".join([*labels_of(snapshot, field), *marks]))


def _says(control: Node, words: re.Pattern[str]) -> bool:
    return any(map(words.search, control_labels(control)))


def _scope(snapshot: Snapshot, field: Node) -> Node:
    """The field's form or, with none, the smallest part of the page that also holds a button for it."""
    buttons = [node for node in pressable(snapshot) if _says(node, LOGIN_TITLES) or _says(node, ONWARD)]
    buttons = buttons or [node for node in pressable(snapshot) if submits(node)]
    holders = (node for node in field.ancestors() if any(map(node.contains, buttons)))
    return field.closest("form") or next(holders, snapshot.page.root)


def _is_for_joining(snapshot: Snapshot, scope: Node, field: Node) -> bool:
    """Some sign-in forms say `new-password` only to keep a browser from filling them."""
    button = _submit(snapshot, scope, field)
    if button is not None and _says(button, LOGIN_TITLES):
        return False
    purpose = plain(" ".join(scope.attrs.get(name, "") for name in ("id", "name", "class", "action")))
    declared = field.attrs.get("autocomplete") == "new-password" or bool(JOINING.search(purpose))
    return (declared and not LOGIN_TITLES.search(purpose)) or (button is not None and _says(button, JOINING))


def _as_user(snapshot: Snapshot, field: Node, password: Node) -> tuple[bool, bool, bool, int]:
    declared = "username" in field.attrs.get("autocomplete", "")
    named = bool(USER.search(_said(snapshot, field)))
    return declared, named, field.index < password.index, -abs(field.index - password.index)


def _submit(snapshot: Snapshot, scope: Node, field: Node) -> Node | None:
    def promise(node: Node) -> tuple[bool, bool, bool]:
        return submits(node), _says(node, LOGIN_TITLES), node.index > field.index

    buttons = [
        node
        for node in pressable(snapshot)
        if scope.contains(node) or node.attrs.get("form", 0) == scope.attrs.get("id")
        if submits(node) or (node.index > field.index and (_says(node, LOGIN_TITLES) or _says(node, ONWARD)))
    ]
    buttons = [node for node in buttons if not _says(node, DETOURS)]
    telling = [node for node in buttons if _says(node, LOGIN_TITLES) or _says(node, ONWARD)]
    return max(telling or buttons, key=promise, default=None)


def _signs_out(node: Node) -> bool:
    if SIGN_OUT_ADDRESS.search(node.attrs.get("href", "")):
        return True
    return len(node.text) <= 40 and any(map(SIGN_OUT.match, control_labels(node)))
