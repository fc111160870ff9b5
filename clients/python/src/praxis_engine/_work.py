from __future__ import annotations

from collections.abc import Generator
from typing import TYPE_CHECKING, Any

from . import _streams
from . import models as m

if TYPE_CHECKING:
    from ._client import Credentials, Praxis


class Work:
    """A handle on one work order."""

    def __init__(self, praxis: Praxis, work_order_id: str) -> None:
        self._praxis = praxis
        self.id = work_order_id

    def __repr__(self) -> str:
        return f"Work({self.id!r})"

    def status(self, *, cursor: str | None = None, limit: int | None = None) -> m.Status:
        return self._praxis.query(m.StatusQuery(work_order_id=self.id, cursor=cursor, limit=limit))

    def wait(self, timeout: float | None = None) -> m.Status:
        """The status, once nothing can happen without a human or a signal. `timeout` is in seconds."""
        return _streams.wait(self._praxis._transport, m.WaitQuery(work_order_id=self.id), timeout)

    def events(self, cursor: str = "") -> Generator[m.HistoryEntry | m.Activity, None, None]:
        return self._praxis.events(self.id, cursor)

    def pause(self, step: str | None = None) -> m.CommandResult:
        return self._praxis.command(m.PauseCommand(work_order_id=self.id, step=step))

    def resume(self, step: str | None = None, *, credentials: Credentials | None = None) -> m.CommandResult:
        lent = self._praxis._lend_to(self.id) if credentials is None else credentials
        return self._praxis.command(m.ResumeCommand(work_order_id=self.id, step=step), credentials=lent)

    def cancel(self, step: str | None = None) -> m.CommandResult:
        return self._praxis.command(m.CancelCommand(work_order_id=self.id, step=step))

    def signal(self, name: str, data: Any = None) -> m.CommandResult:
        return self._praxis.command(m.SignalCommand(work_order_id=self.id, name=name, data=data))
