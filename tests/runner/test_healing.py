import json
from pathlib import Path

import pytest

from fixtures_sites import Reply
from fixtures_sites.obstacles import behind_consent, behind_tab
from fixtures_sites.sites import pricing
from scraper_agent import InvalidTarget
from scraper_agent.runner.approval import approve
from scraper_agent.store import Store
from scraper_agent.target.load import load_target

EXAMPLE = "examples: [{plan: Starter, price: 29}]\n"
OLD = {"Starter": 29, "Pro": 79, "Enterprise": 199}
NEW = {"Starter": 35, "Pro": 89, "Enterprise": 249}
OTHER = {"Starter": 28, "Pro": 71, "Enterprise": 190}


def cards(prices):
    rows = (
        f'<div class="card"><h3>{name}</h3><span class="price">${price}</span></div>' for name, price in prices.items()
    )
    return f'<div class="plans">{"".join(rows)}</div>'


def page(content):
    return f"<main><h1>Pricing</h1>{content}</main>"


def records(prices):
    return [{"plan": name, "price": price} for name, price in prices.items()]


def tabs(**panels):
    """The first is open. Each draws its list into one shared panel."""
    buttons = "".join(
        f'<button role="tab" aria-selected="{str(not index).lower()}" onclick="pick(this)">{label}</button>'
        for index, label in enumerate(panels)
    )
    return page(f"""<div role="tablist">{buttons}</div><div id="panel">{next(iter(panels.values()))}</div><script>
      function pick(chosen) {{
        for (const tab of chosen.parentNode.children) tab.setAttribute("aria-selected", tab === chosen);
        setTimeout(() => panel.innerHTML = {json.dumps(panels)}[chosen.textContent], 100);
      }}</script>""")


def plan_of(job):
    with Store(job.target.parent / ".scrape") as store:
        return store.plans.current(job.target.stem).plan


def test_a_move_into_a_frame_is_explained_and_healed(job):
    job = job("pricing")
    job.learn()
    job.site.switch("iframe")

    result = job.run()

    assert (result.status, result.trials, result.records) == ("healed", 1, records(OLD))
    (reflection,) = result.reflections
    assert (reflection.correction.kind, reflection.held) == ("enter", True)
    assert "iframe" in reflection.cause
    assert "matches 0 visible elements (3 across a frame or shadow boundary)" in reflection.observation
    assert any(fact.kind == "frame" and "/embed/plans" in fact.detail for fact in reflection.evidence)


def test_a_wall_a_tab_a_frame_and_late_rendering_heal_together(job):
    job = job("pricing")
    job.learn()
    buried = behind_consent(behind_tab(pricing.framed(pricing.late(pricing.LATER)), "Plans", pricing.OVERVIEW))
    job.site.version = pricing.version(buried, pricing.LATER, ())

    result = job.run()

    assert (result.status, result.records) == ("healed", pricing.LATER)
    assert [step.purpose for step in plan_of(job).steps if step.action == "click"] == ["consent", "reveal"]
    assert {request.path for request in job.site.requests if "choice" in request.path} == {"/consent?choice=reject"}


@pytest.mark.full
@pytest.mark.parametrize("astray", ["/missing", "/login"])
def test_a_control_that_leads_off_the_page_is_not_pressed_twice(page_job, astray):
    job = page_job(page(cards(OLD)), EXAMPLE)
    job.learn()
    lure = f"<button onclick='location = `{astray}`'>See plan prices</button>"
    opener = f"<button onclick='shown.innerHTML = `{cards(NEW)}`'>More</button><div id='shown'></div>"
    job.show(page(lure + opener), {"/login": '<h1>Sign in</h1><form><input name="user"><input type="password"></form>'})

    result = job.run()

    assert (result.status, result.trials, result.records) == ("healed", 2, records(NEW))
    assert [request.path for request in job.site.requests].count(astray) == 1


