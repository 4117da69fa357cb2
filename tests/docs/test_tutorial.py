"""A reader who follows the tutorial sees what it shows. The steps and their output are read from the page itself."""

import re
import shlex
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

from fixtures_sites import serve
from tests.docs.manual import ROOT, tokens

SWITCH = re.compile(r"\btype `([\w-]+)`")
VARYING = re.compile(
    r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d"  # times
    r"|\d{8}T\d{6}Z-\w+"  # run ids
    r"|(?<=127\.0\.0\.1:)\d+"  # ports
    r"|(?:\.\.\.|(?<!\S)/\S+)(?=/[\w.]+)"  # folders
    r"|(?:\bin )?\b[\d.]+ s\b(?: ago)?|just now"  # durations
)


def steady(text):
    """The lines of an output, without what differs from one run to the next."""
    return [" ".join(VARYING.sub("*", line).split()) for line in text.strip().splitlines()]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Reader:
    """Does what each block of the tutorial says, and asserts that the output is the one shown."""

    def __init__(self, site, folder, stack):
        self.site, self.folder, self.stack = site, folder, stack
        self.target = folder / "targets/pricing.yaml"
        self.ports = {"8765": str(site.server_port), "8766": str(free_port())}
        self.exit_codes, self.alerts, self.has_seen_target = [], [], False

    def follow(self, token):
        text = re.sub("|".join(self.ports), lambda port: self.ports[port[0]], token.content)
        if token.type == "inline":
            for version in SWITCH.findall(text):
                self.site.switch(version)
        elif token.info == "console":
            for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                self.run(*step.split("\n", 1))
        elif token.info == "yaml":
            self.edit(text)
        elif token.info == "sh" and "HTTPServer" in text:
            self.start("receiver", ["-c", "\n".join(text.splitlines()[1:-1])])
        elif token.info == "text":
            self.alerts += steady(text)
            assert self.wait_for("receiver", len(self.alerts)) == self.alerts

    def run(self, command, shown):
        program, *words = shlex.split(command)
        if program == "scrape" and words[0] == "serve":
            self.start("worker", ["-m", "scraper_agent", *words, "--port", str(free_port())])
            assert self.wait_for("worker", len(steady(shown))) == steady(shown)
            return
        start = [sys.executable, "-u", "-m", "scraper_agent"] if program == "scrape" else [program]
        ended = subprocess.run(
            [*start, *words], cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=120
        )
        assert steady(ended.stdout) == steady(shown), command
        if "--target" in words:
            self.exit_codes.append(ended.returncode)
        else:
            assert ended.returncode == 0, command

    def edit(self, text):
        """The first YAML block is the file that `scrape init` wrote. The others are lines to add to it."""
        written = self.target.read_text(encoding="utf-8")
        if self.has_seen_target:
            draft = self.target.with_suffix(".new")
            draft.write_text(written + text, encoding="utf-8")
            draft.replace(self.target)
        else:
            assert [line for line in written.splitlines() if line and not line.startswith("#")] == text.splitlines()
            self.has_seen_target = True

    def start(self, name, words):
        log = self.stack.enter_context((self.folder / name).open("w"))
        process = subprocess.Popen([sys.executable, *words], cwd=self.folder, stdout=log, stderr=log)
        self.stack.enter_context(process)
        self.stack.callback(process.terminate)

    def wait_for(self, name, count):
        """The first lines that a started process prints."""
        deadline = time.monotonic() + 120
        while (text := (self.folder / name).read_text()).count("\n") < count and time.monotonic() < deadline:
            time.sleep(0.1)
        return steady(text)[:count]


def test_the_tutorial_goes_as_it_shows(tmp_path):
    with serve("pricing") as site, ExitStack() as stack:
        reader = Reader(site, tmp_path, stack)
        for token in tokens(ROOT / "docs/tutorial.md"):
            reader.follow(token)

    assert reader.exit_codes == [0, 0, 0, 3, 0, 0]
    assert [line.split(":")[0] for line in reader.alerts if line.startswith("pricing")] == [
        "pricing escalated",
        "pricing recovered",
    ]
    published = (tmp_path / "targets/out/pricing.csv").read_text().splitlines()
    assert published == ["plan,price", *(f"{record['plan']},{record['price']}" for record in site.records)]
    assert list((tmp_path / "targets/.scrape").rglob("report.html"))
