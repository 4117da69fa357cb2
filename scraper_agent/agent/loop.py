"""Reflexion: reflect on the failure, act on the correction, evaluate; until a plan is trusted or the cap is reached."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from scraper_agent.agent.actor import act
from scraper_agent.agent.builtin import BuiltinPolicy
from scraper_agent.agent.policy import Policy
from scraper_agent.agent.quest import Quest
from scraper_agent.agent.reflector import BuiltinReflector, Reflector
from scraper_agent.agent.site import Site
from scraper_agent.agent.trial import Trial
from scraper_agent.web.trouble import Trouble


@dataclass(frozen=True)
class Agent:
    site: Site
    policy: Policy = field(default_factory=BuiltinPolicy)
    reflector: Reflector = field(default_factory=BuiltinReflector)

    async def first_look(self, quest: Quest) -> Trial:
        """Trial 0 of a target that has no plan to replay."""
        trial = Trial(0, quest.url)
        await self.site.persist(partial(act, self.site, quest, self.policy, trial))
        return trial

    def confirm(self) -> None:
        """To be called once the whole run has verified."""

    async def heal(self, quest: Quest, trials: list[Trial], begun: Callable[[Trial], None]) -> Trial | None:
        """The trusted trial, if one comes. `trials` starts with the failed trial 0, and grows even if this raises."""
        while len(trials) <= quest.target.limits.trials and not trials[-1].conclusive:
            reflection = await self.reflector.reflect(quest, trials)
            failed = {trial.reflection.correction.identity for trial in trials if trial.reflection}
            if reflection is None or reflection.correction.identity in failed:
                break
            trial = Trial(len(trials), quest.url, reflection)
            trials.append(trial)
            begun(trial)
            try:
                await self.site.persist(partial(act, self.site, quest, self.policy, trial, trials[:-1]))
            except Trouble:
                trials.pop()  # an outage or a block says nothing about the correction, and costs no trial
                raise
            if trial.trusted:
                return trial
        return None
