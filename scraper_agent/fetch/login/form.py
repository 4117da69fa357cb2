"""Finding a sign-in form by its fields and labels, and telling from a page whether we are signed in. Pure.

No selector is stored, so a redesigned form is found in the same way as the old one.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal

from scraper_agent.fetch.forms import accessible_names, submits, takes_text, type_of, visible_controls
from scraper_agent.fetch.walls import LOGIN_TITLES, login_wall_on
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.wording import control_labels, normalise_words, phrases, seen_text

LoginState = Literal["in", "wall", "out", "plain"]
"""What a page shows: a sign-out control (`in`), a login wall (`wall`), a sign-in control (`out`) or none (`plain`)."""

USER = phrases(
    r"user\w*|e ?mail\w*|login\w*|account|identifi\w+|member\w*|customer|phone|benutzer\w*|usuario|utente|correo",
    "courriel|gebruikersnaam|логин",
    unspaced="ユーザー|メール|用户|账号|아이디",
)
UNRELATED = phrases(r"search|q|query|newsletter|subscri\w+|suche\w*|recherche\w*|buscar|captcha|otp|coupon")
SIGN_UP = phrases(r"regist\w+|sign ?up|create|join|confirm\w*|repeat|subscri\w+|inscri\w+|reset|newsletter")
CONTINUE = phrases("next|continue|submit|go|ok|enter|weiter|suivant|continuer|siguiente|continuar|avanti|volgende")
OTHER_ACTIONS = phrases(
    r"forgot\w*|show|hide|reveal|cancel|back|help|sso|passkey|magic|link|code|google|apple|facebook|microsoft|github",
    "vergessen|oublie|olvid\\w+",
)
"""Controls in a sign-in form that do something other than submit it."""
SIGN_IN = re.compile(rf"(?:member |customer )?(?:{LOGIN_TITLES.pattern})(?: (?:or|to|for|regist\w+|sign up|now)\b.*)?")
SIGN_OUT = phrases(
    "(log|sign) ?(out|off)|abmelden|ausloggen|(se )?deconne(xion|cter)|cerrar sesion|esci|sair|uitloggen|выити|выход",
    unspaced="ログアウト|退出|注销|登出|로그아웃",
)
SIGN_OUT_ADDRESS = re.compile(r"[/=](?:log|sign)[-_]?(?:out|off)(?![\w-])", re.I)
REJECTION = phrases(
    r"(invalid|incorrect|wrong|bad|unknown) (\w+ ){0,3}(password|credentials|user\w*|login|e ?mail)",
    r"(password|credentials|user\w*) (\w+ ){0,4}(incorrect|invalid|wrong|not (match|correct|valid|recogni[sz]ed))",
    r"(log ?in|sign ?in|authentication) failed|enter (the|a) correct \w+|too many (\w+ ){0,2}attempts",
    r"account (\w+ ){0,3}(locked|disabled|suspended)|passwort (ist )?falsch|falsches passwort|passe incorrect",
)


@dataclass(frozen=True)
class LoginForm:
    """The parts of a sign-in form. A two-step form has only `user` at first, and then only `password`."""

    user: Node | None
    password: Node | None
    submit: Node | None


def find_login_form(snapshot: Snapshot) -> LoginForm | None:
    """The page's sign-in form, if any. Forms that register an account or set a password are skipped."""
    fields = [node for node in snapshot.page.nodes if takes_text(node) and not node.hidden and _is_editable(node)]
    passwords = [node for node in fields if type_of(node) == "password"]
    entries = [node for node in fields if node not in passwords and not UNRELATED.search(_field_words(snapshot, node))]
    forms = []
    for password in passwords:
        scope = _form_around(snapshot, password)
        if sum(map(scope.contains, passwords)) == 1 and not _is_sign_up_form(snapshot, scope, password):
            near = [node for node in entries if scope.contains(node)]
            user = max(near, key=lambda node: _user_field_rank(snapshot, node, password), default=None)
            forms.append(LoginForm(user, password, _submit_button(snapshot, scope, password)))
    for user in entries if not forms else ():
        scope = _form_around(snapshot, user)
        alone = sum(map(scope.contains, fields)) == 1 and not user.closest("footer")
        if alone and USER.search(_field_words(snapshot, user)) and not _is_sign_up_form(snapshot, scope, user):
            forms.append(LoginForm(user, None, _submit_button(snapshot, scope, user)))
    return max(forms, key=lambda form: bool(form.submit and _label_matches(form.submit, LOGIN_TITLES)), default=None)


