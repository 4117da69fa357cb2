"""A learned list of furniture and the pages that it fails on, with no browser."""

from scraper_agent.heal.reflector import BuiltinReflector
from scraper_agent.heal.task import RepairTask
from scraper_agent.induce.search import second_opinion
from scraper_agent.page.markup import parse_html
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.trial import Trial
from scraper_agent.verify.gate import verify_replay
from scraper_agent.verify.task import PageTask, TabHints
from tests.induce.pages import URL, each, learned, page, records, schema
from tests.loops import run_in_thread

STOCK = [("Alder", 240), ("Birch", 85), ("Cedar", 610), ("Douglas", 129), ("Elm", 455), ("Fir", 72)]
REPRICED = [("Alder", 250), ("Birch", 85), ("Cedar", 590), ("Douglas", 135), ("Elm", 460), ("Fir", 70)]
CHEAPER = [(name, price * 2 // 3) for name, price in STOCK]
OTHERS = [("Halo", 140), ("Nimbus", 95), ("Orbit", 310), ("Prism", 229), ("Quartz", 155), ("Ray", 82)]


def cards(rows, name="card"):
    card = f'<div class="{name}"><h3>{{}}</h3><p class="price">${{}}</p></div>'
    return f'<div class="{name}s">{each(card, rows)}</div>'


def snapshot(main, path="/list"):
    return Snapshot(URL.replace("/list", path), parse_html(page(main)), styled=False)


def task_for(heading="Furniture", goal="", **keys):
    """The task of repairing a target that last read STOCK under this heading."""
    main = f"<h1>{heading}</h1>{cards(STOCK)}"
    keys = {"schema": schema(name="text", price="number"), "examples": records("name price", STOCK[:2])} | keys
    job, read = learned(page(main), goal=goal, **keys)
    task = PageTask(job.target, URL, URL, job.template, job.profile, hints=TabHints(goal=goal, records=read))
    return RepairTask.of(task, last_good=snapshot(main))


def replayed(task, main):
    """Trial 0, on this page."""
    seen = snapshot(main)
    reading = verify_replay(task, task.template, task.profile, seen, second_opinion)
    return Trial(0, URL, snapshot=seen, candidates=[reading], verdict=reading.verdict)


def reflect(task, *trials):
    return run_in_thread(BuiltinReflector().reflect(task, trials))
