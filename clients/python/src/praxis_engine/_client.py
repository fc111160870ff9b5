import os
import uuid
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

from pydantic import SecretStr

from . import _streams
from . import models as m
from ._endpoint import StrPath, home_folder, open_home, open_url
from ._errors import PraxisError
from ._model import encode
from ._queries import RESULTS, TypedQueries
from ._transport import Transport, Tries
from ._work import Work

VERSIONS = {"protocol": "aiws-engine/1", "schemaVersion": "praxis-1"}
INHERITED = ("PATH", "HOME", "USER", "LOGNAME", "LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "TZ")

Credentials = Mapping[str, str | SecretStr]


def connect(
    url: str | None = None,
    token: str | None = None,
    *,
    ca: StrPath | None = None,
    home: StrPath | None = None,
    requires: Sequence[str] = (),
    retries: int = 10,
) -> "Praxis":
    """Connects to a URL, or else to the running coordinator of a home, by default `$PRAXIS_HOME`.

    A server that lacks a feature in `requires` is refused. A request that gets no reply is sent again up to
    `retries` times; ten take about eleven seconds.
    """
    if url is not None and token is not None and home is None:
        folder = None
        transport = Transport(lambda: open_url(url, token, ca), f"Check that {url} is up.", retries)
    elif url is None and token is None and ca is None:
        folder = found = home_folder(home)
        transport = Transport(lambda: open_home(found), f'Run "praxis serve" for the home {found}.', retries)
    else:
        raise PraxisError("INVALID_INPUT", "Give either a url and a token, or a home.")
    praxis = Praxis(transport, folder)
    try:
        praxis._negotiate(requires, Tries(min(retries, 1)))
    except PraxisError:
        praxis.close()
        raise
    return praxis


class Praxis(TypedQueries):
    """A connection, from `connect()`. Threads may share it."""

    def __init__(self, transport: Transport, home: Path | None) -> None:
        self._transport = transport
        self.home = home
        """None for a URL."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._transport.close()

    def capabilities(self, requires: Sequence[str] = ()) -> m.Capabilities:
        """What the server speaks. Raises `UNSUPPORTED` if that is not all that is required."""
        return self._negotiate(requires)

    def run(
        self,
        workflow: StrPath | Mapping[str, Any],
        inputs: Mapping[str, Any] | None = None,
        *,
        cwd: StrPath | None = None,
        request_id: str | None = None,
        credentials: Credentials | None = None,
    ) -> Work:
        """Starts a file, a name or a document. Paths are those of the coordinator's machine."""
        folder = os.fspath(cwd) if cwd and not self.home else os.path.abspath(cwd or ".")
        query = m.PrepareQuery(cwd=folder, inputs=dict(inputs or {}))
        if isinstance(workflow, Mapping):
            query.document = dict(workflow)
        else:
            query.file = os.fspath(workflow)
        prepared = self.query(query)
        prepared.origin.env = self._lend(INHERITED) or prepared.origin.env
        start = m.StartCommand(
            definition=prepared.definition, origin=prepared.origin, inputs=dict(inputs or {})
        )
        lent = self._lend(prepared.credentials) if credentials is None else credentials
        return self.work(self.command(start, request_id=request_id, credentials=lent).work_order_id or "")

    def work(self, work_order_id: str) -> Work:
        return Work(self, work_order_id)

    def work_orders(self, filter: m.ListQueryFilter = "all") -> Iterator[m.WorkOrderView]:
        """Newest first, through all pages."""
        for page in self.pages(m.ListQuery(filter=filter)):
            yield from page.work_orders

    def command(
        self,
        command: m.Command,
        *,
        request_id: str | None = None,
        expected_revision: str | None = None,
        proof: m.Proof | None = None,
        credentials: Credentials | None = None,
    ) -> m.CommandResult:
        """Applies a command once. The same `request_id` gives the recorded result."""
        request_id = str(uuid.uuid4()) if request_id is None else request_id
        request = {
            "requestId": request_id,
            "command": command,
            "expectedRevision": expected_revision,
            "proof": proof,
            "credentials": credentials or None,
        }
        body = encode({key: value for key, value in request.items() if value is not None})
        # A stop leaves no receipt, so a second one could end the next coordinator.
        tries = Tries(0) if command.type == "stop" else None
        try:
            return self._transport.ask(m.CommandResult, "/commands", body, tries=tries)
        except PraxisError as error:
            error.request_id = request_id
            raise

    def receipt(self, request_id: str) -> m.CommandResult | None:
        """The result of one of this caller's commands, if it was applied."""
        return self.query(m.ReceiptQuery(request_id=request_id)).result

    def challenge(self, command: m.Command) -> m.Challenge:
        """What a human must see in order to decide `command`. Show its `material`, then call `decide`."""
        return self._transport.ask(m.Challenge, "/approval-challenges", encode({"command": command}))

    def decide(
        self,
        command: m.Command,
        challenge: m.Challenge,
        *,
        passphrase: str | SecretStr | None = None,
        user: str | None = None,
        session: str | SecretStr | None = None,
        request_id: str | None = None,
        credentials: Credentials | None = None,
    ) -> m.CommandResult:
        """Sends a human's decision, with a passphrase or with the `session` of a recent decision's result."""
        fields = {
            "challengeId": challenge.challenge_id,
            "user": user,
            "passphrase": passphrase,
            "session": session,
        }
        if credentials is None and (work_order_id := getattr(command, "work_order_id", None)):
            credentials = self._lend_to(work_order_id)
        return self.command(
            command, request_id=request_id, proof=m.Proof.from_wire(fields), credentials=credentials
        )

    def events(
        self, work_order_id: str, cursor: str = ""
    ) -> Generator[m.HistoryEntry | m.Activity, None, None]:
        """The history after `cursor` ("now" for none), then all that happens, with no gap."""
        return _streams.events(self._transport, work_order_id, cursor)

    def artifact(self, digest: str, offset: int = 0) -> Generator[bytes, None, None]:
        """The bytes of an artifact or a stored output."""
        return _streams.download(self._transport, f"/artifacts/{quote(digest, safe='')}", offset)

    def log(self, attempt_id: str, offset: int = 0) -> Generator[bytes, None, None]:
        """What an attempt has printed so far."""
        return _streams.download(self._transport, f"/logs/{quote(attempt_id, safe='')}", offset)

    def _answer(self, query: m.Query) -> Any:
        if isinstance(query, m.WaitQuery):
            return _streams.wait(self._transport, query)
        return self._transport.ask(RESULTS[query.type], "/queries", encode(query))

    def _pages(self, query: m.PagedQuery) -> Iterator[Any]:
        while True:
            page = self._answer(query)
            yield page
            if page.next_cursor is None:
                return
            query = query.model_copy(update={"cursor": page.next_cursor})

    def _negotiate(self, requires: Sequence[str], tries: Tries | None = None) -> m.Capabilities:
        search = VERSIONS | ({"requires": ",".join(requires)} if requires else {})
        return self._transport.ask(m.Capabilities, "/capabilities", search=search, tries=tries)

    def _lend(self, names: Iterable[str]) -> dict[str, str]:
        """The server chooses the names, so only a home's own coordinator gets the values."""
        return {name: os.environ[name] for name in names if name in os.environ} if self.home else {}

    def _lend_to(self, work_order_id: str) -> dict[str, str]:
        return self._lend(self.work(work_order_id).status(limit=1).credentials) if self.home else {}
