import asyncio
import gzip
import io
import json
import subprocess
import sys

import pytest
from loguru import logger

import scraper_agent
from fixtures_sites import Fault
from scraper_agent.crawl.last_run import LastRun
from scraper_agent.runner.entry import execute
from scraper_agent.runner.options import RunOptions
from scraper_agent.store import Store

PRODUCTS = """\
urls: [{}]
schema:
  type: object
  required: [name, price]
  properties: {{name: {{type: string}}, price: {{type: number}}}}
examples: [{{name: Copper kettle, price: 41}}]
"""
NAMES = ["Copper kettle", "Steel teapot", "Glass carafe", "Oak tray", "Linen cloth"]
LIST = """<main><h1>Pricing</h1>{}<ul>
  <li class="plan"><h3>Starter</h3><span class="price">$29</span></li>
  <li class="plan"><h3>Pro</h3><span class="price">$79</span></li>
  <li class="plan"><h3>Team</h3><span class="price">{}</span></li>
</ul></main>"""


def product(number, layout="usual"):
    name, price = NAMES[number], 41 + number
    if layout == "usual":
        return f'<main><h1 class="name">{name}</h1><p>Price: <span class="price">${price}</span></p></main>'
    return (
        f'<article><h1 class="product-name">{name}</h1><div>Price: <b class="sale-price">${price}</b></div></article>'
    )


@pytest.fixture
def catalogue(page_job):
    urls = ", ".join(f"http://127.0.0.1:8000/p/{number}" for number in range(len(NAMES)))
    routes = {f"/p/{number}": product(number) for number in range(len(NAMES))}
    return page_job("", "output: out.jsonl\nretry: {attempts: 1}\n", routes, PRODUCTS.format(urls)), routes


def test_urls_come_in_order_and_each_kind_of_page_keeps_its_template(catalogue):
    job, routes = catalogue
    truth = [{"name": name, "price": 41 + number} for number, name in enumerate(NAMES)]
    job.site.inject(Fault(stall=0.5), path="/p/1")
    assert job.learn().records == truth
    job.show("", routes | {f"/p/{number}": product(number, "other") for number in (1, 3)})

    healed, again = job.run(), job.run()

    assert (healed.status, healed.trials, healed.records) == ("healed", 1, truth)
    assert (again.status, again.trials, again.plan_version, again.records) == ("ok", 0, 2, truth)


def test_nothing_is_published_or_stored_unless_every_page_verifies(catalogue, tmp_path):
    job, _ = catalogue
    job.site.inject(Fault(503), path="/p/3")

    result = job.run()

    assert (result.status, result.records, result.plan_version) == ("unavailable", [], None)
    assert not (tmp_path / "out.jsonl").exists()


def test_the_summary_the_stream_and_the_sample_describe_the_run(job, run_async, tmp_path):
    job, stream, seen = job("pricing"), io.StringIO(), []
    options = RunOptions(summary=tmp_path / "summary.json", stream=stream, progress=seen.append)

    run_async(execute(job.target, options))

    summary = json.loads(options.summary.read_text())
    assert summary | {"run_id": "", "started_at": "", "seconds": 0} == {
        **{"format_version": 1, "run_id": "", "target": "pricing", "started_at": "", "seconds": 0},
        **{"status": "learned", "plan_version": 1, "records": 3, "trials": 0, "model_calls": 0, "tokens": 0},
        **{"reflections": [], "lessons_used": [], "warnings": [], "failure": None, "report": None},
        **{"cost": None, "paging": [], "held": [], "browser_pages": 1, "http_pages": 0, "unchanged_pages": 0},
    }
    assert [json.loads(line) for line in stream.getvalue().splitlines()] == job.site.records
    assert [progress.phase for progress in seen] == ["learning", "publishing"]
    with Store(tmp_path / ".scrape") as store:
        kept = LastRun(store.runs.last_good_files("pricing")).for_report()
    assert kept.screenshot.startswith(b"\x89PNG")
    assert kept.snapshot.page.nodes[kept.sample.rows[0].sources["plan"][0].node].text == "Starter"


def test_a_dry_run_stores_nothing(job, tmp_path):
    job = job("pricing", "output: out.jsonl\n")

    assert job.run(dry_run=True).records == job.site.records
    assert list(tmp_path.iterdir()) == [job.target]


def test_a_held_target_is_busy(job, tmp_path):
    job = job("pricing")
    with Store(tmp_path / ".scrape") as store, store.lock("pricing"):
        result = job.run()

    assert (result.status, result.exit_code, job.site.requests) == ("busy", 5, [])


