"""Serve the tools over MCP on stdio. This is the only module that knows the SDK."""

import json
import math
from collections.abc import AsyncIterable
from typing import Any

import anyio
from anyio.abc import ObjectSendStream
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage
from pydantic import ValidationError
from pydantic_core import from_json

from reinpm import __version__
from reinpm.base.text import escaped, to_json
from reinpm.mcp.tools import Reply, Tool, Toolbox

_INSTRUCTIONS = (
    "Rein programs are typed flows that tell an agent what to do next. `rein_programs` lists "
    "them. When one fits the task, call `rein_start`, then `rein_answer` until a step is `done`."
)
_GRACE_SECONDS = 5

Incoming = SessionMessage | Exception


async def serve(toolbox: Toolbox) -> None:
    """Serve until stdin ends. Meanwhile the SDK sends any stray output to stderr."""
    # The SDK reads and writes on the default threads, which waiting installs must not use up.
    threads = anyio.CapacityLimiter(math.inf)

    async def list_tools(_: object, __: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_listed(tool) for tool in toolbox.offered()])

    async def call_tool(_: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        return await anyio.to_thread.run_sync(
            lambda: _result(toolbox.call(call.name, call.arguments or {})), limiter=threads
        )

    server = Server(
        "rein",
        version=__version__,
        instructions=_INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    onward, messages = anyio.create_memory_object_stream[Incoming]()
    replies, outgoing = anyio.create_memory_object_stream[SessionMessage]()
    owed: set[object] = set()  # the ids of the requests that have no reply yet
    async with stdio_server() as (lines, stdout), anyio.create_task_group() as tasks:
        tasks.start_soon(_relay_in, lines, onward, stdout, owed)
        tasks.start_soon(_relay_out, outgoing, stdout, owed)
        async with replies:
            await server.run(messages, replies, server.create_initialization_options())


async def _relay_in(
    lines: AsyncIterable[Incoming],
    onward: ObjectSendStream[Incoming],
    stdout: Any,
    owed: set[object],
) -> None:
    """Pass messages on. A line that is no JSON gets the error that the SDK does not send."""
    async with onward:
        async for message in lines:
            if isinstance(message, ValidationError) and (reason := _why_no_json(message)):
                error = types.ErrorData(code=types.PARSE_ERROR, message=f"invalid JSON: {reason}")
                reply = types.JSONRPCError(jsonrpc="2.0", id=None, error=error)
                await stdout.send(SessionMessage(reply))
                continue
            match message:
                case SessionMessage(message=types.JSONRPCRequest() as request):
                    owed.add(request.id)
            await onward.send(message)
        # The SDK drops the replies that are under way once its input ends.
        with anyio.move_on_after(_GRACE_SECONDS):
            while owed:
                await anyio.sleep(0.01)


async def _relay_out(
    outgoing: AsyncIterable[SessionMessage], stdout: Any, owed: set[object]
) -> None:
    async with stdout:
        async for reply in outgoing:
            await stdout.send(reply)
            if isinstance(reply.message, types.JSONRPCResponse | types.JSONRPCError):
                owed.discard(reply.message.id)


def _why_no_json(failure: ValidationError) -> str | None:
    detail = failure.errors()[0]
    try:
        if detail["type"] == "json_invalid" and detail["input"].strip():
            json.loads(detail["input"])
    except (ValueError, RecursionError) as error:
        return str(error) if isinstance(error, json.JSONDecodeError) else None
    return None


def _listed(tool: Tool) -> types.Tool:
    operation = tool.operation
    hints = types.ToolAnnotations(
        read_only_hint=tool.read_only,
        destructive_hint=operation.reach == "changes",
        open_world_hint=operation.reach != "reads",
    )
    return types.Tool(
        name=tool.name,
        description=" ".join(operation.description.split()),
        input_schema=tool.schema,
        annotations=hints,
    )


def _result(reply: Reply) -> types.CallToolResult:
    texts = [reply.text, *(f"notice: {escaped(notice)}" for notice in reply.notices)]
    result = types.CallToolResult(
        content=[
            types.TextContent(text=t.encode(errors="backslashreplace").decode()) for t in texts
        ],
        is_error=reply.failed,
    )
    # Structured content is an object, for the protocol's older versions.
    structured = reply.value if isinstance(reply.value, dict) else {"result": reply.value}
    if _can_travel(structured):
        result.structured_content = structured
    return result


def _can_travel(structured: dict[str, Any]) -> bool:
    """The SDK breaks on half a surrogate pair, and on deep nesting. The text still has it all."""
    try:
        from_json(to_json({"result": {"structuredContent": structured}}))
    except ValueError:
        return False
    return True
