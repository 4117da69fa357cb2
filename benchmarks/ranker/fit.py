"""Fits the ranker's weights from zero: `python -m benchmarks.ranker.fit [--write] [--plot FILE]`. Needs numpy.

A choice is a softmax over its options and "absent", which scores 0. Each is posed as it is, with the data taken out,
and as on a page in a language in which the field's name says nothing. The curve of wrong against escalated comes from
fits that leave whole sites out.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.ranker.table import COLUMNS, FILE, RIGHT, ROUGH, SOURCES, WRONG
from scraper_agent.induce import fitted_weights
from scraper_agent.induce.features import AGAINST, FEATURES, FOR

Array = NDArray[np.float64]
AS_IS, DATA_GONE, UNNAMED = range(3)
POSE_WEIGHTS = np.array([1.0, 0.25, 0.15])
SOURCE_WEIGHTS = np.array(
    [{"redesigns": 1.0, "pagesets": 0.7, "mutator": 0.35, "written": 0.7}[source] for source in SOURCES]
)
NAMING = (
    "named",
    "keyed",
    "labelled",
    "named nearby",
    "misnamed",
    "strange name",
    "qualified",
    "remembered",
    "remembered number",
)
MEMORY = ("same markup", "same label", "same wording", "in use", "agreement", "same list")
NO_PROFILE = [place for place, name in enumerate(FEATURES) if name.startswith("no profile")]
PENALTY = 0.1
STEPS = 250
FOLDS = 5
LEADS = (0.0, 0.3, 0.7, 1.0, 1.3, 1.6, 2.0, 2.5, 3.0, 4.0)


@dataclass
class Choices:
    """The options of all choices, one row each. Each choice begins with the row of "absent"."""

    features: Array
    verdicts: NDArray[np.int64]
    owners: NDArray[np.int64]
    """The number of each row's choice."""
    starts: NDArray[np.int64]
    about: NDArray[np.int64]
    """For each choice: its site, its source, whether its data is there, and how it is posed."""


def load() -> Choices:
    table = np.loadtxt(FILE, delimiter=",", skiprows=1)
    posed = [one for rows in np.split(table, np.flatnonzero(np.diff(table[:, 0])) + 1) for one in _poses(rows)]
    sizes = [len(verdicts) for _, verdicts, _ in posed]
    return Choices(
        np.concatenate([features for features, _, _ in posed]),
        np.concatenate([verdicts for _, verdicts, _ in posed]).astype(int),
        np.repeat(np.arange(len(posed)), sizes),
        np.cumsum([0, *sizes[:-1]]),
        np.array([about for _, _, about in posed], dtype=int),
    )


def _poses(rows: Array) -> Iterator[tuple[Array, Array, list[float]]]:
    site, source, is_there = rows[0, 1:4]
    verdicts, features = rows[:, 4], rows[:, len(COLUMNS) :]

    def pose(features: Array, verdicts: Array, is_there: float, how: int) -> tuple[Array, Array, list[float]]:
        absent = WRONG if RIGHT in verdicts else RIGHT
        return np.vstack([0 * features[:1], features]), np.append(absent, verdicts), [site, source, is_there, how]

    if RIGHT in verdicts or not is_there or ROUGH not in verdicts:
        yield pose(features, verdicts, is_there, AS_IS)
    if RIGHT in verdicts and WRONG in verdicts:
        yield pose(features[verdicts == WRONG], verdicts[verdicts == WRONG], 0, DATA_GONE)
    if RIGHT in verdicts and not features[0, NO_PROFILE].any():
        yield pose(features * [name not in NAMING for name in FEATURES], verdicts, is_there, UNNAMED)
        yield pose(features * [name not in NAMING + MEMORY for name in FEATURES], verdicts, is_there, UNNAMED)


