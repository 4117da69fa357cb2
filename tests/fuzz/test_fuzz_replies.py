"""Whatever a model's server sends, a question ends in an answer of the wanted shape, or in none."""

import json

import pytest
from hypothesis import strategies as st

from fixtures_sites.model_server import Raw, completion, serve_model
from scraper_agent.deliver.stats import RunStats
from scraper_agent.heal.assembly import model_session_for
from scraper_agent.heal.model import client
from scraper_agent.heal.model.answers import Criticism
from scraper_agent.target.load import target_from
from tests.fuzz.inputs import altered, json_values, spliced

GOOD = {"thought": "Fine.", "wrong_field": None}
TEXTS = spliced(json.dumps(GOOD), "```json", "```", "<think>", "</think>", "context", "max_tokens", "\ud83d", most=4)
VALUES = json_values(st.sampled_from(["error", "message", "code", "thought"]), TEXTS)
REFUSAL = {"error": {"message": "No.", "code": "a", "type": "b", "param": "c"}}
REPLIES = st.one_of(
    altered(completion(json.dumps(GOOD)).body, VALUES).map(json.dumps).map(Raw),
    (TEXTS | altered(GOOD, VALUES).map(json.dumps)).map(completion),
    st.builds(Raw, altered(REFUSAL, VALUES).map(json.dumps), st.sampled_from([200, 400, 401, 429, 500])),
)


@pytest.fixture
def ask(run_async, monkeypatch):
    monkeypatch.setattr(client, "FIRST_WAIT", 0)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)

    def asking(reply):
        server.script, stats = lambda _: reply, RunStats("a")
        model = {"name": "scripted", "base_url": server.url, "prices": {"input": 1, "output": 1}, "max_cost": 1}
        target = target_from({"url": "http://127.0.0.1/", "examples": [{"a": 1}], "model": model})
        session = model_session_for(target, stats)
        answer = run_async(session.ask("criticise", lambda _: {"wanted": "", "records": ""}, Criticism, lambda a: a))
        warnings = stats.summary("ok").warnings
        assert isinstance(answer, Criticism) or (answer is None and warnings)
        " ".join(warnings).encode()
        return answer

    with serve_model(None) as server:
        yield asking


@pytest.mark.parametrize("for_all", [12, pytest.param(500, marks=pytest.mark.full)], indirect=True)
def test_any_reply(for_all, ask):
    @for_all(REPLIES)
    def _(reply):
        ask(reply)


@pytest.mark.parametrize(
    "reply",
    [
        Raw("[" * 100_000),
        Raw("[" * 100_000, 400),
        completion("[" * 100_000),
        completion("{}", usage={"prompt_tokens": 10**400, "completion_tokens": 1}),
        Raw({"error": {"message": "Half \ud83d"}}, 401),
    ],
)
def test_replies_of_extremes(ask, reply):
    assert ask(reply) is None
