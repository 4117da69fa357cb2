"""The model as a critic: it reviews each accepted repair, and can only add doubt."""

from __future__ import annotations

from scraper_agent.heal.model import prompt_parts
from scraper_agent.heal.model.answers import Criticism
from scraper_agent.heal.model.errors import BadReply
from scraper_agent.heal.model.outline import lines_within, quoted
from scraper_agent.heal.model.session import ModelSession
from scraper_agent.heal.task import RepairTask
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.trial import Trial
from scraper_agent.verify.candidate import Candidate
from scraper_agent.verify.checks.picks import critic_doubt
from scraper_agent.verify.verdict import Doubt

RECORDS_REVIEWED = 3


class Critic:
    """Asks the model whether a repair's records look right. It is used if the target sets `model.critic`."""

    def __init__(self, session: ModelSession) -> None:
        self._session, self._stats = session, session.stats
        self.doubt: Doubt | None = None
        """Its latest objection to the page being repaired."""

    async def review(self, task: RepairTask, trial: Trial) -> None:
        """Adds the critic's doubt, if any, to an accepted trial.

        During a cooldown, its last objection still applies.
        """
        if not trial.accepted:
            return
        if not (self._session.cooling_down and self.doubt):
            self._session.cooling_down = False
            self.doubt = await self._ask(task, trial.page, trial.reading)
        if self.doubt:
            trial.reading.doubts.append(self.doubt)
            trial.conclusive = True

    async def _ask(self, task: RepairTask, snapshot: Snapshot, candidate: Candidate) -> Doubt | None:
        """The model's doubt about a candidate that passed every check, or None."""
        self._stats.redactor.note_redacted_text(snapshot)
        lines = [
            f'Record {number}, {name}: "{text}" {where}'
            for number, row in enumerate(candidate.extraction.rows[:RECORDS_REVIEWED], 1)
            for name, text, where in prompt_parts.field_values(row, snapshot, self._stats.redactor)
        ]

        def parts(tokens: int) -> dict[str, str]:
            return {
                "wanted": prompt_parts.wanted(task, tokens // 4),
                "records": "\n".join(lines_within(lines, tokens // 2)),
            }

        def accept(answer: Criticism) -> Doubt | None:
            if not answer.wrong_field:
                return None
            if answer.wrong_field not in {field.name for field in task.target.shape.fields}:
                raise BadReply("it names a field that does not exist")
            reason = quoted(answer.thought, 300)
            return critic_doubt(f"the evaluator trusts it, but the critic doubts {answer.wrong_field}: {reason}")

        return await self._session.ask("criticise", parts, Criticism, accept) if lines else None
