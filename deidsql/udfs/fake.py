"""Believable stand-ins, each chosen by a digest alone."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from deidsql.udfs.digests import join_parts
from deidsql.udfs.providers import draw_values


@dataclass(frozen=True)
class Fake:
    provider: str
    locale: str | None = None
    args: Mapping[str, Any] = field(default_factory=dict)

    def draw_all(self, draws: Iterable[tuple[str, int]]) -> list[str | None]:
        """A value for each (hex digest, attempt), as Spark can cast it. Each attempt is a fresh draw."""
        seeds = (self._seed(digest, attempt) for digest, attempt in draws)
        return [_as_text(value) for value in draw_values(self.provider, self.locale, self.args, seeds)]

    def _seed(self, digest: str, attempt: int) -> int:
        # With the provider in the seed, a first and a last name drawn for one id are independent.
        message = join_parts((digest.encode(), self.provider.encode(), b"%d" % attempt))
        return int.from_bytes(hashlib.sha256(message).digest())


def _as_text(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    return f"{value:f}" if isinstance(value, Decimal) else str(value)
