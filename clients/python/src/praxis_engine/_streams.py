"""Replies that take their time, and go on from where a connection was lost."""

import math
import time
from collections.abc import Generator

from httpx_sse import EventSource

from ._errors import PraxisError
from ._model import Model, encode
from ._transport import SILENCE_SECONDS, Transport, Tries, decode
from .models import Activity, ErrorBodyError, HistoryEntry, Status, WaitQuery


class StreamMessage(Model):
    entry: HistoryEntry | None = None
    activity: Activity | None = None
    error: ErrorBodyError | None = None


def events(
    transport: Transport, work_order_id: str, cursor: str
) -> Generator[HistoryEntry | Activity, None, None]:
    tries = Tries(transport.retries, lasting=True)
    while True:
        try:
            with transport.open(
                "/events", search={"workOrderId": work_order_id, "cursor": cursor}
            ) as response:
                for event in EventSource(response).iter_sse():
                    message = decode(StreamMessage, event.data or "{}")
                    if message.error:
                        raise PraxisError(message.error.code, message.error.message)
                    cursor = event.id or cursor
                    if news := message.entry or message.activity:
                        tries.progressed()
                        yield news
            raise PraxisError("UNAVAILABLE", "The event stream keeps ending. Open it again from its cursor.")
        except PraxisError as error:
            tries.failed(error)


def download(transport: Transport, path: str, offset: int) -> Generator[bytes, None, None]:
    tries = Tries(transport.retries)
    while True:
        try:
            with transport.open(path, search={"offset": str(offset)}) as response:
                for chunk in response.iter_bytes():
                    offset += len(chunk)
                    tries.progressed()
                    yield chunk
            return
        except PraxisError as error:
            tries.failed(error)


def wait(transport: Transport, query: WaitQuery, timeout: float | None = None) -> Status:
    deadline = time.monotonic() + (math.inf if timeout is None else timeout)
    tries = Tries(transport.retries, lasting=True)
    while (left := deadline - time.monotonic()) > 0:
        try:
            with transport.open("/queries", encode(query), silence=min(left, SILENCE_SECONDS)) as response:
                return decode(Status, response.read())
        except PraxisError as error:
            if time.monotonic() < deadline:
                tries.failed(error)
    raise TimeoutError(f"{query.work_order_id} has not settled within {timeout} seconds. It goes on.")