def fit(choices: Choices, included: NDArray[np.bool_] | bool = True) -> Array:
    """Maximises the likelihood of the right options, by Adam. A feature keeps its sign, or gets no weight."""
    _, sources, _, poses = choices.about.T
    importance = (SOURCE_WEIGHTS[sources] * POSE_WEIGHTS[poses] * included)[choices.owners]
    signs = np.array([(name in FOR) - (name in AGAINST) for name in FEATURES])
    weights, mean, variance = np.zeros((3, len(FEATURES)))

    def shares(odds: Array) -> Array:
        return np.asarray(odds / np.add.reduceat(odds, choices.starts)[choices.owners])

    for step in range(1, STEPS + 1):
        odds = np.exp(np.clip(choices.features @ weights, -40, 40))
        error = (shares(odds) - shares(odds * (choices.verdicts == RIGHT))) * importance
        gradient = error @ choices.features + PENALTY * weights
        mean, variance = 0.85 * mean + 0.15 * gradient, 0.98 * variance + 0.02 * gradient**2
        direction = mean / (1 - 0.85**step) / (np.sqrt(variance / (1 - 0.98**step)) + 1e-6)
        weights = weights - 0.3 * (1.03 - step / STEPS) * direction
        weights = np.where(weights * signs < 0, 0, weights)
    return np.asarray(weights.round(1))


def curve(choices: Choices) -> list[tuple[float, float, float, float]]:
    """For each lead, on real sites that the fit left out: the shares escalated and wrong, and wrong with no data."""
    sites, sources, is_there, poses = choices.about.T
    scores = np.zeros(len(choices.verdicts))
    for fold in range(FOLDS):
        left_out = sites % FOLDS == fold
        scores = np.where(left_out[choices.owners], choices.features @ fit(choices, ~left_out), scores)
    leads, verdicts = np.zeros((2, len(sites)))
    for number, rows in enumerate(np.split(np.arange(len(scores)), choices.starts[1:])):
        best = rows[1:][scores[rows[1:]].argmax()]
        is_alike = (choices.verdicts[rows] != WRONG) & (choices.verdicts[best] != WRONG) & (rows != rows[0])
        leads[number] = scores[best] - scores[rows[~is_alike & (rows != best)]].max()
        verdicts[number] = choices.verdicts[best]
    has_profile = ~choices.features[choices.starts + 1][:, NO_PROFILE].any(axis=1)
    real = (sources < SOURCES.index("mutator")) & has_profile
    there, gone = real & (poses == AS_IS) & (is_there == 1), real & (poses == DATA_GONE)
    return [
        (
            lead,
            (leads[there] < lead).mean(),
            ((leads >= lead) & (verdicts == WRONG))[there].mean(),
            (leads[gone] >= lead).mean(),
        )
        for lead in LEADS
    ]


def module_text(weights: Array) -> str:
    lines = (f'    "{name}": {weight + 0.0},\n' for name, weight in zip(FEATURES, weights, strict=True))
    head = '"""The weight of each feature. `python -m benchmarks.ranker.fit --write` writes this file."""'
    return f"{head}\n\nFITTED = {{\n{''.join(lines)}}}\n"


def plot(points: list[tuple[float, float, float, float]], file: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    for column, label in ((2, "The data is on the page"), (3, "The data is taken out")):
        axes.plot([100 * one[1] for one in points], [100 * one[column] for one in points], "o-", label=label)
    for lead, escalated, _, wrong in points:
        axes.annotate(f"{lead:g}", (100 * escalated, 100 * wrong), xytext=(5, 5), textcoords="offset points")
    axes.set(xlabel="Fields escalated although they are there (%)", ylabel="Wrong choices (%)", ylim=(0, None))
    axes.set_title("Each point is a required lead", fontsize=10)
    axes.legend()
    figure.savefig(file, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="replace the weights in the package")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw the curve, as SVG")
    options = parser.parse_args()
    choices = load()
    text, points = module_text(fit(choices)), curve(choices)
    print(text, "| Lead | Escalated | Wrong | Wrong with the data taken out |", "|---|---|---|---|", sep="\n")
    for lead, *shares in points:
        print(f"| {lead:g} | " + " | ".join(f"{share:.1%}" for share in shares) + " |")
    if options.write:
        Path(fitted_weights.__file__).write_text(text, encoding="utf-8")
    if options.plot:
        plot(points, options.plot)


if __name__ == "__main__":
    main()
