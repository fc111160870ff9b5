"""HTTP, and sending again what may not have arrived."""

import json
import ssl
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

import httpx

from ._errors import PraxisError
from ._model import Model
from .models import ErrorBody

SILENCE_SECONDS = 120.0
CONNECT_SECONDS = 10.0
LASTING_SECONDS = 15.0
FIRST_PAUSE_SECONDS = 0.05
LONGEST_PAUSE_SECONDS = 2.0
# OpenSSL's X509_V_ERR codes for an issuer that is missing, has not signed, or is self-signed.
UNKNOWN_AUTHORITY = {2, 7, 18, 19, 20, 21}

Reply = TypeVar("Reply", bound=Model)


def decode(kind: type[Reply], text: bytes | str) -> Reply:
    try:
        return kind.from_wire(json.loads(text))
    except ValueError as error:
        message = f"The reply is no {kind.__name__} of this version of Praxis. Check the URL, or upgrade."
        raise PraxisError("UNSUPPORTED", message) from error
    except RecursionError as error:
        raise PraxisError("TOO_LARGE", "The reply is nested too deeply to read.") from error


def _refusal(response: httpx.Response, advice_if_down: str) -> PraxisError:
    try:
        error = decode(ErrorBody, response.read()).error
    except PraxisError:
        what = f"Something other than Praxis answered, with HTTP {response.status_code}."
        if response.status_code == httpx.codes.REQUEST_ENTITY_TOO_LARGE:
            return PraxisError("TOO_LARGE", f"{what} Raise the proxy's limit on the size of a request.")
        if response.is_server_error:
            return PraxisError("UNAVAILABLE", f"{what} {advice_if_down}")
        return PraxisError("UNSUPPORTED", f"{what} Check the URL, or upgrade.")
    return PraxisError(error.code, error.message)


def _distrust(error: BaseException | None) -> PraxisError | None:
    if not isinstance(error, ssl.SSLCertVerificationError):
        return None if error is None else _distrust(error.__cause__ or error.__context__)
    advice = (
        "Give its authority as ca."
        if error.verify_code in UNKNOWN_AUTHORITY
        else "Check the URL, and the certificate's names and dates."
    )
    message = f"The server's certificate is not trusted ({error.verify_message}). {advice}"
    return PraxisError("INVALID_INPUT", message)


class Tries:
    """Counts failures in a row, pauses after each, and raises the one that is too many."""

    def __init__(self, retries: int, *, lasting: bool = False) -> None:
        self._retries = retries
        self._lasting = lasting
        self._failures = 0
        self._began = time.monotonic()

    def progressed(self) -> None:
        self._failures = 0

    def failed(self, error: PraxisError) -> None:
        # A wait or a stream may outlive any number of coordinators.
        connected = not isinstance(error.__cause__, httpx.ConnectTimeout)
        if self._lasting and connected and time.monotonic() - self._began > LASTING_SECONDS:
            self.progressed()
        is_passing = (
            error.code in ("UNAVAILABLE", "SLOW_READER") if self._lasting else error.code == "UNAVAILABLE"
        )
        if not is_passing or self._failures >= self._retries:
            raise error
        time.sleep(min(FIRST_PAUSE_SECONDS * 2 ** min(self._failures, 16), LONGEST_PAUSE_SECONDS))
        self._failures += 1
        self._began = time.monotonic()


class Transport:
    def __init__(self, open_http: Callable[[], httpx.Client], advice: str, retries: int) -> None:
        self.retries = retries
        self._open_http = open_http
        self._advice = advice
        self._http: httpx.Client | None = None
        self._closed = False

    @contextmanager
    def open(
        self,
        path: str,
        body: bytes | None = None,
        search: Mapping[str, str] | None = None,
        silence: float = SILENCE_SECONDS,
    ) -> Iterator[httpx.Response]:
        """One try. A connection that is lost, even while the response is read, raises `UNAVAILABLE`."""
        if self._closed:
            raise PraxisError("INVALID_INPUT", "This client is closed. Call connect() again.")
        method = "GET" if body is None else "POST"
        timeout = httpx.Timeout(silence, connect=CONNECT_SECONDS, pool=None)
        try:
            http = self._http = self._http or self._open_http()
            with http.stream(method, path, content=body, params=search, timeout=timeout) as response:
                if response.status_code != httpx.codes.OK:
                    raise _refusal(response, self._advice)
                yield response
        except httpx.TransportError as error:
            if distrust := _distrust(error):
                raise distrust from error
            if isinstance(error, httpx.ConnectError):
                # The home's next coordinator may have another socket. Other threads keep their streams.
                self._http = None
            raise PraxisError("UNAVAILABLE", f"No reply came ({error}). {self._advice}") from error

    def ask(
        self,
        kind: type[Reply],
        path: str,
        body: bytes | None = None,
        search: Mapping[str, str] | None = None,
        tries: Tries | None = None,
    ) -> Reply:
        """Sending the same bytes again is safe: queries change nothing, and commands carry their id."""
        tries = tries or Tries(self.retries)
        while True:
            try:
                with self.open(path, body, search) as response:
                    return decode(kind, response.read())
            except PraxisError as error:
                tries.failed(error)

    def close(self) -> None:
        self._closed = True
        if self._http:
            self._http.close()
