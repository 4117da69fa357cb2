"""Fixing a target from the page that its escalation saved."""

from __future__ import annotations

from dataclasses import dataclass, replace

from scraper_agent.crawl.last_run import LastRun
from scraper_agent.crawl.layout import Layout
from scraper_agent.crawl.working_plan import WorkingPlan
from scraper_agent.deliver.plan_diff import plan_id
from scraper_agent.deliver.report.case import CASE_FILE, Case, SavedTrial
from scraper_agent.errors import InvalidTarget
from scraper_agent.extract.records import extract
from scraper_agent.fleet.control import Fleet
from scraper_agent.induce.search import search_page
from scraper_agent.page.archive import load_snapshot
from scraper_agent.page.redaction import BLANK
from scraper_agent.plan import Plan
from scraper_agent.redactor import Redactor
from scraper_agent.store import Store, StoredRun
from scraper_agent.target.model import Target
from scraper_agent.target.parts import detail_page_target, later_page_target, list_page_target
from scraper_agent.trial import Trial
from scraper_agent.verify.task import PageTask
from scraper_agent.workbench.field_edits import with_fields_changed
from scraper_agent.workbench.picks import PagePicks, Preview, SavedPage, taught
from scraper_agent.workbench.proposals import keep_proposed_records
from scraper_agent.workbench.standing import FIXABLE, standing_of
from scraper_agent.workbench.target_files import OpenFile, TargetFiles


class SavedEscalation:
    """The pages that one run's report kept. Raises InvalidTarget if it has none."""

    def __init__(self, store: Store, run: StoredRun) -> None:
        self._store, self.run = store, run
        content = store.runs.file(run.run_id, CASE_FILE)
        case = Case.model_validate_json(content) if content else None
        if case is None or case.failure not in FIXABLE or not case.trials:
            raise InvalidTarget("This run kept no page to point at. Run the target again, and use that run.")
        self.case = case
        self.trials = [one for one in case.trials if one.steps is not None or not one.number] or case.trials[:1]

    def trial(self, number: int | None) -> SavedTrial:
        """By default the last one that stayed at the page's own address."""
        at_home = [one for one in self.trials if not one.address] or self.trials
        return next((one for one in self.trials if one.number == number), at_home[-1])

    def page(self, number: int | None) -> SavedPage:
        trial, file = self.trial(number), self._store.runs.file
        snapshot = load_snapshot(file(self.run.run_id, trial.snapshot) or b"")
        return SavedPage(snapshot, file(self.run.run_id, trial.screenshot) if trial.screenshot else None)


@dataclass
class Fix:
    """A fix that has been tried on the saved page, and not stored yet. Make it with `try_fix`."""

    escalation: SavedEscalation
    picks: PagePicks
    target: Target
    """With the changes to its fields."""
    edit: tuple[OpenFile, str] | None
    """The file and its new text, if fields change."""
    plan: WorkingPlan
    preview: Preview
    usual_count: int | None
    """How many records the page had in the last verified run, if that is known."""

    def propose(self, store: Store) -> str:
        """Stores the plan for a person to approve, and returns its id. Raises InvalidTarget or Busy."""
        with store.lock(self.target.name):
            self._check(store)
            return self._propose(store)

    def save(self, store: Store, files: TargetFiles) -> None:
        """Puts the plan in force, for the next run to verify. Raises InvalidTarget, NotAllowed or Busy."""
        with store.lock(self.target.name):
            self._check(store)
            if self.edit:
                files.replace(*self.edit)
            with store.transaction():
                self._propose(store)
                store.plans.approve(self.target.name)
                store.decisions.answer(self.target.name, "approved", store.runs.history(self.target.name, 1)[0].run_id)

    def _check(self, store: Store) -> None:
        if standing_of(store, self.escalation.run) in ("answered", "resolved"):
            raise InvalidTarget("The target has been fixed, or has run well, since this page was saved.")
        if not self.preview.may_be_saved:
            raise InvalidTarget(" ".join(["These records fail the target's checks.", *self.preview.problems[:3]]))

    def _is_corrected(self, layout: Layout) -> bool:
        """Whether a layout reads, for a field that was pointed at, what the person has just said that it is not."""
        shape, picked = (
            replace(self.target.shape, fields=tuple(self.preview.fields)),
            {name for one in self.picks.examples for name in one},
        )
        old = extract(shape, layout.template, self.preview.page.snapshot).records
        values = (
            ([*map(field.of, old)], [*map(field.of, self.preview.records)])
            for field in shape.fields
            if field.name in picked
        )
        return any(value is not None and value not in new for read, new in values for value in read)

    def _propose(self, store: Store) -> str:
        case, target, saved = self.escalation.case, self.target, self.escalation.trial(self.picks.trial)
        part = self.plan.detail if case.is_detail else self.plan
        reading, snapshot = self.preview.search.best, self.preview.page.snapshot
        assert reading is not None
        old = next(iter(part.replayed()), None)
        steps = saved.steps if saved.steps is not None else old.steps if old else ()
        trial = Trial(1, case.url, plan=Plan(steps=steps, templates=(reading.template,)), candidates=[reading])
        trial.snapshot, trial.verdict = snapshot, reading.verdict
        if any(self.picks.examples):  # as with any new example, what was known of the fields no longer counts
            part.layouts, old = [one for one in part.layouts if one.template != reading.template], None
            part.layouts = [one for one in part.layouts if not self._is_corrected(one)]
        part.adopt(trial, old)
        has_moved = saved.address or any(doubt.kind == "redirect" for doubt in reading.doubts)
        if has_moved and case.url in target.urls and BLANK not in snapshot.url:
            part.moved[case.url] = snapshot.url
        plan, profiles = self.plan.final()
        with store.transaction():
            run_id = self.escalation.run.run_id
            store.plans.propose(target.name, plan, run_id=run_id, teaching=target.teaching, profiles=profiles)
            keep_proposed_records(store, target.name, self.preview.records)
        return plan_id(plan)