def test_an_invalid_target_raises_in_python_and_still_gets_a_summary(run_async, tmp_path):
    with pytest.raises(scraper_agent.InvalidTarget, match="url"):
        scraper_agent.run({"examples": [{"a": 1}]})

    run_async(execute(tmp_path / "absent.yaml", RunOptions(summary=tmp_path / "summary.json")))

    summary = json.loads((tmp_path / "summary.json").read_text())
    assert (summary["status"], summary["target"], summary["failure"]["kind"]) == ("invalid", "absent", "invalid")


@pytest.mark.full
def test_an_output_that_cannot_be_written_stores_no_plan(job, tmp_path):
    job = job("pricing")

    with pytest.raises(scraper_agent.MachineError):
        job.run(output=job.target / "out.jsonl")

    with Store(tmp_path / ".scrape") as store:
        assert store.plans.current("pricing") is None


def test_a_cancelled_run_writes_its_summary_and_lets_go(job, run_async, tmp_path):
    job = job("pricing")
    job.site.inject(Fault(stall=60))

    async def cancel_then_run():
        task = asyncio.create_task(execute(job.target, RunOptions(summary=tmp_path / "summary.json")))
        while not any(request.path == "/pricing" for request in job.site.requests):
            await asyncio.sleep(0.05)
        task.cancel()
        await asyncio.wait([task])
        return scraper_agent.run(job.target)  # blocking, inside a running loop

    assert run_async(cancel_then_run()).status == "learned"
    assert json.loads((tmp_path / "summary.json").read_text())["status"] == "error"


def test_invalid_records_are_set_aside_within_max_invalid(page_job, tmp_path):
    extra = "selectors: {record: .plan, fields: {plan: h3, price: .price}}\nchecks: {max_invalid: 0.5}\n"
    job = page_job(LIST.format("", "Ask us"), extra + "output: out.jsonl\n")

    result = job.learn()

    assert [record["plan"] for record in result.records] == ["Starter", "Pro"]
    assert json.loads((tmp_path / "out.rejects.jsonl").read_text())["record"] == {"plan": "Team"}
    assert any("out.rejects.jsonl" in warning for warning in result.warnings)


@pytest.mark.full
@pytest.mark.parametrize(("least", "status"), [(0, "ok"), (1, "escalated")])
def test_an_honestly_empty_list_is_never_repaired(page_job, least, status):
    job = page_job(LIST.format("", "$99"), f"examples: [{{plan: Pro, price: 79}}]\nchecks: {{min_records: {least}}}\n")
    job.learn()
    job.show("<main><h1>Pricing</h1><p>No results found.</p><ul></ul></main>")

    result = job.run()

    assert (result.status, result.records, result.plan_version, result.trials) == (status, [], 1, 0)


def test_secrets_and_redacted_parts_are_neither_stored_nor_logged(page_job, monkeypatch, tmp_path):
    monkeypatch.setenv("ACME_TOKEN", "tok-93417xyz")
    menu = '<div class="account"><button>Quillon Marsh</button></div>'
    job = page_job(LIST.format(menu, "$99"), "examples: [{plan: Pro, price: 79}]\nredact: [.account]\n")
    job.edit("/page", "/page?token=${ACME_TOKEN}")
    log = io.StringIO()
    sink = logger.add(log, level="DEBUG")
    logger.enable("scraper_agent")
    try:
        job.site.inject(Fault(503))
        job.learn()
        job.show(f"<main><h1>Pricing</h1>{menu}<p>Call us.</p></main>")
        result = job.run()
    finally:
        logger.disable("scraper_agent")
        logger.remove(sink)

    snapshots = [gzip.decompress(path.read_bytes()) for path in tmp_path.rglob("*.gz")]
    assert (result.status, bool(snapshots), "trial 1" in log.getvalue()) == ("escalated", True, True)
    for kept in (log.getvalue().encode(), result.summary.model_dump_json().encode(), job.stored(), *snapshots):
        assert b"tok-93417xyz" not in kept
        assert b"Quillon" not in kept


def test_importing_the_package_loads_no_heavy_library():
    code = "import sys, scraper_agent; print({'playwright', 'sqlalchemy', 'pydantic'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip() == "set()"


def test_a_screenshot_from_before_redact_was_set_is_not_kept(job, tmp_path):
    job = job("pricing")
    job.learn()
    with Store(tmp_path / ".scrape") as store:
        bare = LastRun(store.runs.last_good_files("pricing")).for_report().screenshot
    job.target.write_text(job.target.read_text() + "redact: [h1]\n")

    assert job.run().status == "ok"

    with Store(tmp_path / ".scrape") as store:
        assert LastRun(store.runs.last_good_files("pricing")).for_report().screenshot != bare
