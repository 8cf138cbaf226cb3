"""Calls `cadrectl mcp` through the official MCP SDK: mcp_client.py CADRECTL MODE CALLS [ROOT].

CALLS is a JSON list of [tool, arguments]. Each call's progress goes to standard error as it comes,
and at the end one JSON object gives the tools and every result.
"""

import asyncio
import json
import os
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters, types


async def list_roots(_context):
    return types.ListRootsResult(roots=[types.Root(uri=Path(sys.argv[4]).as_uri())])


async def call(client, tool, arguments):
    steps = []

    async def note(progress, _total, message):
        steps.append([progress, message])
        print("progress:", message, file=sys.stderr, flush=True)

    result = await client.call_tool(tool, arguments, progress_callback=note)
    return {
        "failed": bool(result.is_error),
        "text": "".join(block.text for block in result.content),
        "data": result.structured_content,
        "progress": steps,
    }


async def main():
    cadrectl, mode, calls = sys.argv[1:4]
    server = StdioServerParameters(command=cadrectl, args=["mcp"], env=dict(os.environ))
    roots = list_roots if len(sys.argv) > 4 else None
    async with Client(server, mode=mode, list_roots_callback=roots) as client:
        listed = (await client.list_tools()).tools
        tools = {
            tool.name: list(tool.input_schema.get("properties", {})) for tool in listed
        }
        results = [await call(client, *each) for each in json.loads(calls)]
    print(json.dumps({"tools": tools, "results": results}))


asyncio.run(main())
