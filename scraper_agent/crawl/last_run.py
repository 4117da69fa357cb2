"""What the last verified run knew about a page, and the changes that a passing plan would not notice. Pure."""

from __future__ import annotations

from dataclasses import dataclass

from scraper_agent.crawl.working_plan import Variant
from scraper_agent.deliver.sample import Sample
from scraper_agent.extract.locate import name_of
from scraper_agent.heal.task import Quest
from scraper_agent.plan import Step
from scraper_agent.redactor import Censor
from scraper_agent.target.model import Target
from scraper_agent.target.parts import projected
from scraper_agent.target.shape import Record
from scraper_agent.trial import Trial
from scraper_agent.verify.checks.tabs import Hints, contradicts, named_tab, same_label, selected, tabs_around
from scraper_agent.verify.verdict import Finding


@dataclass(frozen=True)
class Precedent:
    target: Target
    censor: Censor
    sample: Sample | None
    """None unless the plan in force is the one that the last verified run used."""
    last_count: int | None

    def quest(self, url: str, address: str, variant: Variant | None, steps: tuple[Step, ...]) -> Quest:
        target, sample, key = self.target, self.sample, self.censor.text(url)
        pressed = [step.element.text for step in steps if step.purpose == "reveal" and step.element]
        described = (f"{field.name.replace('_', ' ')} {field.description}" for field in target.shape.fields)
        hints = Hints(
            labels=tuple(filter(None, [sample.tabs.get(key) if sample else None, *pressed])),
            goal=" ".join([target.goal, target.shape.description, *described]),
            records=self._first_records() if url == target.urls[0] else (),
            wording=frozenset(sample.wording if sample else ()),
        )
        template, profile = (variant.template, variant.profile) if variant else (None, None)
        landing = sample.landings.get(key) if sample else None
        return Quest(target, url, address, template, profile, steps, hints, self.last_count, landing)

    def _first_records(self) -> list[Record]:
        """Those that verified runs read on the first page, as that page showed them."""
        rows, endings = (self.sample.rows, self.sample.endings) if self.sample else ([], [])
        records = [row.record for row in rows[: endings[0].page_size if endings else None]]
        return [projected(self.target.shape.fields, record) for record in records] if self.target.detail else records

    def other_tab(self, quest: Quest, trial: Trial) -> Finding | None:
        """The old selectors read any tab's list equally well, so a page that opens on another tab is a change."""
        if self.sample is None or trial.best is None or trial.snapshot is None:
            return None
        if any(step.action == "click" and step.purpose == "reveal" for step in quest.steps):
            return None
        tabs = tabs_around(trial.snapshot, trial.best.extraction)
        now, before = selected(tabs) or "", self.sample.tabs.get(self.censor.text(quest.url))
        if not tabs or (before is not None and same_label(now, before)):
            return None
        named = named_tab(tabs, quest.hints)
        if named is not None:
            right = name_of(named) == now
        else:  # labels may simply change, as dates do; tabs that are new need a look unless nothing else changed
            unchanged = trial.best.extraction.records[: len(quest.hints.records)] == list(quest.hints.records)
            right = (before is not None or unchanged) and not contradicts(now, quest.hints)
        was = f'verified runs read "{before}"' if before else "verified runs saw no such tabs"
        labels = ", ".join(f'"{name_of(tab)}"' for tab in tabs)
        opened = f'"{now}"' if now else "one"
        return (
            None if right else Finding("discontinuity", f"The records are under {opened} of the tabs {labels}; {was}")
        )
