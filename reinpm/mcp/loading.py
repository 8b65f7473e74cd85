"""Load the SDK quickly: a client may give the host only a second to start."""

import gc
from collections.abc import Callable
from functools import partial
from typing import Any


def load_host() -> Callable[..., None]:
    """The function that serves until stdin ends."""
    gc.disable()  # the SDK's thousands of classes are no garbage
    import anyio
    from pydantic import BaseModel

    # It has a model for each message of each protocol version. Only those in use are then built.
    BaseModel.model_config["defer_build"] = True
    from reinpm.mcp.host import serve

    gc.freeze()
    gc.enable()

    def host(*args: Any, **options: Any) -> None:
        anyio.run(partial(serve, *args, **options))

    return host
