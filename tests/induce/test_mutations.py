"""Whatever a redesign does, a run gives the truth or escalates; and news alone never needs a repair."""

from collections import Counter

import pytest

from benchmarks.mutations import verdict_on
from fixtures_sites.mutator import content_change, meaning_change, redesign

SIZES = [40, pytest.param(1000, marks=pytest.mark.full)]


@pytest.mark.parametrize("count", SIZES)
def test_redesigns(count):
    cases = [redesign(seed) for seed in range(count)]
    verdicts = [verdict_on(case)[0] for case in cases]
    assert [seed for seed, verdict in enumerate(verdicts) if verdict == "wrong"] == []
    repairable = Counter(verdict for case, verdict in zip(cases, verdicts, strict=True) if case.repairable)
    assert repairable["ok"] + repairable["healed"] >= 0.95 * repairable.total()


@pytest.mark.parametrize("count", SIZES)
def test_content_changes(count):
    verdicts = Counter(verdict_on(content_change(seed))[0] for seed in range(count))
    assert not verdicts["wrong"]
    assert verdicts["ok"] >= 0.99 * count


@pytest.mark.parametrize("seed", [5738, 9998])
def test_another_item_in_a_side_list_is_not_read_for_a_subject_that_has_gone(seed):
    assert verdict_on(redesign(seed))[0] == "escalated"


@pytest.mark.parametrize("seed", [80196, 81091, 82061])
def test_an_optional_field_is_neither_borrowed_nor_overlooked_after_a_redesign(seed):
    assert verdict_on(redesign(seed))[0] in ("healed", "escalated")


@pytest.mark.parametrize("seed", [70287, 81132, 81139, 81147, 81339, 82187, 82397])
def test_substitute_lists_loose_words_and_shifted_rows_are_not_published(seed):
    assert verdict_on(meaning_change(seed))[0] == "escalated"


def test_an_example_from_a_later_group_teaches_all_the_groups():
    assert verdict_on(redesign(82074))[0] == "healed"
