import json

import pytest

from tests.session.club import RECORDS, cards

NOTICE = """<div style="position:fixed;inset:0;background:#fff" id=notice>We use cookies.
<button>Accept all</button><button onclick="notice.remove()">Reject all</button></div>"""
STEPS = [{"fill": {"#to": "10115"}}, {"select": {"Currency": "EUR"}}, {"click": "Show prices"}, {"wait": ".ready"}]


def calculator(fields=(("from", "Billing postcode"), ("to", "Delivery postcode")), button="Show prices", mark="ready"):
    """It shows plausible prices from the start, and the right ones only when it has been filled in correctly."""
    inputs = "".join(
        f"<p><label for={name}>{label}</label><input id={name} {'required' * label.startswith('Delivery')}></p>"
        for name, label in fields
    )
    return f"""{inputs}<label>Currency <select id=money><option>USD<option>EUR</select></label>
    <button onclick="setTimeout(show, 200)">{button}</button><div id=out>{cards(10)}</div><script>
    function show() {{
      const right = document.querySelector("[required]")?.value == "10115" && money.value == "EUR"
      out.innerHTML = right ? {json.dumps(cards())} : {json.dumps(cards(20))}
      out.className = "{mark}"
    }}</script>"""


@pytest.fixture
def shop(serve, run):
    server = serve(lambda _: "")

    def visit(page, **keys):
        server.answer = lambda request: "" if "robots" in request.path else page
        return run(**{"url": f"{server.origin}/plans", "steps": STEPS} | keys)

    return visit


def test_elements_are_found_again_when_they_move(shop):
    first = shop(calculator() + NOTICE)
    assert (first.records, first.warnings) == (RECORDS, [])
    new_ids = calculator([("b7", "Delivery postcode"), ("b8", "Billing postcode")], "See the prices", "done")
    swapped_ids = calculator([("to", "Billing postcode"), ("from", "Delivery postcode")])
    # The second page needs the substitute that the first has verified.
    for page, status, repairs in [(new_ids, "healed", {("step", True)}), (swapped_ids, "ok", set())]:
        result = shop(page)
        assert (result.status, result.records) == (status, RECORDS)
        assert {(one.correction.kind, one.held) for one in result.reflections} == repairs
        assert any("fill: #to" in warning and "Delivery postcode" in warning for warning in result.warnings)
    assert shop(new_ids, heal="off").failure.kind == "step"


def test_a_step_that_cannot_be_taken_escalates(shop):
    assert shop(calculator()).records == RECORDS
    for page, step in [
        (calculator([("to", "Billing postcode")]), "Step 1"),
        (calculator().replace("<option>EUR", ""), "Step 2"),
        (calculator(button="Hide prices"), "Step 3"),
        (calculator().replace("setTimeout(show, 200)", "out.append('Unknown postcode')"), "Step 4"),
    ]:
        result = shop(page)
        assert (result.status, result.failure.kind, result.records) == ("escalated", "step", [])
        assert step in result.failure.message


def test_a_label_that_fits_two_inputs_is_not_guessed_at(shop):
    assert "2 elements fit" in shop(calculator(), steps={"fill": {"Postcode": "10115"}}).failure.message


def test_part_of_a_label_is_enough_where_it_fits_one_input_and_is_no_repair(shop):
    steps = [{"fill": {"Postcode": "10115"}}, *STEPS[1:]]
    for _ in range(2):
        result = shop(calculator([("to", "Delivery postcode")]), steps=steps, heal="off")
        assert (result.records, result.warnings) == (RECORDS, [])


def test_a_list_that_a_script_draws(shop):
    page = f"""<div role=combobox aria-label=Currency onclick="menu.hidden = false">USD</div>
    <ul id=menu hidden><li role=option onclick="out.innerHTML = right; menu.hidden = true">EUR</ul>
    <div id=out>{cards(10)}</div><script>right = {json.dumps(cards())}</script>"""
    assert shop(page, steps=[{"select": {"Currency": "EUR"}}, {"wait": 0.1}, {"wait": "Starter"}]).records == RECORDS
