"""Noticing that a sign-in form is not the one that the last verified run used."""

from __future__ import annotations

from collections.abc import Sequence

from scraper_agent.fetch.access_repairs import VALIDATION, AccessRepairs
from scraper_agent.fetch.forms import accessible_names
from scraper_agent.fetch.login.form import LoginForm
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.printable import excerpt
from scraper_agent.reflection import Correction, Evidence, Reflection

PART = "login"


def describe_form(snapshot: Snapshot, form: LoginForm) -> str:
    """The form's fields and button, in words that stay the same from one visit to the next."""
    parts = {"user field": form.user, "password field": form.password, "button": form.submit}
    return ", ".join(f"{role} {_name(snapshot, node)}".rstrip() for role, node in parts.items() if node)


def note_form(repairs: AccessRepairs, seen: Sequence[str]) -> None:
    """`seen` is what a successful sign-in met on its way to the password. The first sign-in repairs nothing."""
    reflection = Reflection(
        observation="The sign-in form is not the one that the last verified run used.",
        cause="The site has moved or rebuilt its sign-in form.",
        correction=Correction(kind="login", instruction="Find the form by its fields and labels, and sign in there."),
        validation=VALIDATION,
        scope="target",
        evidence=tuple(Evidence(kind="control", detail=fact) for fact in seen),
    )
    repairs.note(PART, "\n".join(seen), reflection if repairs.knows(PART) else None)


def _name(snapshot: Snapshot, node: Node) -> str:
    names = [*accessible_names(snapshot, node)[:1], node.attrs.get("name", "")]
    steady = (name for name in names if name and not any(map(str.isdigit, name)))  # the others may be generated
    return " ".join(f'"{excerpt(name, 40)}"' for name in dict.fromkeys(steady))
