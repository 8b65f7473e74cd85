"""Put the handlers together, and serve one client on stdio."""

import gc
import logging
import os
import sys
from collections.abc import Callable
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from reinpm.base import codes
from reinpm.base.errors import ReinError, contained
from reinpm.lsp import changing, reading
from reinpm.lsp.handlers import Handler
from reinpm.lsp.session import Session

_DISK_EVENTS = (types.TEXT_DOCUMENT_DID_SAVE, types.WORKSPACE_DID_CHANGE_WATCHED_FILES)


def serve() -> int:
    """Return once the client has left: 0 if it asked to shut down first, as the protocol says."""
    # pygls logs a refusal with a traceback, and each late cancellation as a warning.
    logging.getLogger("pygls").setLevel(logging.CRITICAL)
    session, is_shut_down = Session(), False

    @session.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        session.begin(params.client_info.name if params.client_info else "")

    @session.feature(types.INITIALIZED)
    def initialized(params: types.InitializedParams) -> None:
        if session.can("text_document.synchronization.dynamic_registration"):
            session.client_register_capability(_other_documents())

    @session.feature(types.SHUTDOWN)
    def shutdown(params: None) -> None:
        nonlocal is_shut_down
        is_shut_down = True

    @session.command(changing.EXPLAIN)
    def explain(reason: str) -> None:
        session.warn(reason)

    on_disk = [Handler(method, None, _look_at_disk) for method in _DISK_EVENTS]
    for method, options, answer in (*reading.handlers, *changing.handlers, *on_disk):
        session.feature(method, options)(_guarded(session, answer))
    # The protocol's thousands of classes stay to the end, so no collection need look at them.
    gc.freeze()
    # pygls closes the stream that it writes to, and the command line still has to flush its own.
    session.start_io(stdout=os.fdopen(os.dup(sys.stdout.fileno()), "wb"))
    return 0 if is_shut_down else 1


def _other_documents() -> types.RegistrationParams:
    """Ask for the unsaved texts of schemas and tests, which are in no language of ours."""
    globs = ("**/*.schema.json", "**/*.test.toml")
    options = {
        "documentSelector": [{"scheme": "file", "pattern": glob} for glob in globs],
        "syncKind": types.TextDocumentSyncKind.Incremental,
    }
    methods = (
        types.TEXT_DOCUMENT_DID_OPEN,
        types.TEXT_DOCUMENT_DID_CHANGE,
        types.TEXT_DOCUMENT_DID_CLOSE,
    )
    return types.RegistrationParams([types.Registration(each, each, options) for each in methods])


def _look_at_disk(session: Session, params: object) -> None:
    session.publisher.look_at_disk()


def _guarded(session: Session, answer: Callable[[Session, Any], Any]) -> Callable[[Any], Any]:
    """A refusal becomes the request's error, which a client shows to its user."""

    def handle(params: Any) -> Any:
        try:
            with contained():
                return answer(session, params)
        except ReinError as error:
            if error.code == codes.INTERNAL and os.environ.get("REIN_DEBUG"):
                logging.exception(error.message)
            raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed.value) from None

    return handle
