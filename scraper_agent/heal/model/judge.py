"""The model as a judge of readings: it may break a near tie, and as a critic it may add doubt."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from scraper_agent.heal.evidence import counted
from scraper_agent.heal.model import prompt_parts as briefing
from scraper_agent.heal.model.answers import Criticism, Pick
from scraper_agent.heal.model.errors import BadReply
from scraper_agent.heal.model.outline import quoted, within
from scraper_agent.heal.model.session import Counsel
from scraper_agent.heal.policy import Look
from scraper_agent.heal.task import Quest
from scraper_agent.heal.tie_break import decided
from scraper_agent.induce.picks import RECORDS, Question, Reading
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import plain
from scraper_agent.verify.candidate import Candidate

RECORDS_REVIEWED = 3


class Arbiter:
    def __init__(self, counsel: Counsel) -> None:
        self._counsel, self._account = counsel, counsel.account

    async def settle(self, quest: Quest, look: Look) -> Candidate | None:
        """The best candidate, with the model's picks. A page is put to the model once."""
        memo = look.snapshot.memo
        if (self, quest) not in memo and self._counsel.available:
            self._account.censor.study(look.snapshot)
            memo[self, quest] = await decided(quest, look, partial(self._choose, quest, look.snapshot))
        settled: Candidate | None = memo.get((self, quest))
        return settled

    async def choose_label(self, quest: Quest, labels: Sequence[str]) -> str | None:
        """The tab that the model takes the goal to mean."""
        options = [(quoted(label, 60), "a tab") for label in labels]
        index = await self._agreed(quest, "the tab that holds the wanted data", options)
        return None if index is None else labels[index]

    async def objection(self, quest: Quest, snapshot: Snapshot, candidate: Candidate) -> str | None:
        """What the critic holds against a reading that passed every check."""
        self._account.censor.study(snapshot)
        lines = [
            f'Record {number}, {name}: "{text}" {where}'
            for number, row in enumerate(candidate.extraction.rows[:RECORDS_REVIEWED], 1)
            for name, text, where in briefing.sightings(row, snapshot, self._account.censor)
        ]

        def parts(tokens: int) -> dict[str, str]:
            return {"wanted": briefing.wanted(quest, tokens // 4), "records": "\n".join(within(lines, tokens // 2))}

        def accept(answer: Criticism) -> str | None:
            if not answer.wrong_field:
                return None
            if answer.wrong_field not in {field.name for field in quest.target.shape.fields}:
                raise BadReply("it names a field that does not exist")
            return f"the evaluator trusts it, but the critic doubts {answer.wrong_field}: {quoted(answer.thought, 300)}"

        return await self._counsel.ask("criticise", parts, Criticism, accept) if lines else None

    async def _choose(self, quest: Quest, snapshot: Snapshot, question: Question) -> Reading | None:
        options = [self._shown(snapshot, question.subject, reading.candidate) for reading in question.readings]
        subject = "the wanted list" if question.subject == RECORDS else f"the {question.subject}"
        index = await self._agreed(quest, subject, options)
        return None if index is None else question.readings[index]

    async def _agreed(self, quest: Quest, subject: str, options: list[tuple[str, str]]) -> int | None:
        """Models favour a position, so a pick counts only if it is made again with the options reversed."""
        first = await self._pick(quest, subject, options)
        if first is None or len(options) == 1:
            return first
        return first if await self._pick(quest, subject, options[::-1]) == len(options) - 1 - first else None

    async def _pick(self, quest: Quest, subject: str, options: list[tuple[str, str]]) -> int | None:
        def parts(tokens: int) -> dict[str, str]:
            lines = (f'Option {number}: "{value}" {where}' for number, (value, where) in enumerate(options, 1))
            return {"wanted": briefing.wanted(quest, tokens // 4), "options": "\n".join(lines), "subject": subject}

        def accept(answer: Pick) -> int | None:
            if answer.option is None:
                return None
            if not 1 <= answer.option <= len(options):
                raise BadReply("it picks an option that does not exist")
            if not _is_quote(answer.quote, options[answer.option - 1][0]):
                raise BadReply("its quote is not the value of the option that it picks")
            return answer.option - 1

        return await self._counsel.ask("pick", parts, Pick, accept)

    def _shown(self, snapshot: Snapshot, subject: str, candidate: Candidate) -> tuple[str, str]:
        """An option's value, and where it stands."""
        rows, censor = candidate.extraction.rows, self._account.censor
        if subject != RECORDS:
            seen = (sighting for row in rows for sighting in briefing.sightings(row, snapshot, censor))
            return next(((text, where) for name, text, where in seen if name == subject), ("", ""))
        first = ", ".join(text for row in rows[:1] for _, text, _ in briefing.sightings(row, snapshot, censor))
        title = briefing.heading_above(rows[0], snapshot, censor) if rows else ""
        return quoted(first, 60), f'is the first of {counted(len(rows), "record")} under the heading "{title}"'


def _is_quote(quote: str, value: str) -> bool:
    """The quote is never read as data. It shows that the pick is of this option, and not a number at random."""
    said, shown = plain(quote), plain(value)
    return bool(shown) and (said == shown or (len(shown) > 20 and said.startswith(shown[:20])))
