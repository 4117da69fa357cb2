"""One question to a scripted server, through the real SDK."""

import json
import socket
import struct
import zlib
from base64 import b64encode
from functools import partial

import pytest

from fixtures_sites import model_behaviours as real
from fixtures_sites.model_server import Raw, completion, error, serve_model
from scraper_agent.deliver.stats import RunStats
from scraper_agent.errors import ScraperError
from scraper_agent.heal.assembly import model_session_for
from scraper_agent.heal.model.answers import Criticism, ModelAnswer
from scraper_agent.target.load import target_from

GOOD = {"thought": "Fine.", "wrong_field": None}
ANSWER = json.dumps(GOOD)


@pytest.fixture
def ask(run_async):
    """Asks `times` questions, and gives the answers, the usage and the warnings."""

    def asking(times=1, words=10, image=None, **keys):
        target, stats = target_from({"url": "http://127.0.0.1/", "examples": [{"a": 1}], **keys}), RunStats("a")
        stats.set_target(target)
        session = model_session_for(target, stats)

        def parts(tokens):
            return {"wanted": "", "records": "word " * min(words, tokens // 2)}

        question = partial(session.ask, "criticise", parts, Criticism, lambda a: a.thought, image=image)
        answers = [run_async(question()) for _ in range(times)]
        return answers, stats.usage, " ".join(stats.summary("ok").warnings)

    return asking


def in_turn(*replies):
    queue = iter(replies)
    return lambda call: next(queue)


@pytest.mark.parametrize("answer", ModelAnswer.__subclasses__())
def test_schemas_keep_to_strict_structured_outputs(answer):
    schema = answer.schema_for({name: "abc" for name in ("action", "evidence") if name in answer.model_fields})
    inner = schema.pop("$defs", {})
    references = [{"$ref": f"#/$defs/{name}"} for name in inner]
    for whole in (schema, *inner.values()):
        assert whole.keys() == {"type", "title", "properties", "required", "additionalProperties"}
        assert (whole["type"], whole["additionalProperties"]) == ("object", False)
        assert whole["required"] == list(whole["properties"])
        for part in whole["properties"].values():
            for leaf in (part, *part.get("anyOf", []), part.get("items", {})):
                assert leaf in references or leaf.keys() <= {"type", "title", "enum", "anyOf", "items"}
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
        (Raw({"error": "overloaded"}), 3, 0, "overloaded"),
        (Raw({"error": {"code": 401, "message": "No auth credentials found"}}), 1, 0, "answered 401"),
        (Raw({"error": {"code": 402, "message": "Insufficient credits"}}), 1, 0, "out of credit"),
        (Raw({"error": {"code": 429, "message": "Failed", "metadata": {"raw": "Slow down"}}}), 3, 0, "Slow down"),
        (completion('{"thought": "Fi', "error"), 3, 360, "the model failed"),
        (error(429, {"retry-after-ms": "60000"}), 1, 0, "answered 429"),
        (error(400, message="Unsupported: max_tokens and max_completion_tokens"), 2, 0, "answered 400"),
        (error(422, message="Unknown model"), 1, 0, "answered 422"),
        (error(413), 4, 0, "answered 413"),
        (real.AZURE_FILTER, 4, 0, "content filter"),
        (Raw([1, 2]), 4, 0, "empty"),
        (completion(None, refusal="No."), 4, 480, "refused"),
        (completion('{"thought": "Fi', "length"), 2, 240, "cut off"),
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


@pytest.mark.parametrize("wording", real.VLLM_OVERFLOWS)
@pytest.mark.parametrize(("window", "words"), [(4096, 5000), (4096, 10), (2048, 5000)])
def test_one_refusal_teaches_the_window(scripted, ask, wording, window, words):
    server = scripted(real.vllm(ANSWER, window, wording=wording))
    answers, _, warnings = ask(3, words)
    assert (answers, len(server.calls), warnings) == (["Fine."] * 3, 4, "")


def test_a_given_window_costs_no_refusal(scripted, ask):
    server = scripted(real.vllm(ANSWER, 4096))
    assert (ask(2, 5000, model={"context_tokens": 4096})[0], len(server.calls)) == (["Fine."] * 2, 2)


@pytest.mark.parametrize(
    "script",
    [
        real.vllm(ANSWER, 4096, characters_a_token=1.5),
        real.vllm(ANSWER, 2048, wording="Too many tokens for the context"),
        real.llama_cpp(ANSWER, 1500),
        real.nginx(lambda call: GOOD, 3000),
    ],
    ids=["more tokens than estimated", "no size stated", "llama.cpp", "413"],
)
def test_a_request_that_is_too_large_is_shortened_until_it_fits(scripted, ask, script):
    server = scripted(script)
    answers, _, warnings = ask(2, 5000)
    assert (answers, warnings) == (["Fine."] * 2, "")
    assert 2 < len(server.calls) <= 6 and server.calls[-1] == server.calls[-2]


def test_the_cap_is_raised_for_a_model_that_thinks_for_long(scripted, ask):
    server = scripted(real.vllm(ANSWER, 128_000, needs=5000))
    answers, _, warnings = ask(2)
    assert (answers, warnings) == (["Fine."] * 2, "")
    assert [call.cap for call in server.calls] == [4000, 16_000, 16_000]


@pytest.mark.parametrize("server", [real.vllm, real.llama_cpp])
def test_the_prompt_gives_way_to_a_reply_that_fills_the_window(scripted, ask, server):
    scripted(server(ANSWER, 4096, needs=2500))
    assert ask(2, 5000)[0] == ["Fine."] * 2


@pytest.mark.parametrize(
    "script", [real.vllm(ANSWER, 4096, needs=5000), real.openai_reasoning(ANSWER, needs=5000, largest_cap=4096)]
)
def test_a_model_that_cannot_get_the_room_it_needs_is_paid_only_twice(scripted, ask, script):
    scripted(script)
    answers, usage, warnings = ask(3)
    assert answers == [None] * 3 and 7000 < usage.tokens < 9000 and "Lower model.reasoning_effort" in warnings


def test_a_cut_off_reply_is_not_asked_for_again_with_less_room(scripted, ask):
    server = scripted(real.vllm(ANSWER, 128_000, needs=5000))
    _, usage, _ = ask(2, limits={"tokens": 8000})
    assert len(server.calls) == 1 and "limits.tokens" in usage.exhausted


@pytest.mark.parametrize(
    ("refusal", "cap"),
    [
        ("max_tokens is too large: 4000. This model supports at most 1024 completion tokens", 1024),
        ("`max_tokens` must be less than or equal to `2048`", 2048),
        ("Invalid max_tokens value, the valid range of max_tokens is [1, 3072]", 3072),
        ("max_tokens is too large", 2000),
    ],
)
def test_a_cap_that_is_too_large_is_lowered_and_keeps_its_name(scripted, ask, refusal, cap):
    server = scripted(lambda call: error(400, message=refusal, param="max_tokens") if call.cap > cap else GOOD)
    assert ask(2)[0] == ["Fine."] * 2
    assert [call.body["max_tokens"] for call in server.calls] == [4000, cap, cap]


def test_adjusting_the_request_uses_up_no_retry(scripted, ask):
    model, outage = real.openai_reasoning(ANSWER, needs=5000, largest_cap=8192), [error(503), error(503)]
    server = scripted(lambda call: outage.pop() if call.cap == 8192 and outage else model(call))
    answers, _, warnings = ask(model={"reasoning_effort": "low"})
    assert (answers, warnings) == (["Fine."], "")
    assert [call.cap for call in server.calls] == [4000, 4000, 4000, 16_000, 8192, 8192, 8192]
    assert server.calls[-1].body["reasoning_effort"] == "low"


def test_adjusted_requests_count_towards_max_calls(scripted, ask):
    server = scripted(real.openai_reasoning(ANSWER))
    answers, usage, _ = ask(model={"max_calls": 2})
    assert (answers, len(server.calls)) == ([None], 2) and "max_calls" in usage.exhausted


@pytest.mark.parametrize(
    "script",
    [
        real.mistral(ANSWER, {"reasoning_effort", "temperature"}),
        in_turn(error(400, message='"llama3.2" does not support thinking'), GOOD),
    ],
    ids=["mistral", "ollama"],
)
def test_a_refused_reasoning_effort_is_dropped_with_a_warning(scripted, ask, script):
    server = scripted(script)
    answers, _, warnings = ask(model={"reasoning_effort": "high"})
    assert answers == ["Fine."] and "refused model.reasoning_effort" in warnings
    assert [call.body.get("reasoning_effort") for call in server.calls] == ["high", None]


def test_an_unknown_reasoning_effort_is_a_mistake_in_the_target(ask):
    with pytest.raises(ScraperError, match="reasoning_effort"):
        ask(model={"reasoning_effort": "hard"})


@pytest.mark.parametrize(
    "first",
    [
        Raw({"error": {"code": 502, "message": "Provider returned error"}}),
        Raw({"choices": [{"finish_reason": "error", "error": {"code": 429, "message": "Slow down"}}]}),
        Raw({"error": {"code": 400, "message": "Provider returned error", "metadata": {"raw": "No temperature"}}}),
        error(429, {"retry-after-ms": "10", "Retry-After": "60"}),
        real.AZURE_FILTER,
        Raw({"error": {"code": 403, "message": "This model requires moderation. Your input was flagged"}}, 403),
        completion(None, "content_filter"),
    ],
)
def test_one_error_does_not_end_the_calls(scripted, ask, first):
    scripted(in_turn(first, GOOD, GOOD))
    answers, _, warnings = ask(2)
    assert answers == ["Fine."] * 2 and "built-in policy" not in warnings


@pytest.mark.parametrize(
    ("content", "thought"),
    [
        ([{"type": "text", "text": ANSWER[:9]}, {"type": "text", "text": ANSWER[9:]}], "Fine."),
        ([{"type": "reasoning", "text": "Hm."}, {"type": "text", "text": ANSWER}], "Fine."),
        (f"<think>Hm.</think>{ANSWER}", "Fine."),
        (f'Perhaps {{"thought": "No.", "wrong_field": "a"}}\n</think>\n\n```json\n{ANSWER}\n```\n', "Fine."),
        (f"I end with </think> soon.</think>{ANSWER}", "Fine."),
        (f"[THINK]Hm.[/THINK]{ANSWER}", "Fine."),
        (ANSWER.replace("Fine.", "</think>"), "</think>"),
        ("Hm.</think>" + ANSWER.replace("Fine.", "</think>"), "</think>"),
    ],
)
def test_the_answer_is_found_among_parts_and_after_thinking(scripted, ask, content, thought):
    server = scripted(lambda call: completion(content))
    assert (ask()[0], len(server.calls)) == ([thought], 1)


@pytest.mark.parametrize(
    ("window", "kept", "characters_a_token", "model"),
    [(2048, 2048, 3, {}), (4096, 4096, 1.5, {}), (4096, 2050, 1.5, {}), (3000, 3000, 1.5, {"context_tokens": 3000})],
)
def test_a_prompt_cut_to_the_window_is_noticed(scripted, ask, window, kept, characters_a_token, model):
    scripted(real.ollama(ANSWER, ANSWER.replace("Fine.", "Blind."), window, kept, characters_a_token))
    answers, _, warnings = ask(2, 5000, model=model)
    assert answers == ["Fine."] * 2 and f"read only {kept}" in warnings


@pytest.mark.parametrize("variable", ["HTTP_PROXY", "http_proxy", "ALL_PROXY"])
def test_a_model_on_loopback_is_not_reached_through_a_proxy(scripted, ask, monkeypatch, variable):
    server = scripted(lambda call: GOOD)
    for name in ("NO_PROXY", "no_proxy", "HTTP_PROXY", "http_proxy"):
        monkeypatch.delenv(name, raising=False)
    with serve_model(lambda call: GOOD) as proxy:
        monkeypatch.setenv(variable, proxy.url.removesuffix("/v1"))
        assert (ask()[0], len(server.calls), proxy.calls) == (["Fine."], 1, [])


@pytest.mark.parametrize("slash", ["", "/"])
def test_a_query_in_the_address_follows_the_path(scripted, ask, slash):
    server = scripted(lambda call: GOOD)
    ask(model={"base_url": f"{server.url}/deployments/d{slash}?api-version=2024-10-21&sig=a%2Bb"})
    assert server.calls[0].path == "/v1/deployments/d/chat/completions?api-version=2024-10-21&sig=a%2Bb"


def test_only_azure_gets_the_key_in_its_own_header(scripted, ask, monkeypatch):
    server = scripted(lambda call: GOOD)
    monkeypatch.setenv("OPENAI_API_KEY", "k3y-for-the-test")
    for query in ("?api-version=2024-10-21", ""):
        ask(model={"base_url": server.url + query})
    assert [call.headers.get("api-key") for call in server.calls] == ["k3y-for-the-test", None]


@pytest.mark.parametrize("content", [None, "not a certificate"])
def test_unreadable_certificates_stop_only_a_model_that_needs_them(scripted, ask, monkeypatch, tmp_path, content):
    server = scripted(lambda call: GOOD)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    if content:
        (tmp_path / "ca.pem").write_text(content)
    assert ask()[0] == ["Fine."]
    answers, usage, warnings = ask(model={"base_url": server.url.replace("http:", "https:")})
    assert (answers, usage.calls) == ([None], 0) and "SSL_CERT_FILE" in warnings


@pytest.fixture(scope="module")
def screenshot():
    """A black PNG of 1280x800."""
    chunks = (
        b"IHDR" + struct.pack(">2I5B", 1280, 800, 8, 0, 0, 0, 0),
        b"IDAT" + zlib.compress(bytes(1281 * 800)),
        b"IEND",
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join((len(c) - 4).to_bytes(4) + c + zlib.crc32(c).to_bytes(4) for c in chunks)


def test_an_image_is_sent_as_a_data_url_and_estimated_by_its_pixels(scripted, ask, screenshot):
    server = scripted(lambda call: completion(ANSWER, usage=None))
    with_image, without = ask(image=screenshot)[1].tokens, ask()[1].tokens
    assert server.calls[0].images == [f"data:image/png;base64,{b64encode(screenshot).decode()}"]
    assert server.calls[0].prompt == server.calls[1].prompt and 1000 < with_image - without < 1500


@pytest.mark.parametrize(
    "refusal",
    [
        error(500, message="image input is not supported - hint: you may need to provide the mmproj"),
        error(404, message="No endpoints found that support image input"),
        error(400, message="m is not a multimodal model"),
        error(400, message="messages[1].content must be a string"),
        error(413),
    ],
)
def test_a_server_that_refuses_images_gets_the_text_alone(scripted, ask, screenshot, refusal):
    server = scripted(lambda call: refusal if call.images else GOOD)
    answers, _, warnings = ask(2, image=screenshot)
    assert answers == ["Fine."] * 2 and "No more images" in warnings
    assert [len(call.images) for call in server.calls] == [1, 0, 0]


@pytest.mark.parametrize(
    ("script", "keys", "images"),
    [
        (real.openai_reasoning(ANSWER), {}, 1),
        (real.vllm(ANSWER, 4096), {}, 1),
        (real.vllm(ANSWER, 2048), {}, 0),
        (lambda call: GOOD, {"limits": {"tokens": 4000}}, 0),
    ],
)
def test_an_image_is_kept_where_there_is_room_for_it(scripted, ask, screenshot, script, keys, images):
    server = scripted(script)
    assert ask(1, 5000, screenshot, **keys)[0] == ["Fine."]
    assert len(server.calls[-1].images) == images
