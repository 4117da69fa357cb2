"""The model as a guide: it reflects on a failure, and chooses the next action where the built-in policy has none."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import chain
from weakref import WeakSet

from scraper_agent.extract.locate import find
from scraper_agent.heal.model import prompt_parts
from scraper_agent.heal.model.answers import NextAction, Thoughts
from scraper_agent.heal.model.budget import estimate_tokens
from scraper_agent.heal.model.errors import BadReply
from scraper_agent.heal.model.outline import Outline, lines_within, quoted
from scraper_agent.heal.model.session import ModelSession
from scraper_agent.heal.policy import ActorState, Move
from scraper_agent.heal.prompt_injection import looks_like_injection
from scraper_agent.heal.reflector import facts
from scraper_agent.heal.task import RepairTask
from scraper_agent.heal.validation import describe_validation
from scraper_agent.induce.selectors import boundaries_of, locator_for, path_to, selectors_for
from scraper_agent.page.controls import is_text_box
from scraper_agent.page.node import Node, squeeze
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import Locator
from scraper_agent.printable import excerpt
from scraper_agent.reflection import Correction, Evidence, Reflection, correction_for
from scraper_agent.trial import Action, Trial

LONGEST_TEXT = 300


class Navigator:
    """Asks the model for a reflection, or for the next action. It can only pick from a numbered list."""

    def __init__(self, session: ModelSession) -> None:
        self._session = session
        self._given_up = WeakSet[Snapshot]()
        """The pages on which the model has seen no way to the data."""

    async def step(self, state: ActorState) -> Move | None:
        """The model's next move, or None if it has none."""
        task, snapshot = state.task, state.now.snapshot
        if not self._may_ask(task, snapshot):
            return None
        outline = Outline(task, snapshot, self._session.stats.redactor)
        done = [turn.action for turn in state.turns] + [Action("click", end) for end in state.dead_ends]

        def parts(tokens: int) -> dict[str, str]:
            common = _common_parts(task, state.reflections, tokens) | {
                "steps": prompt_parts.steps(state.turns, tokens // 8)
            }
            return common | {"page": outline.render(tokens - estimate_tokens("".join(common.values())))}

        def accept(answer: NextAction) -> Move | None:
            action = self._action(answer, task, snapshot, outline, done)
            return Move(f"Model: {_safe_text(answer.thought)}", action) if action else None

        return await self._session.ask("act", parts, NextAction, accept, action=outline.actions)

    async def reflect(self, task: RepairTask, trials: Sequence[Trial]) -> Reflection | None:
        """The model's reflection on the page as it first loads, or None. It must cite evidence that exists."""
        first = trials[0]
        if first.snapshot is None or not self._may_ask(task, snapshot := first.snapshot):
            return None
        outline = Outline(task, snapshot, self._session.stats.redactor)
        earlier = [trial.reflection for trial in trials if trial.reflection]
        known, shown = list(dict.fromkeys([*facts(task, trials[-1]), *facts(task, first)])), list[Evidence]()

        def parts(tokens: int) -> dict[str, str]:
            lines = lines_within(
                (f"E{n}. {quoted(fact.detail, 160)}" for n, fact in enumerate(known[:8], 1)), tokens // 5
            )
            shown[:] = known[: len(lines)]
            common = _common_parts(task, earlier, tokens) | {"evidence": "\n".join(lines)}
            return common | {"page": outline.render(tokens - estimate_tokens("".join(common.values())))}

        def accept(answer: Thoughts) -> Reflection | None:
            if not answer.evidence or not all(1 <= number <= len(shown) for number in answer.evidence):
                raise BadReply("its reflection cites evidence that does not exist")
            action = self._action(answer, task, snapshot, outline, ())
            if action is None:
                return None
            correction = correction_for(action.verb, action.element, action.text).model_copy(update={"advised": True})
            if correction.identity in {reflection.correction.identity for reflection in earlier}:
                raise BadReply("that correction has already failed")
            return _reflection(answer, correction, [shown[number - 1] for number in dict.fromkeys(answer.evidence)])

        return await self._session.ask("reflect", parts, Thoughts, accept, action=outline.actions, evidence=shown)

    def _may_ask(self, task: RepairTask, snapshot: Snapshot) -> bool:
        return task.can_act and self._session.available and snapshot not in self._given_up

    def _action(
        self,
        answer: NextAction | Thoughts,
        task: RepairTask,
        snapshot: Snapshot,
        outline: Outline,
        done: Collection[Action],
    ) -> Action | None:
        """The action that the answer picks, or None if it gives up. Raises BadReply."""
        if not 1 <= answer.action <= len(outline.actions):
            raise BadReply("it picks an action that does not exist")
        chosen, text = outline.actions[answer.action - 1], squeeze(answer.text or "")
        if chosen == "give_up":
            self._given_up.add(snapshot)
            return None
        if not isinstance(chosen, Node):
            action = Action(chosen, advised=True)
        elif not is_text_box(chosen) and chosen.tag != "select":
            action = Action("click", locator_for(snapshot, chosen), advised=True)
        elif task.may_type(text):
            action = Action(
                "fill" if is_text_box(chosen) else "select", _field_locator(snapshot, chosen), text, advised=True
            )
        else:
            raise BadReply("only words of the goal may be typed or selected")
        if action in done:
            raise BadReply("that step has been taken already")
        return action


def _field_locator(snapshot: Snapshot, node: Node) -> Locator:
    """A locator for a form field that uses only its markup, because its name changes to its value once it is filled."""
    within = boundaries_of(snapshot, node)
    locators = (Locator(selector=selector, within=within) for selector in chain(selectors_for([node]), [path_to(node)]))
    return next((one for one in locators if find(snapshot, one) == [node]), locator_for(snapshot, node))


def _common_parts(task: RepairTask, reflections: Sequence[Reflection], tokens: int) -> dict[str, str]:
    return {
        "wanted": prompt_parts.wanted(task, tokens // 6),
        "reflections": prompt_parts.summarise_reflections(reflections, tokens // 5),
    }


def _reflection(answer: Thoughts, correction: Correction, cited: list[Evidence]) -> Reflection:
    observation, cause, validation = map(_safe_text, (answer.observation, answer.cause, answer.validation))
    if not (observation and cause and validation):
        raise BadReply("its reflection is incomplete")
    return Reflection(
        observation=observation,
        cause=f"Hypothesis: {cause.removeprefix('Hypothesis:').strip()}",
        correction=correction,
        validation=f"{describe_validation(correction)} The model expects: {validation}",
        scope=answer.scope,
        evidence=tuple(cited),
        author="model",
    )


def _safe_text(text: str) -> str:
    """The model's text, shortened. Raises BadReply if it contains a prompt injection."""
    if looks_like_injection(text):
        raise BadReply("it passes on orders from the page")
    return excerpt(squeeze(text), LONGEST_TEXT)
