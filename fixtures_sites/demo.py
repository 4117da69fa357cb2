"""`python -m fixtures_sites.demo`: four runs of the real command, against a local pricing page that keeps changing.

It exits 0 only if each run ends as it should, with the records that the page really shows.
"""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from fixtures_sites import Fault, Server, serve

REDESIGN = "consent-iframe-table"
HOPELESS = "prices-removed"


class Unexpected(click.ClickException):
    """The demo did not go as it says."""


@dataclass
class Stage:
    site: Server
    target: Path

    @property
    def published(self) -> list[dict[str, Any]]:
        lines = (self.target.parent / "plans.jsonl").read_text(encoding="utf-8").splitlines()
        return [json.loads(line) for line in lines]

    def scrape(self, *arguments: str) -> int:
        click.secho(f"$ scrape {' '.join(arguments)}", dim=True)
        command = [sys.executable, "-m", "scraper_agent", *arguments]
        return subprocess.run(command, cwd=self.target.parent, stdin=subprocess.DEVNULL, check=False).returncode

    def run(self, status: str, code: int = 0) -> dict[str, Any]:
        """The summary of a run that ended as it should."""
        path = self.target.with_name("summary.json")
        path.unlink(missing_ok=True)
        ended = self.scrape("--target", self.target.name, "--summary", path.name)
        summary: dict[str, Any] = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
        outcome = summary.get("status"), ended
        expect(outcome == (status, code), f"the run should be {status}, exit {code}; it was {outcome[0]}, exit {ended}")
        expect(code != 0 or self.published == self.site.records, "the published records are not those on the page")
        return summary

    def show_records(self) -> None:
        click.echo("plans.jsonl:")
        for record in self.published:
            click.echo(f"  {json.dumps(record)}")


def expect(condition: bool, otherwise: str) -> None:
    if not condition:
        raise Unexpected(f"The demo failed: {otherwise}.")


def title(heading: str, story: str) -> None:
    click.secho(f"\n{heading}", bold=True, fg="cyan")
    click.echo(textwrap.fill(story, 100) + "\n")


def learn(stage: Stage) -> None:
    title("1. Learn", "The target file has an address, a schema and two records from the page, but no selectors.")
    click.echo(textwrap.indent(stage.target.read_text(encoding="utf-8"), "  "))
    stage.run("learned")
    stage.show_records()


def survive(stage: Stage) -> None:
    title("2. Survive an outage", "The site answers 503, twice. That calls for waiting, and the plan is left alone.")
    stage.site.inject(Fault(503, retry_after=1), times=2)
    summary = stage.run("ok")
    expect(sum(request.status == 503 for request in stage.site.requests) == 2, "the run never met the outage")
    expect((summary["trials"], summary["plan_version"]) == (0, 1), "the outage cost a trial or changed the plan")


def heal(stage: Stage) -> None:
    story = "The cards become a table, in another site's iframe, behind a consent wall. The prices change too."
    title("3. Heal a redesign", story)
    stage.site.switch(REDESIGN)
    summary = stage.run("healed")
    expect(bool(summary["reflections"]) and summary["plan_version"] == 2, "no reflection led to a second plan")
    for number, reflection in enumerate(summary["reflections"], 1):
        click.secho(f"\nReflection {number}", bold=True)
        for part in ("observation", "cause", "correction", "validation", "scope"):
            text = reflection[part]["instruction"] if part == "correction" else reflection[part]
            click.echo(textwrap.fill(text, 100, initial_indent=f"  {part:<13}", subsequent_indent=" " * 15))
    click.echo()
    stage.show_records()
    click.echo()
    expect(stage.scrape("plan", "diff", stage.target.name) == 0, "the plan diff could not be shown")


def escalate(stage: Stage) -> Path:
    story = 'Every price now reads "Ask us". Other numbers are on the page, but none is a price, so none is published.'
    title("4. Escalate a hopeless change", story)
    before = stage.published
    stage.site.switch(HOPELESS)
    report = Path(stage.run("escalated", 3)["report"])
    expect(stage.published == before, "the failed run touched the output")
    expect(report.is_file(), "no report was written")
    click.echo("plans.jsonl still holds the last verified records.\n")
    expect(stage.scrape("history", stage.target.name) == 0, "the history could not be shown")
    return report


@click.command()
def main() -> None:
    """Learn a local site, survive an outage, heal a redesign and escalate a hopeless change."""
    folder = Path(tempfile.mkdtemp(prefix="scraper-agent-demo-"))  # kept, for the report
    with serve("pricing") as site:
        stage = Stage(site, site.write_target(folder, "output: plans.jsonl\n"))
        learn(stage)
        survive(stage)
        heal(stage)
        report = escalate(stage)
    click.secho("\nAll four went as they should. Open the report in a browser:", bold=True, fg="green")
    click.echo(report)


if __name__ == "__main__":
    main()
