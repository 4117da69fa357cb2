"""Reflexion: reflect on the failure, act on the correction, evaluate; until a plan is trusted or the cap is reached."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from scraper_agent.deliver.usage import Account
from scraper_agent.fetch.errors import Trouble
from scraper_agent.fetch.fetcher import Site
from scraper_agent.heal.actor import act
from scraper_agent.heal.builtin_policy import BuiltinPolicy
from scraper_agent.heal.policy import Policy
from scraper_agent.heal.reflector import BuiltinReflector, Reflector
from scraper_agent.heal.task import Quest
from scraper_agent.reflection import Reflection
from scraper_agent.trial import Trial

if TYPE_CHECKING:
    from scraper_agent.heal.memory.memory import Memory
    from scraper_agent.heal.model.cooldown import Oversight


@dataclass(frozen=True)
class Agent:
    site: Site
    policy: Policy = field(default_factory=BuiltinPolicy)
    reflector: Reflector = field(default_factory=BuiltinReflector)
    account: Account = field(default_factory=Account)
    memory: Memory | None = None
    oversight: Oversight | None = None
    """None without a model."""

    async def first_look(self, quest: Quest) -> Trial:
        """Trial 0 of a target that has no plan to replay."""
        trial = Trial(0, quest.url)
        await self.attempt(quest, trial, ())
        return trial

    async def heal(self, quest: Quest, trials: list[Trial], begun: Callable[[Trial], None]) -> Trial | None:
        """The trusted trial, if one comes. `trials` starts with the failed trial 0, and grows even if this raises."""
        with self.oversight.watching(quest, trials) if self.oversight else nullcontext():
            while len(trials) <= quest.target.limits.trials and not trials[-1].conclusive:
                if (reflection := await self.reflect(quest, trials)) is None:
                    break
                trials.append(trial := Trial(len(trials), quest.url, reflection))
                begun(trial)
                try:
                    await self.attempt(quest, trial, trials[:-1])
                except Trouble:
                    trials.pop()  # an outage or a block says nothing about the correction, and costs no trial
                    raise
                if self.memory:
                    self.memory.note(quest, trials)
                if trial.trusted:
                    return trial
        return None

    async def reflect(self, quest: Quest, trials: Sequence[Trial]) -> Reflection | None:
        """Never with a correction that has failed."""
        reflection = await self.reflector.reflect(quest, trials)
        failed = {trial.reflection.correction.identity for trial in trials if trial.reflection}
        return None if reflection is None or reflection.correction.identity in failed else reflection

    async def attempt(self, quest: Quest, trial: Trial, earlier: Sequence[Trial]) -> None:
        await self.site.persist(partial(act, self.site, quest, self.policy, trial, earlier))
        if self.oversight and not (quest.template is None and quest.target.examples):  # those vouch for themselves
            await self.oversight.criticise(quest, trial)

    def confirm(self) -> None:
        """To be called once the whole run has verified."""
        if self.memory:
            self.memory.confirm()
