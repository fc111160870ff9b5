"""What all models share: their names on the wire, and the difference between null and absent."""

import json
from collections.abc import Mapping
from typing import Any, Self, get_args

from pydantic import BaseModel, ConfigDict, SecretStr


def _wire_name(field: str) -> str:
    first, *rest = field.split("_")
    return first + "".join(word.capitalize() for word in rest)


class Model(BaseModel):
    model_config = ConfigDict(
        alias_generator=_wire_name,
        validate_by_name=True,
        extra="forbid",
        hide_input_in_errors=True,
        defer_build=True,
    )

    @classmethod
    def from_wire(cls, data: object) -> Self:
        """Passes over fields that a later server has added."""
        return cls.model_validate(data, extra="ignore")

    def to_wire(self) -> dict[str, Any]:
        """Its fields by their names on the wire. `None` is left out, unless it was given as a JSON value."""
        given = self.model_fields_set
        return {
            _wire_name(name): value
            for name, field in type(self).model_fields.items()
            if (value := getattr(self, name)) is not None
            or field.is_required()
            or (name in given and Any in get_args(field.annotation))
        }


def _plain(value: object) -> object:
    if isinstance(value, Model):
        return value.to_wire()
    if isinstance(value, SecretStr):
        return value.get_secret_value()
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"A {type(value).__name__} is not JSON.")


def encode(message: object) -> bytes:
    """The JSON of a message, with its secrets in the clear."""
    return json.dumps(message, default=_plain, allow_nan=False, separators=(",", ":")).encode()
