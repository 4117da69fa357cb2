"""The ablation's rows as tables and a plot."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

CYCLING, REFLECTION, MEMORY = "cycling", "reflection", "reflection with memory"
ARMS = ("one attempt", "plain retry", "retry with the error", CYCLING, REFLECTION, MEMORY, "reflection with a model")
Row = dict[str, Any]


def tables(rows: list[Row]) -> str:
    headers = ["Arm", "Verified success", "Wrong data", "Trials", "Steps", "Repeated failures", "Regressions", "Tokens"]
    arms = _arms(rows)
    totals = _table([*headers, "Seconds"], (_arm_line(rows, arm) for arm in arms))
    families = list(dict.fromkeys(row["family"] for row in rows if row["solvable"]))
    lines = (
        [family, *(_share([r for r in _of(rows, arm) if r["family"] == family]) for arm in arms)] for family in families
    )
    never = [family for family in families if not _won([row for row in rows if row["family"] == family])]
    first, again = _won(_of(rows, REFLECTION)), _won(_of(rows, MEMORY))
    both = [(row["steps"], again[key]["steps"]) for key, row in first.items() if key in again]
    hard = [(first[key]["steps"], again[key]["steps"]) for key in first if key in again and first[key]["trials"] > 1]
    blind = [(row["steps"], first[key]["steps"]) for key, row in _won(_of(rows, CYCLING)).items() if key in first]
    compared = {
        "of cycling and of reflection, where both succeed": blind,
        "on a repeat": both,
        "where the first repair took several trials": hard,
    }
    repeats = [
        f"Steps {what} ({len(pairs)} episodes): {mean(a for a, _ in pairs):.1f}, then {mean(b for _, b in pairs):.1f}."
        for what, pairs in compared.items()
        if pairs
    ]
    hopeless = {arm: [row["trials"] for row in _of(rows, arm) if not row["solvable"]] for arm in arms}
    if spent := ", ".join(f"{arm} {mean(used):.1f}" for arm, used in hopeless.items() if used):
        repeats.append(f"Trials where the data is gone: {spent}.")
    return "\n\n".join(
        [totals, _table(["Family", *arms], lines), f"Never succeeds: {', '.join(never) or 'none'}.", *repeats]
    )


def plot(rows: list[Row], path: Path) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "ablation"})
    figure = Figure(figsize=(9, 2.8), layout="constrained")
    arms = _arms(rows)
    colours = ["#4f46e5" if arm.startswith(REFLECTION) else "#94a3b8" for arm in arms]
    solvable = [[row for row in _of(rows, arm) if row["solvable"]] for arm in arms]
    panels = {
        f"Verified success, % of {len(solvable[0])} episodes": [100 * len(_won(arm)) / len(arm) for arm in solvable],
        "Steps an episode, failures included": [mean(row["steps"] for row in arm) for arm in solvable],
    }
    for axes, (title, values) in zip(figure.subplots(1, 2, sharey=True), panels.items(), strict=True):
        axes.bar_label(axes.barh(arms, values, color=colours), fmt="%.1f", padding=3)
        axes.set_title(title, loc="left", fontsize=11)
        axes.set(xticks=[], ylim=(len(arms) - 0.5, -0.5), xlim=(0, 1.12 * max(values)))
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)


def _arm_line(rows: list[Row], arm: str) -> list[object]:
    """Trials and steps are means over the successes. A regression is an episode that an arm above this one won."""
    mine = _of(rows, arm)
    won, earlier = _won(mine), _won([row for row in rows if row["arm"] in ARMS[: ARMS.index(arm)]])
    solvable = [row for row in mine if row["solvable"]]
    return [
        arm,
        f"{_share(solvable)} ({len(won) / len(solvable):.0%})",
        f"{sum(row['outcome'] == 'wrong' for row in mine)}/{len(mine)}",
        *(f"{mean(row[what] for row in won.values()):.2f}" if won else "-" for what in ("trials", "steps")),
        sum(row["repeats"] for row in mine),
        len(earlier.keys() - won.keys()),
        sum(row["tokens"] for row in mine),
        f"{mean(row['seconds'] for row in mine):.1f}",
    ]


def _arms(rows: list[Row]) -> list[str]:
    return [arm for arm in ARMS if _of(rows, arm)]


def _of(rows: list[Row], arm: str) -> list[Row]:
    return [row for row in rows if row["arm"] == arm]


def _won(rows: list[Row]) -> dict[tuple[str, int], Row]:
    return {(row["family"], row["seed"]): row for row in rows if row["outcome"] == "right"}


def _share(rows: list[Row]) -> str:
    return f"{len(_won(rows))}/{len(rows)}"


def _table(headers: Sequence[str], lines: Iterable[Sequence[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in (headers, ["---"] * len(headers), *lines))
