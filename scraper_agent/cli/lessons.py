"""`scrape lessons`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from scraper_agent.cli.options import (
    DefaultCommandGroup,
    TargetArgs,
    json_option,
    state_option,
    target_args,
    with_target_args,
)
from scraper_agent.cli.terminal import say, say_json, say_table
from scraper_agent.errors import InvalidTarget
from scraper_agent.printable import counted, format_time

if TYPE_CHECKING:
    from scraper_agent.heal.memory.lesson import Lesson

JSON_KEYS = {"format_version", "scope", "subject", "state", "moves", "sources", "successes", "missed_by", "updated_at"}
"""The keys of a lesson that --json prints. The others are internal, and may change."""

target_option = click.option("--target", metavar="FILE", help="A target file, whose state is meant.")


@click.group(cls=DefaultCommandGroup, default_command="list")
def lessons() -> None:
    """List, show and forget what repairs have taught.

    `list` may be left out.
    """


@lessons.command("list")
@with_target_args
@json_option
def list_lessons(args: TargetArgs, as_json: bool) -> None:
    """List the lessons: all, or those that concern one target."""
    found = _lessons(args)[1]
    if as_json:
        return say_json([_as_json(lesson) for lesson in found])
    if not found:
        return say("No lessons yet. Each verified repair leaves one.")
    rows = [(one.id, one.state, _scope(one), one.successes, format_time(one.updated_at), one.advice) for one in found]
    return say_table(["Lesson", "State", "Scope", "Repairs", "Updated", "Advice"], rows)


@lessons.command()
@click.argument("lesson_id", metavar="ID")
@target_option
@state_option
@json_option
def show(lesson_id: str, target: str | None, state: str | None, as_json: bool) -> None:
    """Show a lesson, and the runs that taught it."""
    lesson = _by_id_prefix(_lessons(target_args(target, state=state))[1], lesson_id)
    if as_json:
        return say_json(_as_json(lesson))
    say(f"Lesson {lesson.id}: {lesson.state}\n", bold=True)
    rows = [
        ("Scope", _scope(lesson)),
        ("Symptoms", ", ".join(lesson.symptoms) or None),
        ("Advice", lesson.advice),
        *(("Moved", f"{old} -> {new}") for old, new in lesson.moves.items()),
        ("Route found by", "a model" if lesson.advised else "the built-in policy"),
        ("Repairs", lesson.successes),
        ("Did not help", ", ".join(lesson.missed_by) or None),
        ("Expires", format_time(lesson.expires_at)),
    ]
    say_table(["", ""], rows)
    say()
    return say_table(
        ["Target", "Run", "Time"], [(one.target, one.run_id, format_time(one.at)) for one in lesson.sources]
    )


@lessons.command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--all", "everything", is_flag=True, help="Every lesson, or with --target those that concern it.")
@target_option
@state_option
def forget(ids: tuple[str, ...], everything: bool, target: str | None, state: str | None) -> None:
    """Forget lessons. Plans stay as they are."""
    from scraper_agent.heal.memory.lesson_store import LessonStore
    from scraper_agent.store import Store

    if bool(ids) == everything:
        raise click.UsageError("Name the lessons to forget, or give --all.")
    where, found = _lessons(target_args(target, state=state))
    chosen = found if everything else [_by_id_prefix(found, one) for one in dict.fromkeys(ids)]
    if chosen:
        with Store(where) as store:
            for lesson in chosen:
                LessonStore(store.notes).forget(lesson)
    say(f"Forgot {counted(len(chosen), 'lesson')}.")


def _lessons(args: TargetArgs) -> tuple[Any, list[Lesson]]:
    """The state's location, and its lessons."""
    from scraper_agent.cli.lookup import TARGET_SUFFIXES, open_state
    from scraper_agent.heal.memory.lesson_store import LessonStore
    from scraper_agent.store import state_for
    from scraper_agent.target.load import load_target

    with open_state(args) as (store, name):
        lesson_store, named = LessonStore(store.notes), args.target or ""
        if name is None or (name == named and not named.lower().endswith(TARGET_SUFFIXES)):
            return args.state or ".scrape", lesson_store.for_target(name) if name else lesson_store.lessons()
        target = load_target(named)
        return state_for(target, args.state), lesson_store.for_target(name, target.urls[0])


def _by_id_prefix(found: list[Lesson], start: str) -> Lesson:
    """The lesson whose id begins with `start`. Raises InvalidTarget unless there is exactly one."""
    matches = [lesson for lesson in found if start and lesson.id.startswith(start)]
    if len(matches) != 1:
        raise InvalidTarget(f"{counted(len(matches), 'lesson')} with the id {start!r}. See `scrape lessons`.")
    return matches[0]


def _scope(lesson: Lesson) -> str:
    return f"{lesson.scope} {lesson.subject}".strip()


def _as_json(lesson: Lesson) -> dict[str, Any]:
    return {"id": lesson.id, "advice": lesson.advice, **lesson.model_dump(mode="json", include=JSON_KEYS)}