@pytest.mark.full
def test_steps_that_are_no_longer_needed_are_dropped(job):
    job = job("pricing", version="tab")
    job.edit("price: 29", "price: 35")
    job.edit("price: 79", "price: 89")
    learned = job.run()
    assert (learned.status, learned.records, learned.plan_version) == ("learned", pricing.LATER, 1)
    assert len(plan_of(job).steps) == learned.trials == 1
    job.site.switch("new-prices")

    assert job.run().status == "healed"
    assert plan_of(job).steps == ()


def test_a_hopeless_page_escalates_after_one_trial_and_says_what_is_missing(job, tmp_path):
    job = job("pricing", "output: out.jsonl\n")
    job.learn()
    published = (tmp_path / "out.jsonl").read_bytes()
    job.site.switch("hopeless")

    result = job.run()

    assert (result.status, result.failure.kind, result.trials, result.records) == ("escalated", "no_correction", 1, [])
    assert "The page shows no records with plan, price" in result.failure.message
    (reflection,) = result.reflections
    assert reflection.cause.startswith("Hypothesis:") and reflection.held is False
    assert "<dt>Result</dt>" in Path(result.report).read_text()
    assert Path(result.report).read_text().count("data:image/") >= 2
    assert (tmp_path / "out.jsonl").read_bytes() == published
    job.site.switch("original")
    recovered = job.run()
    assert (recovered.status, recovered.plan_version) == ("ok", 1)


@pytest.mark.parametrize(
    ("limits", "kind", "trials"),
    [("{trials: 9}", "no_correction", 1), ("{trials: 0}", "trial_cap", 0), ("{seconds: 0.001}", "budget", 0)],
)
@pytest.mark.full
def test_limits_end_a_repair(page_job, limits, kind, trials):
    job = page_job(page(cards(OLD)), f"{EXAMPLE}limits: {limits}\n")
    job.learn()
    job.show(page("<p>Call us.</p>"))

    result = job.run()

    assert (result.status, result.failure.kind, result.trials) == ("escalated", kind, trials)


@pytest.mark.parametrize(
    ("goal", "after"),
    [
        ("goal: Every plan with its monthly price\n", tabs(Annual=cards(OTHER), Monthly=cards(NEW))),
        pytest.param("", tabs(Archive=cards(OLD), Current=cards(NEW)), marks=pytest.mark.full),
    ],
    ids=["goal", "archive"],
)
def test_a_look_alike_in_the_default_tab_is_not_published(page_job, goal, after):
    job = page_job(page(cards(OLD)), EXAMPLE + goal)
    job.learn()
    job.show(after)

    healed, again = job.run(), job.run()

    assert (healed.status, healed.records) == ("healed", records(NEW))
    assert (again.status, again.records) == ("ok", records(NEW))


@pytest.mark.full
def test_a_change_of_default_tab_is_noticed(page_job):
    job = page_job(tabs(Teams=cards(OLD), Schools=cards(OTHER)), EXAMPLE)
    job.learn()
    job.show(tabs(Schools=cards(OTHER), Teams=cards(NEW)))

    result = job.run()

    assert (result.status, result.records) == ("healed", records(NEW))


@pytest.mark.full
def test_a_renamed_switch_is_still_pressed_although_a_list_shows_without_it(page_job):
    def switched(label, name, prices):
        draw = f"shown.innerHTML = `{cards(prices)}`"
        return page(f"<button id='{name}' onclick='{draw}'>{label}</button><div id='shown'>{cards(OTHER)}</div>")

    job = page_job(switched("Show monthly prices", "cycle", OLD), EXAMPLE)
    assert job.run().records == records(OLD)
    job.show(switched("Monthly", "period", NEW))

    result = job.run()

    assert (result.status, result.records) == ("healed", records(NEW))


def test_tabs_that_nothing_tells_apart_wait_for_approval(page_job):
    job = page_job(page(cards(OLD)), EXAMPLE)
    job.learn()
    job.show(tabs(Teams=cards(NEW), Schools=cards(OTHER)))

    result = job.run()

    assert (result.status, result.failure.kind, result.records, result.plan_version) == ("escalated", "doubt", [], 1)
    assert approve(load_target(job.target)) == 2
    approved = job.run()
    assert (approved.status, approved.records) == ("ok", records(NEW))


