"""A typed client for the Praxis workflow engine."""

from . import models
from ._client import Praxis, connect
from ._errors import PraxisError
from ._work import Work

__all__ = ["Praxis", "PraxisError", "Work", "connect", "models"]
