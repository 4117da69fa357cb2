from scraper_agent.deliver.plan_diff import Change, diff_lines, diff_plans, outline
from scraper_agent.plan import FieldRule, Locator, Notation, Plan, RecordRule, Step, Template


def plan(price=None, steps=(), **more):
    fields = {"name": FieldRule(selector="h3"), "price": price or FieldRule(selector=".price"), **more}
    return Plan(steps=steps, templates=(Template(records=RecordRule(selector=".card"), fields=fields),))


def test_equal_plans_have_no_changes():
    assert diff_plans(plan(), plan()) == []


def test_only_the_part_that_changed_is_listed():
    changes = diff_plans(plan(), plan(FieldRule(selector=".cost")))
    assert changes == [Change("field price", ".price", ".cost")]
    assert diff_lines(changes) == ["- field price: .price", "+ field price: .cost"]


def test_parts_are_added_and_removed():
    decline = Step(action="click", element=Locator(selector="button", text="Decline"), purpose="consent", optional=True)
    assert diff_lines(diff_plans(plan(link=FieldRule(selector="a")), plan(steps=(decline,)))) == [
        '+ step 1: click button "Decline" (consent, if it is there)',
        "- field link: a",
    ]


def test_a_change_that_the_words_leave_out_still_shows():
    (change,) = diff_plans(plan(), plan(FieldRule(selector=".price", notation=Notation(decimal=","))))
    assert "decimal" in change.after and "decimal" not in change.before


def test_a_change_in_a_nested_list_is_named():
    def sizes(selector):
        return FieldRule(
            items=Template(records=RecordRule(selector="li"), fields={"size": FieldRule(selector=selector)})
        )

    assert diff_plans(plan(sizes=sizes("b")), plan(sizes=sizes("i"))) == [Change("field sizes / field size", "b", "i")]


def test_a_first_plan_is_all_additions():
    assert {change.part: change.after for change in diff_plans(None, plan())} == outline(plan())
