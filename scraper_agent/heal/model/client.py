"""Getting a reply from any compatible server, by retrying and by adjusting the request to what the server takes."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NoReturn

from loguru import logger

from scraper_agent.fetch.backoff import with_backoff
from scraper_agent.fetch.errors import Transient
from scraper_agent.heal.model.budget import Budget, estimate_image_tokens, estimate_tokens
from scraper_agent.heal.model.completion import Completion, was_truncated
from scraper_agent.heal.model.errors import BadReply, ModelDown, OverBudget, Resend
from scraper_agent.heal.model.parameters import RequestParameters
from scraper_agent.heal.model.question import ChatQuestion
from scraper_agent.heal.model.rejection import Rejection
from scraper_agent.heal.model.transport import ChatTransport
from scraper_agent.heal.model.window import SHORTEST_REPLY, ContextWindow
from scraper_agent.page.node import encodable
from scraper_agent.page.redaction import scrub
from scraper_agent.printable import excerpt

ATTEMPTS = 3
FIRST_WAIT = 0.5
LONGEST_WAIT = 20.0

QuestionWriter = Callable[[int], ChatQuestion]
"""Returns the question, in about this many tokens of text."""


@dataclass(frozen=True)
class ChatRequest:
    """A question with its reply cap, and the parameters that carry the cap and the settings."""

    question: ChatQuestion
    cap: int
    parameters: dict[str, Any]


class Client:
    """One model on one server. What the server shows of its limits holds for the rest of the run."""

    def __init__(
        self, name: str, base_url: str | None, timeout: float, budget: Budget, warn: Callable[[str], None]
    ) -> None:
        self.name, self._budget, self._warn = name, budget, warn
        self.base_url = base_url or os.environ.get("OPENAI_BASE_URL") or None
        self._transport = ChatTransport(self.base_url, timeout, budget.usage)
        self._parameters = RequestParameters(self._transport.is_openai, budget.settings.reasoning_effort, warn)
        self._takes_images = True
        self._cut_offs_in_a_row = 0

    async def complete(self, write: QuestionWriter, window: ContextWindow, image: bytes | None = None) -> str:
        """The reply's text. Raises ModelDown, OverBudget or BadReply."""
        request = self._request(write, window, image, SHORTEST_REPLY)
        while True:
            attempt = partial(self._attempt, request, window)
            try:
                return await with_backoff(
                    attempt, ATTEMPTS, patience=LONGEST_WAIT, first_wait=FIRST_WAIT, log=logger.debug
                )
            except Transient as error:
                raise ModelDown(error.message) from None
            except Resend as resend:
                logger.debug("Adjusting the request to the model: {}", resend)
                failed, request = request, self._request(write, window, image, resend.shortest_reply or SHORTEST_REPLY)
                if request == failed:
                    raise BadReply(str(resend)) from None

    def _request(
        self, write: QuestionWriter, window: ContextWindow, image: bytes | None, shortest_reply: int
    ) -> ChatRequest:
        """A request that fits the window and the budget, with the image if that fits too."""
        image = image if self._takes_images else None
        image_tokens = estimate_image_tokens(image) if image else 0
        if image and not window.has_room_for_image(image_tokens):
            self._warn("An image was not sent to the model, because its context is too small.")
            return self._request(write, window, None, shortest_reply)
        question = replace(write(window.room_for_text(image_tokens)), image=image)
        try:
            cap = min(window.reply_cap(question.tokens), self._budget.room_for_reply(question.tokens, shortest_reply))
        except OverBudget:
            if not image:
                raise
            return self._request(write, window, None, shortest_reply)
        return ChatRequest(question, cap, self._parameters.body(cap))

    async def _attempt(self, request: ChatRequest, window: ContextWindow) -> str:
        self._budget.room_for_reply(request.question.tokens, request.cap)  # an earlier attempt may have used it up
        reply, rejection = await self._transport.send(
            {"model": self.name, **request.question.body(), **request.parameters}
        )
        self._count(reply, request.question)
        if rejection:
            self._raise_for(rejection, request, window)
        if reply.usage and was_truncated(request.question, read := reply.usage[0], window.tokens):
            window.limit_prompt(min(read, request.question.tokens) * 3 // 4)
            self._warn(f"The model's server read only {read} tokens of a prompt, so prompts are shortened.")
            raise Resend("the prompt is larger than the model's context")
        if reply.is_refusal:
            raise BadReply("it refused to answer")
        if reply.is_cut_off:
            self._raise_for_cut_off(reply, request, window)
        self._cut_offs_in_a_row = 0
        if not reply.text.strip():
            raise BadReply("the reply is empty")
        return reply.text

    def _count(self, reply: Completion, question: ChatQuestion) -> None:
        if reply.usage:
            self._budget.spend(*reply.usage)
        elif reply.choice is not None:
            self._budget.spend(question.tokens, estimate_tokens(reply.text))
            self._warn("The model's server does not report its usage, so tokens are estimated.")

    def _raise_for_cut_off(self, reply: Completion, request: ChatRequest, window: ContextWindow) -> NoReturn:
        """Makes room for a longer reply: with a higher cap, or else with a shorter prompt. Raises in any case."""
        prompt, written = request.question.tokens, reply.usage[1] if reply.usage else request.cap
        reached_cap = written >= request.cap * 0.9
        self._cut_offs_in_a_row += 1
        window.raise_reply_cap()
        if reached_cap and window.reply_cap(prompt) > request.cap:
            raise Resend("the reply was cut off", shortest_reply=request.cap + 1)
        if self._cut_offs_in_a_row > 1:
            raise ModelDown(
                f"its replies are cut off at {written} tokens. Lower model.reasoning_effort, or give it more context"
            )
        if not reached_cap or prompt + request.cap >= window.tokens:
            window.limit_prompt(max(prompt, window.room_for_text(0)) // 2)
        raise BadReply("the reply was cut off")

    def _raise_for(self, rejection: Rejection, request: ChatRequest, window: ContextWindow) -> NoReturn:
        said = excerpt(scrub(encodable(rejection.message), [self._transport.key]), 160)
        why = f"its server answered {rejection.status}: {said}"
        if rejection.is_out_of_credit:
            raise ModelDown("the account is out of credit")
        if rejection.is_filtered:
            raise BadReply("the server's content filter refused the prompt")
        names_image = request.question.image and rejection.blames_image
        if rejection.blames_request and not names_image and self._adjust(rejection, request, window):
            raise Resend(why)
        # A server without images may say only that `content` must be a string.
        if names_image or (request.question.image and rejection.blames_request):
            self._takes_images = False
            self._warn(f"No more images are sent to the model: {why.rstrip('.')}.")
            raise Resend(why)
        if rejection.is_transient:
            raise Transient("server_error", why, retry_after=rejection.retry_after)
        raise ModelDown(why)

    def _adjust(self, rejection: Rejection, request: ChatRequest, window: ContextWindow) -> bool:
        """Changes the size or the parameter that the server refused. Returns whether the error names one."""
        prompt, cap = request.question.tokens, request.cap
        if stated := rejection.window:
            # If the request should have fitted, this text has more tokens than estimated.
            window.limit_to(stated if stated < prompt + cap else (prompt + cap) * 3 // 4)
        elif rejection.is_overflow:
            window.limit_prompt(prompt // 2)
            if "token" in rejection.text:  # a limit in tokens may count the cap, and a limit in bytes does not
                window.limit_reply(cap // 2)
        elif lower := rejection.lower_cap(self._parameters.cap_name, cap):
            window.limit_reply(lower)
        else:
            return self._parameters.drop_refused(rejection)
        return True
