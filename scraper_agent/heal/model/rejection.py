"""What an error from a model's server means. Servers agree on neither its status, its shape nor its wording."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

from scraper_agent.fetch.backoff import parse_retry_after
from scraper_agent.heal.model.completion import value_at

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
FILTERED = re.compile(r"content_filter|content_policy|content management policy|\bflagged")
IMAGE = re.compile(r"image|multi-?modal|\bvision")
OVERFLOW = re.compile(r"context|(?:prompt|input) (?:is )?too long|model.len|max_new_tokens")
WINDOW = re.compile(
    r"(?:context length is |model length of |context size \(|n_ctx\W{1,4})(\d{3,9})\b|\b(\d{3,9}) maximum context"
)
TOO_LARGE = re.compile(r"too (?:large|high|big)|at most|less than|maximum|exceed|\brange\b|<=")
LARGEST_CAP = re.compile(r"(?:at most|less than or equal to|<=|\d >|\[1,)\W{1,3}(\d{3,9})\b")


@dataclass(frozen=True)
class Rejection:
    """An error reply. `error` is the value of the body's `error` key, or else the whole body."""

    status: int
    error: object
    headers: Mapping[str, str]

    @classmethod
    def within(cls, body: object, headers: Mapping[str, str]) -> Rejection | None:
        """The error in a 200 reply, if any. OpenRouter sends its status before the model has answered."""
        choice = value_at(body, "choices", 0)
        error = value_at(body, "error") or value_at(choice, "error")
        if not error and value_at(choice, "finish_reason") != "error":
            return None
        code = str(value_at(error, "code"))
        return cls(int(code) if re.fullmatch("[45][0-9][0-9]", code) else 502, error or "the model failed", headers)

    @property
    def message(self) -> str:
        """The server's words. OpenRouter puts those of its provider under `metadata`."""
        return str(value_at(self.error, "metadata", "raw") or value_at(self.error, "message") or self.error)

    @property
    def text(self) -> str:
        """The whole error in lower case, to search in."""
        return str(self.error).lower()

    @property
    def parameter(self) -> str:
        return str(value_at(self.error, "param"))

    @property
    def retry_after(self) -> float | None:
        milliseconds = parse_retry_after(self.headers.get("retry-after-ms"))
        return parse_retry_after(self.headers.get("retry-after")) if milliseconds is None else milliseconds / 1000

    @property
    def is_out_of_credit(self) -> bool:
        return self.status == 402 or any(str(value_at(self.error, key)) in NO_CREDIT for key in ("code", "type"))

    @property
    def is_transient(self) -> bool:
        return self.status in (408, 409, 429) or self.status >= 500

    @property
    def is_filtered(self) -> bool:
        return self.status in (400, 403) and bool(FILTERED.search(self.text))

    @property
    def blames_request(self) -> bool:
        return self.status in (400, 413, 415, 422)

    @property
    def blames_image(self) -> bool:
        """llama.cpp refuses an image with 500, and OpenRouter with 404. A 429 may only count images per minute."""
        return self.status == 413 or (self.status != 429 and bool(IMAGE.search(self.text)))

    @property
    def is_overflow(self) -> bool:
        """Whether the prompt, or the prompt and the reply cap together, were too large."""
        return self.status == 413 or bool(OVERFLOW.search(self.text))

    @property
    def window(self) -> int | None:
        """The size of the context window, if the error states it."""
        found = WINDOW.search(self.text)
        return int(found[1] or found[2]) if found else None

    def lower_cap(self, parameter: str, cap: int) -> int | None:
        """The reply cap to try next, if the error says that the value of `parameter` is too large."""
        if parameter not in self.text or not TOO_LARGE.search(self.text):
            return None
        found = LARGEST_CAP.search(self.text)
        return int(found[1]) if found and int(found[1]) < cap else cap // 2
