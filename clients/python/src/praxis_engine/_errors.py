from .models import ErrorCode


class PraxisError(Exception):
    """A refusal. The message names the cause and the next step."""

    def __init__(self, code: ErrorCode, message: str) -> None:
        super().__init__(code, message)
        self.code: ErrorCode = code
        self.message = message
        self.request_id: str | None = None
        """Of a command. After `UNAVAILABLE`, send it again with this id, or ask for its receipt."""

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"
