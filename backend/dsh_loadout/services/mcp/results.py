"""Mends a tool's result that would be refused whole, and masks the secrets in a result."""

import functools
from collections.abc import Awaitable, Callable, Collection
from typing import Any, cast

from dsh_loadout.formats.redaction import MASK, mask_everywhere, mask_known
from dsh_loadout.wire.servers import Json

_STRUCTURED = "structuredContent"


async def mend_results(message: Any, send: Callable[[Any], Awaitable[Json]]) -> Json:
    """Gives a structured result the shape that every version of the protocol accepts, as SDK middleware."""
    result = await send(message)
    if (data := result.get(_STRUCTURED)) is None:
        return result
    return result | {
        "content": result.get("content") or [],
        _STRUCTURED: data if isinstance(data, dict) else {"result": data},
    }


def masked_result(result: Json, secrets: Collection[str]) -> Json:
    """Masks a result. A model reads structured content as text, so there a key or a number can give a secret away."""
    if _STRUCTURED not in result:
        return cast("Json", mask_everywhere(result, secrets))
    mask = functools.cache(lambda text: mask_known(text, secrets))

    def masked(value: Any) -> Any:
        if isinstance(value, dict):
            return {mask(key): masked(item) for key, item in value.items()}
        if isinstance(value, list):
            return [masked(item) for item in value]
        if isinstance(value, str):
            return mask(value)
        return MASK if type(value) is int and str(value) in secrets else value

    return {
        key: masked(value) if key == _STRUCTURED else mask_everywhere(value, secrets) for key, value in result.items()
    }
