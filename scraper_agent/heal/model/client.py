"""Chat Completions through the openai SDK, against any compatible server."""

from __future__ import annotations

import asyncio
import json
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import httpx2
from loguru import logger

from scraper_agent.fetch.backoff import parse_retry_after, with_backoff
from scraper_agent.fetch.errors import Transient
from scraper_agent.fetch.urls import host_of
from scraper_agent.heal.model.budget import Budget, estimate_tokens
from scraper_agent.heal.model.errors import BadReply, ModelDown, Truncated
from scraper_agent.page.redaction import scrub
from scraper_agent.printable import excerpt

if TYPE_CHECKING:
    import openai

ATTEMPTS = 3
FIRST_WAIT = 0.5
LONGEST_WAIT = 20.0
NO_CREDIT = frozenset(
    {
        "insufficient_quota",
        "credit_balance_exhausted",
        "billing_not_active",
        "organization_spend_limit_exceeded",
        "project_spend_limit_exceeded",
        "api_key_spend_limit_exceeded",
        "organization_usage_limit_exceeded",
    }
)
SMALLEST_WINDOW = 256
MOST_TOKENS = 10**9
MOST_CHARACTERS_A_TOKEN = 6

Messages = list[dict[str, str]]


class Client:
    """One model on one server. The SDK's own retries are off, so that every request is counted in the budget."""

    def __init__(
        self, name: str, base_url: str | None, timeout: float, budget: Budget, warn: Callable[[str], None]
    ) -> None:
        self.name, self._timeout, self._budget, self._warn = name, timeout, budget, warn
        self.base_url = base_url or os.environ.get("OPENAI_BASE_URL") or None
        self._key = os.environ.get("OPENAI_API_KEY", "")
        self._is_openai = self.base_url is None or host_of(self.base_url).endswith(".openai.com")
        # Ollama ignores `max_completion_tokens`. OpenAI's reasoning models refuse `max_tokens` and `temperature`.
        self._limit_parameter = "max_completion_tokens" if self._is_openai else "max_tokens"
        self._options: dict[str, Any] = {"store": False} if self._is_openai else {"temperature": 0}

    async def complete(self, messages: Messages, name: str, schema: dict[str, Any]) -> str:
        """The reply's text. Raises ModelDown, OverBudget or BadReply."""
        if self._is_openai and not self._key:
            raise ModelDown("neither OPENAI_API_KEY nor OPENAI_BASE_URL is set")
        response_format = {"type": "json_schema", "json_schema": {"name": name, "strict": True, "schema": schema}}

        async def attempt() -> str:
            return self._read(await self._send(messages, response_format), messages)

        try:
            return await with_backoff(attempt, ATTEMPTS, patience=LONGEST_WAIT, first_wait=FIRST_WAIT, log=logger.debug)
        except Transient as error:
            raise ModelDown(error.message) from None

    async def _send(self, messages: Messages, response_format: dict[str, Any]) -> object:
        import openai

        max_reply = self._budget.room_for_reply(_size(messages))
        body = {
            "model": self.name,
            "messages": messages,
            "response_format": response_format,
            self._limit_parameter: max_reply,
            **self._options,
        }
        self._budget.usage.calls += 1
        try:
            # The SDK's timeout applies to each read, so a server that sends slowly would never trigger it.
            async with asyncio.timeout(self._timeout), self._sdk() as sdk:
                return json.loads((await sdk.chat.completions.with_raw_response.create(**body)).content)
        except TimeoutError:
            raise ModelDown(f"it gave no reply in {self._timeout:g} s") from None
        except openai.APIConnectionError as error:
            self._budget.usage.calls -= isinstance(error.__cause__, httpx2.ConnectError | httpx2.UnsupportedProtocol)
            raise Transient("network", "its server cannot be reached") from None
        except openai.APIStatusError as error:
            raise self._exception_for(error) from None
        except (json.JSONDecodeError, UnicodeDecodeError, RecursionError):
            raise BadReply("the server's reply is not JSON") from None
        except (openai.OpenAIError, httpx2.InvalidURL, ValueError) as error:
            self._budget.usage.calls -= 1
            raise ModelDown(f"its address or key is unusable ({type(error).__name__})") from None

    def _sdk(self) -> openai.AsyncOpenAI:
        import openai

        return openai.AsyncOpenAI(api_key=self._key or "none", base_url=self.base_url, max_retries=0, timeout=None)

    def _exception_for(self, error: openai.APIStatusError) -> Exception:
        """The exception to raise for an HTTP error from the server."""
        detail = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        why = f"its server answered {error.status_code}: {excerpt(scrub(encodable(str(detail)), [self._key]), 160)}"
        if NO_CREDIT & {str(error.code), str(error.type)}:
            return ModelDown("the account is out of credit")
        if error.status_code in (408, 409, 429) or error.status_code >= 500:
            return Transient(
                "server_error", why, retry_after=parse_retry_after(error.response.headers.get("retry-after"))
            )
        if error.status_code == 400:
            complaint = f"{error.param} {error.code} {detail}".lower()
            if "context" in complaint:
                return Truncated("the prompt is larger than the model's context")
            if self._adapt(complaint):
                return Transient("server_error", why)
        return ModelDown(why)

    def _adapt(self, complaint: str) -> bool:
        """Drops or renames the parameter that a server refused. Returns whether anything changed."""
        if self._limit_parameter in complaint:
            self._limit_parameter = "max_tokens" if self._limit_parameter != "max_tokens" else "max_completion_tokens"
            return True
        refused = [name for name in self._options if name in complaint]
        self._options = {name: value for name, value in self._options.items() if name not in refused}
        return bool(refused)

    def _read(self, reply: object, messages: Messages) -> str:
        """The reply's text. A 200 response may hold anything, and its tokens are counted even if it is unusable."""
        choice = _at(reply, "choices", 0)
        text = _at(choice, "message", "content")
        read, written = _at(reply, "usage", "prompt_tokens"), _at(reply, "usage", "completion_tokens")
        if _is_count(read) and _is_count(written):
            total = _at(reply, "usage", "total_tokens")  # some servers count reasoning only here
            self._budget.spend(read, max(written, total - read) if _is_count(total) else written)
            if SMALLEST_WINDOW <= read < sum(len(m["content"]) for m in messages) / MOST_CHARACTERS_A_TOKEN:
                raise Truncated(f"the server read only {read} tokens of the prompt")
        elif choice is not None:
            self._budget.spend(_size(messages), estimate_tokens(str(text or "")))
            self._warn("The model's server does not report its usage, so tokens are estimated.")
        if _at(choice, "message", "refusal") or _at(choice, "finish_reason") == "content_filter":
            raise BadReply("it refused to answer")
        if _at(choice, "finish_reason") == "length":
            raise BadReply("the reply was cut off")
        if not isinstance(text, str) or not text.strip():
            raise BadReply("the reply is empty")
        return text


def encodable(text: str) -> str:
    """The text with lone surrogates replaced. JSON can contain them, but they cannot be encoded."""
    return text.encode(errors="replace").decode()


def _size(messages: Messages) -> int:
    return sum(estimate_tokens(message["content"]) + 8 for message in messages)


def _is_count(value: object) -> bool:
    return type(value) is int and 0 <= value < MOST_TOKENS


def _at(value: Any, *path: str | int) -> Any:
    try:
        for key in path:
            value = value[key]
    except (LookupError, TypeError):
        return None
    return value