def try_fix(store: Store, fleet: Fleet, files: TargetFiles, run: StoredRun, picks: PagePicks) -> Fix:
    """Learns from the picks on the saved page. Raises InvalidTarget or NotAllowed."""
    escalation, target, edit = SavedEscalation(store, run), fleet.load(run.target), None
    case, page, stored = escalation.case, escalation.page(picks.trial), store.plans.current(run.target)
    if stored and stored.teaching != target.teaching and (target.examples or target.selectors):
        stored = None  # the run was learning afresh
    if case.is_detail and stored is None:
        raise InvalidTarget("The list has no plan yet. Give its detail fields in the `examples` of the target file.")
    may_be_detail = case.failure == "budget" or case.trials[0].steps is None
    if target.detail and may_be_detail and not case.is_detail and case.url not in case.contract.urls:
        raise InvalidTarget("This run did not note whether its page is a list or a detail page. Run the target again.")
    if picks.optional or picks.dropped:
        files.require_writing()
        assert target.path is not None
        is_list = stored.plan.templates[0].records is not None if stored else target.shape.many
        old = files.open(target.path)
        edit = old, with_fields_changed(old.text, target, picks.optional, picks.dropped, is_list=is_list)
        target = files.check(old.path, edit[1], old)
    if target.sitemap:
        target = target.model_copy(update={"urls": case.contract.urls})
    listed, details = list_page_target(target), detail_page_target(target)
    redactor = Redactor(target.redact, target.secrets)
    plan = WorkingPlan(listed, stored, redactor, details)
    part = details if case.is_detail else listed if case.url in target.urls else later_page_target(listed)
    layout = next(iter((plan.detail if case.is_detail else plan).replayed()), None)
    last_run = LastRun(
        {} if case.is_detail else store.runs.last_good_files(run.target), (), stored.version if stored else None
    )
    task = last_run.add_history(PageTask(_shaped_as(part, layout), case.url, case.url), redactor)
    known = search_page(
        replace(task, template=layout.template, profile=layout.profile) if layout else task, page.snapshot
    )
    search = taught(task, page, picks, known)
    usual_count = last_run.count if len(target.urls) == 1 and target.pages == 1 else None
    return Fix(escalation, picks, target, edit, plan, Preview(page, part.shape.fields, search), usual_count)


def _shaped_as(target: Target, layout: Layout | None) -> Target:
    """A page that was a list stays one, and so does a page that was one record."""
    if layout is None or not target.may_be_single:
        return target
    shape = replace(target.shape, many=layout.template.records is not None)
    return target.model_copy(update={"shape": shape, "may_be_single": False})