def test_heal_off_detects_and_heal_approve_waits(job):
    job = job("pricing", "heal: off\n")
    job.learn()
    job.site.switch("table")
    detected = job.run()
    assert (detected.status, detected.failure.kind, detected.trials) == ("escalated", "heal_off", 0)
    with pytest.raises(InvalidTarget, match="No repair"):
        approve(load_target(job.target))

    job.edit("heal: off", "heal: approve")
    held = job.run()
    assert (held.status, held.failure.kind, held.records, held.plan_version) == ("escalated", "approval", [], 1)

    assert approve(load_target(job.target)) == 2
    approved = job.run()
    assert (approved.status, approved.records) == ("ok", job.site.records)


@pytest.mark.full
def test_a_permanent_redirect_is_recorded_and_can_be_taken_back(page_job):
    job = page_job(page(cards(OLD)), EXAMPLE)
    job.learn()
    job.show(Reply(status=301, headers={"Location": "/plans"}), {"/plans": page(cards(NEW))})

    healed = job.run()
    assert (healed.status, healed.reflections[0].correction.kind) == ("healed", "follow")
    assert plan_of(job).moved == {job.site.url: f"{job.site.origin}/plans"}

    job.show(page(cards(OLD)))
    assert job.run().records == records(OLD)
    assert plan_of(job).moved == {}


@pytest.mark.full
def test_a_temporary_redirect_changes_nothing(page_job):
    job = page_job(page(cards(OLD)), EXAMPLE)
    job.learn()
    job.show(Reply(status=302, headers={"Location": "/plans"}), {"/plans": page(cards(NEW))})

    result = job.run()

    assert (result.status, result.trials, result.records) == ("ok", 0, records(NEW))


@pytest.mark.full
def test_a_redirect_to_the_front_page_is_not_trusted(page_job):
    job = page_job(page(cards(OLD)), EXAMPLE + "limits: {trials: 1}\n")
    job.learn()
    job.show(Reply(status=301, headers={"Location": "/"}), {"/": page(cards({"Starter": 29, "Pro": 79}))})

    result = job.run()

    assert (result.status, result.failure.kind, result.records) == ("escalated", "doubt", [])


@pytest.mark.full
def test_data_that_loads_on_sight_is_scrolled_to(page_job):
    job = page_job(page(cards(OLD)), EXAMPLE)
    job.learn()
    watch = f"new IntersectionObserver(([seen]) => seen.isIntersecting && (slot.innerHTML = {json.dumps(cards(NEW))}))"
    gap = '<div style="height:3000px"></div>'
    job.show(page(f'{gap}<div id="slot">&nbsp;</div>{gap}<script>{watch}.observe(slot)</script>'))

    healed, again = job.run(), job.run()

    assert (healed.status, healed.records, again.status) == ("healed", records(NEW), "ok")


@pytest.mark.full
def test_a_target_that_keeps_healing_gets_a_warning(job):
    job = job("pricing")
    job.learn()
    warned = []
    for version in ("table", "iframe-new-prices", "open-shadow"):
        job.site.switch(version)
        warned.append(any("keeps healing" in warning for warning in job.run().warnings))

    assert warned == [False, False, True]


@pytest.mark.full
def test_examples_that_are_not_on_the_page_escalate_until_they_are_corrected(page_job):
    job = page_job(page(cards(OLD)), "examples: [{plan: Startup, price: 31}]\nlimits: {trials: 1}\n")
    stuck = job.run()
    assert (stuck.status, stuck.failure.kind, stuck.plan_version) == ("escalated", "examples", None)

    job.edit("Startup, price: 31", "Starter, price: 29")
    assert job.learn().records == records(OLD)


@pytest.mark.full
def test_changed_examples_are_learned_afresh(page_job):
    both = cards(OLD).replace("</span>", '</span> <span class="setup">$5</span>')
    job = page_job(page(both), EXAMPLE)
    job.learn()
    job.edit("price: 29", "price: 5")

    result = job.learn()

    assert (result.plan_version, {record["price"] for record in result.records}) == (2, {5})
