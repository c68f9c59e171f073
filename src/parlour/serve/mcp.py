"""A world's tools over the Model Context Protocol, on its official SDK."""

import json
import logging
from importlib.metadata import version
from typing import Any

import anyio
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp.server.transport_security import TransportSecuritySettings
from starlette.types import ASGIApp

from parlour.agent.tools.tool import Json, Tool
from parlour.agent.tools.toolbox import Toolbox
from parlour.store.database import StoreError

from .access import Access
from .guard import Guard

PATH = "/mcp"


def new_server(toolbox: Toolbox) -> Server[Any]:
    """Its instructions are the tools' written policy."""
    tools = [_described(tool) for tool in toolbox.catalogue.tools.values()]
    one_at_a_time = anyio.Lock()

    async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools)

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        async with one_at_a_time:
            result = await anyio.to_thread.run_sync(_call, toolbox, params)
        text = types.TextContent(type="text", text=json.dumps(result, ensure_ascii=False))
        if "error" in result:
            return types.CallToolResult(content=[text], is_error=True)
        return types.CallToolResult(content=[text], structured_content=result)

    return Server(
        "parlour",
        version=version("parlour"),
        title=toolbox.world.spec.name,
        instructions=toolbox.catalogue.policy(),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _call(toolbox: Toolbox, params: types.CallToolRequestParams) -> Json:
    try:
        return toolbox.call(params.name, params.arguments or {})
    except StoreError as error:
        logging.getLogger("parlour").error(error)
        return {"error": "nothing could be stored, so nothing was done; try again later"}


def _described(tool: Tool) -> types.Tool:
    """Its hints let an assistant ask its user before a confirmation, and before nothing else."""
    acts = tool.verb in ("confirm", "order")
    hints = types.ToolAnnotations(
        read_only_hint=not acts, destructive_hint=acts, idempotent_hint=True, open_world_hint=False
    )
    return types.Tool(
        name=tool.name, description=tool.description, input_schema=tool.schema, annotations=hints
    )


def serve_stdio(server: Server[Any]) -> None:
    """Serve one assistant on stdin and stdout, until it closes them."""

    async def serve() -> None:
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    anyio.run(serve)


def http_app(server: Server[Any], access: Access) -> ASGIApp:
    """Streamable HTTP behind the guard of `serve`, which checks the host and the origin itself."""
    app = server.streamable_http_app(
        streamable_http_path=PATH,
        json_response=True,
        stateless_http=True,
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )
    return Guard(app, access=access)
