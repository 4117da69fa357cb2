"""One question to a scripted server, through the real SDK."""

import json
import socket

import pytest

from fixtures_sites.model_server import Raw, completion, error
from scraper_agent.deliver.stats import RunStats
from scraper_agent.heal.assembly import model_session_for
from scraper_agent.heal.model.answers import Criticism, ModelAnswer
from scraper_agent.target.load import target_from

GOOD = {"thought": "Fine.", "wrong_field": None}


@pytest.fixture
def ask(run_async):
    """Asks `times` questions, and gives the answers, the usage and the warnings."""

    def asking(times=1, words=10, **keys):
        target, stats = target_from({"url": "http://127.0.0.1/", "examples": [{"a": 1}], **keys}), RunStats("a")
        stats.set_target(target)
        session = model_session_for(target, stats)

        def parts(tokens):
            return {"wanted": "", "records": "word " * min(words, tokens // 2)}

        answers = [run_async(session.ask("criticise", parts, Criticism, lambda a: a.thought)) for _ in range(times)]
        return answers, stats.usage, " ".join(stats.summary("ok").warnings)

    return asking


def in_turn(*replies):
    queue = iter(replies)
    return lambda call: next(queue)


@pytest.mark.parametrize("answer", ModelAnswer.__subclasses__())
def test_schemas_keep_to_strict_structured_outputs(answer):
    schema = answer.schema_for({name: "abc" for name in ("action", "evidence") if name in answer.model_fields})
    assert (schema["type"], schema["additionalProperties"]) == ("object", False)
    assert schema["required"] == list(schema["properties"])
    for part in schema["properties"].values():
        for leaf in (part, *part.get("anyOf", []), part.get("items", {})):
            assert leaf.keys() <= {"type", "title", "enum", "anyOf", "items"}
            assert leaf.get("type") != "object"


def test_a_request_is_strict_capped_and_counted(scripted, ask):
    server = scripted(lambda call: f"```json\n{json.dumps(GOOD)}\n```")
    answers, usage, warnings = ask(2, model={"prices": {"input": 2, "output": 10}})
    assert (answers, usage.calls, usage.tokens, warnings) == (["Fine."] * 2, 2, 240, "")
    assert usage.cost == pytest.approx(0.0008)
    body = server.calls[0].body
    assert (body["model"], body["response_format"]["json_schema"]["strict"]) == ("scripted", True)
    assert 0 < body["max_tokens"] <= 4000


@pytest.mark.parametrize(
    ("reply", "calls", "tokens", "said"),
    [
        (error(500), 3, 0, "answered 500"),
        (error(429, code="rate_limit_exceeded"), 3, 0, "answered 429"),
        (error(429, {"Retry-After": "3600"}), 1, 0, "answered 429"),
        (error(429, type="insufficient_quota"), 1, 0, "out of credit"),
        (error(429, code="credit_balance_exhausted"), 1, 0, "out of credit"),
        (error(401, message="Wrong key sk-very-secret"), 1, 0, "answered 401"),
        (Raw("<html>Sign in</html>", headers={"Content-Type": "text/html"}), 4, 0, "not JSON"),
        (Raw('{"choices": [{"mess'), 4, 0, "not JSON"),
        (Raw({"error": "overloaded"}), 4, 0, "empty"),
        (Raw([1, 2]), 4, 0, "empty"),
        (completion(None, refusal="No."), 4, 480, "refused"),
        (completion('{"thought": "Fi', "length"), 4, 480, "cut off"),
        (completion("Sure! The price is 12."), 4, 480, "wanted shape"),
        (completion(json.dumps({**GOOD, "price": 12})), 4, 480, "wanted shape"),
    ],
)
def test_a_failing_server_is_given_up_with_true_counts(scripted, ask, monkeypatch, reply, calls, tokens, said):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-very-secret")
    server = scripted(lambda call: reply)
    answers, usage, warnings = ask(3)
    assert (answers, len(server.calls), usage.calls, usage.tokens) == ([None] * 3, calls, calls, tokens)
    assert said in warnings and "built-in policy goes on" in warnings and "sk-very-secret" not in warnings


def test_a_hanging_server_is_asked_once(scripted, ask):
    scripted(lambda call: Raw("", stall=60))
    answers, usage, warnings = ask(2, model={"timeout": 0.5})
    assert (answers, usage.calls) == ([None, None], 1) and "no reply in 0.5 s" in warnings


def test_no_call_is_counted_where_none_arrived(ask):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        _, usage, warnings = ask(model={"name": "m", "base_url": f"http://127.0.0.1:{unheard.getsockname()[1]}"})
    assert usage.calls == 0 and "cannot be reached" in warnings


def test_a_passing_error_and_a_refused_parameter_are_got_over(scripted, ask):
    server = scripted(in_turn(error(400, param="max_tokens"), error(400, param="temperature"), GOOD, error(503), GOOD))
    assert ask(2)[0] == ["Fine."] * 2
    assert server.calls[-1].body.keys() == {"model", "messages", "response_format", "max_completion_tokens"}


def test_missing_usage_is_estimated(scripted, ask):
    scripted(lambda call: completion(json.dumps(GOOD), usage=None))
    answers, usage, warnings = ask()
    assert answers == ["Fine."] and usage.tokens > 100 and "estimated" in warnings


def test_a_silently_truncated_prompt_is_sent_again_shorter(scripted, ask):
    cut = completion(json.dumps({**GOOD, "thought": "Blind."}), usage={"prompt_tokens": 512, "completion_tokens": 9})
    server = scripted(in_turn(cut, GOOD))
    answers, _, warnings = ask(words=5000)
    assert answers == ["Fine."] and "read only 512" in warnings
    assert len(server.calls[1].prompt) < 0.6 * len(server.calls[0].prompt)


@pytest.mark.parametrize(
    ("keys", "calls", "limit"),
    [
        ({"model": {"max_calls": 2}}, 2, "max_calls"),
        ({"limits": {"tokens": 0}}, 0, "limits.tokens"),
        ({"limits": {"tokens": 560}}, 2, "limits.tokens"),
        ({"model": {"prices": {"input": 1000, "output": 1000}, "max_cost": 0.56}}, 2, "max_cost"),
    ],
)
def test_limits_refuse_the_call_that_could_pass_them(scripted, ask, keys, calls, limit):
    server = scripted(lambda call: GOOD)
    _, usage, _ = ask(6, **keys)
    assert len(server.calls) == calls and limit in usage.exhausted
