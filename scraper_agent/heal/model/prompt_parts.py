"""The parts of a prompt that tell what is wanted and what has been tried. Pure."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from scraper_agent.extract.result import Row
from scraper_agent.heal.model.budget import estimate_tokens
from scraper_agent.heal.model.outline import lines_within, quoted
from scraper_agent.page.node import Node
from scraper_agent.page.regions import HEADINGS
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.printable import excerpt
from scraper_agent.redactor import Redactor
from scraper_agent.reflection import Reflection
from scraper_agent.target.shape import Field
from scraper_agent.trial import Action, Turn
from scraper_agent.verify.task import PageTask

MOST_IN_FULL = 2
"""How many of the latest reflections are given in full."""
CONTEXT_LENGTH = 90


def wanted(task: PageTask, tokens: int, asked: Sequence[Field] | None = None) -> str:
    """The goal and the fields: all of the target's, unless only some are `asked`."""
    target = task.target
    fields = [
        f"{f.name} ({'list of ' * f.many}{f.kind}{': ' + excerpt(f.description, 160) if f.description else ''})"
        for f in (target.shape.fields if asked is None else asked)
    ]
    what = "a list of records" if task.is_list else "one record"
    lines = [
        f"Goal: {excerpt(target.goal or target.shape.description or 'Read the fields below', 400)}",
        f"Wanted: {what} with {', '.join(lines_within(fields, tokens))}",
    ]
    if task.template is None and target.examples:
        lines.append(f"Example: {excerpt(str(target.examples[0]), 200)}")
    return "\n".join(lines)


def last_good_record(task: PageTask, fields: Sequence[Field]) -> str:
    """One record of the last verified run, with the label that each value had. Empty if there was none."""
    profile, lines = task.profile, []
    for field in fields:
        value = (
            next((v for record in profile.records if (v := field.of(record)) is not None), None) if profile else None
        )
        if profile and value is not None and field.name in profile.fields:
            old = profile.fields[field.name].appearance
            text = quoted(str(value[0] if isinstance(value, list) and value else value), 80)
            count = f", the first of {len(value)}" if isinstance(value, list) else ""
            spelt = f', written "{quoted(old.samples[0], 40)}"' if field.kind not in ("text", "link") else ""
            label = f', labelled "{quoted(old.label or old.cue, 40)}"' if old.label or old.cue else ""
            lines.append(f'- {field.name}: "{text}"{count}{spelt}{label}\n')
    return f"In the last good run, perhaps of another item:\n<page>\n{''.join(lines)}</page>\n" if lines else ""


def summarise_reflections(reflections: Sequence[Reflection], tokens: int) -> str:
    """The latest two reflections in full, and the older ones as a list of what not to repeat.

    If that exceeds `tokens`, fewer are given in full.
    """
    for in_full in range(min(MOST_IN_FULL, len(reflections)), -1, -1):
        older, latest = reflections[: len(reflections) - in_full], reflections[len(reflections) - in_full :]
        failed = lines_within(dict.fromkeys(_short_text(reflection) for reflection in reversed(older)), tokens // 3)
        rule = [f"Rule: these did not help, so do not repeat them: {'; '.join(failed)}."] * bool(failed)
        text = "\n".join([*rule, *map(_full_text, latest)])
        if estimate_tokens(text) <= tokens:
            return text
    return ""


def steps(turns: Sequence[Turn], tokens: int) -> str:
    lines = [f"- {_describe_action(turn.action)}: {quoted(turn.observation, 120)}" for turn in reversed(turns)]
    return "\n".join(reversed(lines_within(lines, tokens))) or "none"


def _describe_action(action: Action) -> str:
    """An action in words, without its selector, which a model does not need."""
    name = action.element.text if action.element and action.verb == "click" else None
    return quoted(f'{action.verb} "{name or action.text}"' if name or action.enters else action.verb)


def field_values(row: Row, snapshot: Snapshot, redactor: Redactor) -> Iterator[tuple[str, str, str]]:
    """For each field of a record: its name, its text, and where it is on the page."""
    page = redactor.snapshot(snapshot).page
    for name, sources in redactor.row(row, snapshot).sources.items():
        if sources:
            first = sources[0]
            is_rendered = first.tree == "page" and page.nodes[first.node].tag != "meta"
            where = (
                _describe_place(page.nodes[first.node]) if is_rendered else f"in metadata, {quoted(first.selector, 60)}"
            )
            yield name, quoted(", ".join(source.raw for source in sources[:3]), 60), where


def heading_above(row: Row, snapshot: Snapshot, redactor: Redactor) -> str:
    nodes = redactor.snapshot(snapshot).page.nodes
    start = row.nodes[0].index if row.nodes and row.nodes[0] in snapshot.page.nodes else 0
    return quoted(next((n.text for n in reversed(nodes[:start]) if n.tag in HEADINGS and not n.hidden), ""), 60)


def _describe_place(node: Node) -> str:
    around = next((outer for outer in node.ancestors() if outer.text != node.text), None)
    near = (
        f', within "{quoted(around.text, CONTEXT_LENGTH)}"' if around and len(around.text) < 2 * CONTEXT_LENGTH else ""
    )
    return f"in {quoted(repr(node), 50)}{near}"


def _short_text(reflection: Reflection) -> str:
    correction = reflection.correction
    name = correction.text or (correction.element.text if correction.element else "")
    return quoted(f'{correction.kind} "{name}"' if name else correction.kind, 50)


def _full_text(reflection: Reflection) -> str:
    parts = (reflection.observation, reflection.cause, reflection.correction.instruction, reflection.validation)
    return "Earlier reflection. Seen: {} Cause: {} Correction: {} Check: {}".format(*(quoted(p, 300) for p in parts))