def sign_in_control(snapshot: Snapshot) -> Node | None:
    """A link or button that leads to the form."""
    return next(
        (node for node in visible_controls(snapshot) if any(map(SIGN_IN.fullmatch, control_labels(node)))), None
    )


def login_state_of(snapshot: Snapshot) -> LoginState:
    sign_outs = [node for node in snapshot.page.select("a, button, input, [role=menuitem]") if _signs_out(node)]
    if any(not node.hidden for node in sign_outs):
        return "in"
    if login_wall_on(snapshot):
        return "wall"
    # Some pages carry both links and hide one, while others keep the sign-out link in a closed menu.
    return "out" if sign_in_control(snapshot) else "in" if sign_outs else "plain"


def rejection_on(snapshot: Snapshot) -> str | None:
    """The phrase with which a page rejects credentials, such as "wrong password". No other page text is returned."""
    found = REJECTION.search(normalise_words(seen_text(snapshot.page.root, 3_000)))
    return found.group() if found else None


def _is_editable(node: Node) -> bool:
    return "disabled" not in node.attrs and "readonly" not in node.attrs and node.attrs.get("aria-hidden") != "true"


def _field_words(snapshot: Snapshot, field: Node) -> str:
    """A field's labels and naming attributes, as one normalised text."""
    attributes = [field.attrs.get(name, "") for name in ("name", "id", "autocomplete", "type")]
    return normalise_words(" ".join([*accessible_names(snapshot, field), *attributes]))


def _label_matches(control: Node, words: re.Pattern[str]) -> bool:
    return any(map(words.search, control_labels(control)))


def _form_around(snapshot: Snapshot, field: Node) -> Node:
    """The field's form or, with none, the smallest part of the page that also holds a button for it."""
    buttons = [
        node
        for node in visible_controls(snapshot)
        if _label_matches(node, LOGIN_TITLES) or _label_matches(node, CONTINUE)
    ]
    buttons = buttons or [node for node in visible_controls(snapshot) if submits(node)]
    holders = (node for node in field.ancestors() if any(map(node.contains, buttons)))
    return field.closest("form") or next(holders, snapshot.page.root)


def _is_sign_up_form(snapshot: Snapshot, scope: Node, field: Node) -> bool:
    """Whether the form registers an account, subscribes or resets a password.

    The button's label comes first, as some sign-in forms say `new-password` only to prevent autofill.
    """
    button = _submit_button(snapshot, scope, field)
    if button is not None and _label_matches(button, LOGIN_TITLES):
        return False
    purpose = normalise_words(" ".join(scope.attrs.get(name, "") for name in ("id", "name", "class", "action")))
    declared = field.attrs.get("autocomplete") == "new-password" or bool(SIGN_UP.search(purpose))
    return (declared and not LOGIN_TITLES.search(purpose)) or (button is not None and _label_matches(button, SIGN_UP))


def _user_field_rank(snapshot: Snapshot, field: Node, password: Node) -> tuple[bool, bool, bool, int]:
    """A sort key that is highest for the field most likely to take the user name."""
    declared = "username" in field.attrs.get("autocomplete", "")
    named = bool(USER.search(_field_words(snapshot, field)))
    return declared, named, field.index < password.index, -abs(field.index - password.index)


def _submit_button(snapshot: Snapshot, scope: Node, field: Node) -> Node | None:
    def rank(node: Node) -> tuple[bool, bool, bool]:
        return submits(node), _label_matches(node, LOGIN_TITLES), node.index > field.index

    buttons = [
        node
        for node in visible_controls(snapshot)
        if scope.contains(node) or node.attrs.get("form", 0) == scope.attrs.get("id")
        if submits(node)
        or (node.index > field.index and (_label_matches(node, LOGIN_TITLES) or _label_matches(node, CONTINUE)))
    ]
    buttons = [node for node in buttons if not _label_matches(node, OTHER_ACTIONS)]
    labelled = [node for node in buttons if _label_matches(node, LOGIN_TITLES) or _label_matches(node, CONTINUE)]
    return max(labelled or buttons, key=rank, default=None)


def _signs_out(node: Node) -> bool:
    if SIGN_OUT_ADDRESS.search(node.attrs.get("href", "")):
        return True
    return len(node.text) <= 40 and any(map(SIGN_OUT.match, control_labels(node)))
