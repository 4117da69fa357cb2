"""The Reflexion loop: reflect on the failure, act on the correction, verify, until a plan is accepted."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial

from scraper_agent.fetch.errors import FetchError
from scraper_agent.fetch.fetcher import Fetcher
from scraper_agent.heal.actor import act
from scraper_agent.heal.builtin_policy import BuiltinPolicy
from scraper_agent.heal.memory.memory import Memory
from scraper_agent.heal.model.cooldown import ModelCooldown
from scraper_agent.heal.model.critic import Critic
from scraper_agent.heal.policy import Policy
from scraper_agent.heal.reflector import BuiltinReflector, Reflector
from scraper_agent.heal.task import RepairTask
from scraper_agent.printable import sentences
from scraper_agent.reflection import Reflection
from scraper_agent.trial import Trial
from scraper_agent.verify.verdict import Verdict, no_records

STOPS_EVERY_PAGE = frozenset({"challenge", "rate_limited", "browser_crash", "sign_in"})


@dataclass(frozen=True)
class ReflexionLoop:
    """The loop and its parts. With the defaults it has no memory and no model."""

    fetcher: Fetcher
    policy: Policy = field(default_factory=BuiltinPolicy)
    reflector: Reflector = field(default_factory=BuiltinReflector)
    memory: Memory | None = None
    cooldown: ModelCooldown | None = None
    critic: Critic | None = None

    async def run(self, task: RepairTask, trials: list[Trial], on_trial: Callable[[Trial], None]) -> Trial | None:
        """The accepted trial, or None. `trials` starts with the failed trial 0, and keeps new ones even on an error."""
        with self.cooldown.around_repair(task, trials) if self.cooldown else nullcontext():
            while len(trials) <= task.target.limits.trials and not trials[-1].conclusive:
                if (reflection := await self.reflect(task, trials)) is None:
                    break
                trials.append(trial := Trial(len(trials), task.url, reflection))
                on_trial(trial)
                try:
                    await self.attempt(task, trial, trials[:-1])
                except FetchError:
                    trials.pop()  # an outage or a block says nothing about the correction, and costs no trial
                    raise
                if self.memory:
                    self.memory.note(task, trials)
                if trial.accepted:
                    return trial
        return None

    async def reflect(self, task: RepairTask, trials: Sequence[Trial]) -> Reflection | None:
        """The next reflection, or None if nothing is left to try. Its correction is never one that has failed."""
        reflection = await self.reflector.reflect(task, trials)
        failed = {trial.reflection.correction.identity for trial in trials if trial.reflection}
        return None if reflection is None or reflection.correction.identity in failed else reflection

    async def attempt(self, task: RepairTask, trial: Trial, earlier: Sequence[Trial]) -> None:
        """Has the ReAct actor fill in the trial."""
        try:
            await self.fetcher.retry(partial(act, self.fetcher, task, self.policy, trial, earlier))
        except FetchError as error:
            if trial.reflection is None or trial.address is None or error.kind in STOPS_EVERY_PAGE:
                raise
            # The target's own page loaded, so only this address is at fault.
            trial.plan, trial.verdict = None, Verdict([no_records(error.message)])
            trial.reflection = trial.reflection.with_result(False, sentences([error.message]))
            return
        # A plan that was learned from examples needs no critic.
        if self.critic and not (task.template is None and task.target.examples):
            await self.critic.review(task, trial)

    async def initial_trial(self, task: RepairTask) -> Trial:
        """Trial 0 of a target that has no plan to replay."""
        trial = Trial(0, task.url)
        await self.attempt(task, trial, ())
        return trial
