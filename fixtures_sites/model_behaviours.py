"""Scripts for `serve_model` that limit and refuse requests as real servers do, in those servers' words."""

from __future__ import annotations

import json

from fixtures_sites.model_server import Call, Raw, Script, completion, error

AZURE_FILTER = error(
    400,
    message="The response was filtered due to the prompt triggering Azure OpenAI's content management policy.",
    param="prompt",
    code="content_filter",
)
VLLM_OVERFLOWS = (
    "This model's maximum context length is {window} tokens. However, you requested {total} tokens ({read} in the "
    "messages, {cap} in the completion). Please reduce the length of the messages or completion.",
    "'max_tokens' or 'max_completion_tokens' is too large: {cap}. This model's maximum context length is {window} "
    "tokens and your request has {read} input tokens ({cap} > {window} - {read}).",
)
IMAGE_TOKENS = 1300


def prompt_tokens(call: Call, characters_a_token: float = 4) -> int:
    characters = len(call.body["messages"][0]["content"] + call.prompt)
    return int(characters / characters_a_token) + IMAGE_TOKENS * len(call.images)


def generate(answer: str, read: int, room: int, needs: int = 20) -> Raw:
    """The reply of a model that needs this many tokens to think and answer, and has `room` for them."""
    usage = {"prompt_tokens": read, "completion_tokens": min(needs, room)}
    return completion(answer, usage=usage) if needs <= room else completion(None, "length", usage)


def vllm(
    answer: str, window: int, needs: int = 20, characters_a_token: float = 4, wording: str = VLLM_OVERFLOWS[1]
) -> Script:
    """Refuses a request if the prompt and the cap together exceed the window."""

    def script(call: Call) -> Raw:
        read = prompt_tokens(call, characters_a_token)
        if read + call.cap > window:
            return error(400, message=wording.format(window=window, read=read, cap=call.cap, total=read + call.cap))
        return generate(answer, read, call.cap, needs)

    return script


def llama_cpp(answer: str, window: int, needs: int = 20) -> Script:
    """Refuses a prompt that exceeds the window, and ends a reply where the window does."""

    def script(call: Call) -> Raw:
        if (read := prompt_tokens(call)) >= window:
            message = f"request ({read} tokens) exceeds the available context size ({window} tokens), try increasing it"
            return error(400, message=message, type="exceed_context_size_error")
        return generate(answer, read, min(call.cap, window - read), needs)

    return script


def ollama(answer: str, blind_answer: str, window: int, kept: int, characters_a_token: float = 4) -> Script:
    """Cuts a prompt that exceeds the window to `kept` tokens, and answers all the same."""

    def script(call: Call) -> Raw:
        read = prompt_tokens(call, characters_a_token)
        return generate(blind_answer, kept, call.cap) if read > window else generate(answer, read, call.cap)

    return script


def openai_reasoning(answer: str, needs: int = 20, largest_cap: int = 100_000) -> Script:
    """A reasoning model of OpenAI or Azure, which refuses one parameter at a time."""

    def script(call: Call) -> Raw:
        if "max_tokens" in call.body:
            message = "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
            return error(400, message=f"Unsupported parameter: {message}", param="max_tokens")
        if "temperature" in call.body:
            message = "Unsupported value: 'temperature' does not support 0 with this model."
            return error(400, message=message, param="temperature", code="unsupported_value")
        if call.cap > largest_cap:
            message = f"is too large: {call.cap}. This model supports at most {largest_cap} completion tokens"
            return error(400, message=f"max_completion_tokens {message}", param="max_completion_tokens")
        return generate(answer, prompt_tokens(call), call.cap, needs)

    return script


def mistral(answer: str, unknown: set[str]) -> Script:
    """Refuses the `unknown` parameters all at once with 422, and sends its thinking and its answer as parts."""

    def script(call: Call) -> Raw:
        refusal = {"type": "extra_forbidden", "msg": "Extra inputs are not permitted"}
        if detail := [refusal | {"loc": ["body", name], "input": call.body[name]} for name in unknown & set(call.body)]:
            return Raw({"object": "error", "message": {"detail": detail}, "param": None, "code": None}, 422)
        thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Let me see."}]}
        return completion([thinking, {"type": "text", "text": answer}])

    return script


def nginx(script: Script, most_bytes: int) -> Script:
    """A reverse proxy that limits the size of a request."""
    too_large = Raw("<html><title>413 Request Entity Too Large</title></html>", 413, {"Content-Type": "text/html"})
    return lambda call: too_large if len(json.dumps(call.body)) > most_bytes else script(call)
