"""Suggests the weights for pages that are one record: `python -m benchmarks.fit_weights CORPUS`. Needs numpy.

Each field of each redesign, forwards and backwards, is one choice among its options and "absent". Each is also posed
with the true value taken away, where "absent" is right. The weights maximise the likelihood of the right choices
under a softmax, keep their signs, and are pulled towards the ones in use. Held-out sites are never read.
"""

from __future__ import annotations

import argparse
import json
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.corpus import Corpus, is_held_out, site_of
from benchmarks.offline import Job
from fixtures_sites.mutator import redesign
from scraper_agent.induce.record import assign_record
from scraper_agent.induce.search_spec import search_spec_for
from scraper_agent.induce.weights import WEIGHTS
from scraper_agent.page.markup import parse_html
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import plain

Choice = list[tuple[dict[str, float], bool]]
"""Each option's signals, and whether it is right. If none is, "absent" is."""
FIXED = (
    "own label",
    "same label",
    "other label",
    "same unit",
    "same words",
    "unwanted label",
    "qualified",
    "hidden",
    "new values",
)
"""These matter most for labelled figures, of which the corpus has too few to fit them."""
PULL = 1.0
ABSENT_WEIGHT = 0.25


def choices(job: Job, snapshot: Snapshot, truth: dict[str, Any], grade: Callable[..., str]) -> Iterator[Choice]:
    spec = search_spec_for(job.target, job.template, job.profile)
    for wanted, options in assign_record(snapshot, spec, spec.flat).options.items():
        true = wanted.field.of(truth)
        schema = job.target.shape.record_schema["properties"][wanted.field.path[0]]
        values = [
            option.location.values[0] if wanted.field.many else option.location.values[0][0] for option in options
        ]
        grades = [grade(value, true, schema) if true is not None else "wrong" for value in values]
        if "right" in grades or true is None:
            yield [(option.signals, verdict == "right") for option, verdict in zip(options, grades, strict=True)]
        parts = [plain(str(part))[:30] for part in (true if isinstance(true, list) else [true])]
        unrelated = [not any(part in plain(str(value)) for part in parts) for value in values]
        if any(g == "right" and "lead" in " ".join(o.appearance.traits) for o, g in zip(options, grades, strict=True)):
            # Without the first paragraph the second is the first, so the whole text has to go.
            unrelated = [
                apart and "body" not in o.appearance.traits for o, apart in zip(options, unrelated, strict=True)
            ]
        yield [
            (o.signals, False) for o, g, apart in zip(options, grades, unrelated, strict=True) if apart and g == "wrong"
        ]


def real_choices(folder: Path, name: str) -> list[Choice]:
    corpus = Corpus(folder)
    case, found = corpus.case(name), []
    for old, new in (("before", "after"), ("after", "before")) if case["shape"] == "record" else ():
        job = Job(corpus.target(case, old))
        if job.run(corpus.snapshot(name, old)).status == "learned":
            found += choices(job, corpus.snapshot(name, new), case[new][0], corpus.grade_value)
    return found


def made_up_choices(seeds: range) -> Iterator[Choice]:
    for case in map(redesign, seeds):
        job = Job(case.target)
        if case.repairable and not job.target.shape.many and job.run(case.before.html).status == "learned":
            snapshot = Snapshot(case.url, parse_html(case.after.html))
            yield from choices(job, snapshot, case.after.records[0], lambda a, b, _: "right" if a == b else "wrong")


def fit(data: list[Choice]) -> dict[str, float]:
    names, most = list(WEIGHTS), 1 + max(map(len, data))
    signals = np.zeros((len(data), most, len(names)))
    offered, right = np.zeros((2, len(data), most), dtype=bool)
    for row, choice in enumerate(data):
        offered[row, : len(choice) + 1] = True
        right[row, 0] = not any(is_right for _, is_right in choice)
        for place, (strengths, is_right) in enumerate(choice, 1):
            signals[row, place] = [strengths.get(name, 0.0) for name in names]
            right[row, place] = is_right
    start = np.array([WEIGHTS[name][0] for name in names])
    free = np.array([name in ("base", "typed") for name in names])
    weights, scale = start.copy(), np.zeros(len(names))
    for _ in range(500):
        odds = np.exp(signals @ weights) * offered
        error = odds / odds.sum(1, keepdims=True) - odds * right / (odds * right).sum(1, keepdims=True)
        error *= np.where(right[:, :1], ABSENT_WEIGHT, 1.0)
        gradient = np.einsum("co,con->n", error, signals) + PULL * (weights - start)
        gradient *= [name not in FIXED for name in names]
        scale += gradient**2
        weights -= 0.5 * gradient / np.sqrt(scale + 1e-9)
        weights = np.where(free | (weights * start > 0), weights, 0.1 * np.sign(start))
    return {name: round(float(weight), 1) for name, weight in zip(names, weights, strict=True)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    folder = parser.parse_args().corpus
    names = [name for name in Corpus(folder).names if not is_held_out(site_of(name))]
    with ProcessPoolExecutor(2) as pool:
        data = [choice for found in pool.map(partial(real_choices, folder), names) for choice in found]
    print(json.dumps(fit([*data, *made_up_choices(range(5000, 5300))]), indent=1))


if __name__ == "__main__":
    main()
