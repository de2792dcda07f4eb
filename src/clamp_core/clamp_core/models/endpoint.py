"""JSON requests to a model server, with timeouts and bounded retries, that a cancel can abandon."""

import os
from collections.abc import Callable
from http import HTTPStatus
from typing import Any, TypeVar

import urllib3

from clamp_core.errors import InputError, SetupError
from clamp_core.interrupt import awaited, in_background

API_KEY_VARIABLE = "CLAMP_API_KEY"

_TIMEOUT = urllib3.Timeout(connect=5, read=60)
# Redirects are not followed, so that the key goes only to the address that the user gave.
_RETRY = urllib3.Retry(
    total=3,
    read=1,
    redirect=False,
    backoff_factor=0.25,
    allowed_methods=None,
    status_forcelist=(429, 500, 502, 503, 504),
    respect_retry_after_header=False,
    raise_on_status=False,
)
_QUOTED_CHARACTERS = 300

Value = TypeVar("Value")


class RejectedError(SetupError):
    """The server understood the request, and will not serve it."""


class Endpoint:
    """A server at `url`. Any key is taken from the environment, and never appears in an error."""

    def __init__(self, url: str) -> None:
        try:
            parts = urllib3.util.parse_url(url)
        except urllib3.exceptions.LocationParseError:
            parts = urllib3.util.Url()
        if not parts.host or parts.auth or parts.query:
            raise InputError(
                "A server's address looks like http://127.0.0.1:8080, with no password or query. "
                f"Put a key in {API_KEY_VARIABLE}."
            )
        self.url = parts._replace(fragment=None).url.rstrip("/").removesuffix("/v1")
        self._key = os.environ.get(API_KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"{API_KEY_VARIABLE} must be one line of ASCII text.")
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        self._pool = urllib3.PoolManager(timeout=_TIMEOUT, retries=_RETRY, headers=headers)

    def ask(self, path: str, body: dict[str, Any] | None, read: Callable[[Any], Value]) -> Value:
        """Posts `body` to `path`, or gets `path` if there is none, and returns `read` of the JSON reply.

        Raises `SetupError` for no answer or an unfit one, and `RejectedError` for status 400.
        """
        response = awaited(in_background(lambda: self._request(path, body)))
        if response.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            raise SetupError(f"The model server at {self.url} wants a valid key. Set {API_KEY_VARIABLE}.")
        if response.status != HTTPStatus.OK:
            said = " ".join(response.data.decode(errors="replace").split())
            if self._key:
                said = said.replace(self._key, "[key]")
            kind = RejectedError if response.status == HTTPStatus.BAD_REQUEST else SetupError
            raise kind(
                f"The model server at {self.url} answered {path} with status {response.status}: "
                f"{said[:_QUOTED_CHARACTERS]} Check the address and the server's log."
            )
        try:
            return read(response.json())
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise SetupError(
                f"The reply of {self.url} to {path} is not what llama.cpp or vLLM sends. "
                "Check the address, and use a recent version."
            ) from error

    def _request(self, path: str, body: dict[str, Any] | None) -> urllib3.BaseHTTPResponse:
        try:
            return self._pool.request("POST" if body else "GET", self.url + path, json=body, redirect=False)
        except urllib3.exceptions.HTTPError as error:
            reason = getattr(error, "reason", error)
            raise SetupError(
                f"No answer from the model server at {self.url} ({reason.__cause__ or reason}). "
                "Check that it is running."
            ) from error
