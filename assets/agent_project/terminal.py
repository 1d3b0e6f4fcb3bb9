"""Ask the agent a question from the command line."""

import asyncio
import sys

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command


async def ask(agent, question, approve):
    """The agent's final state. `approve` is shown what the agent pauses with, and says whether to go on."""
    thread = {"configurable": {"thread_id": "terminal"}, "recursion_limit": 50}
    result = await agent.ainvoke({"question": question}, thread)
    while "__interrupt__" in result:
        result = await agent.ainvoke(Command(resume=approve(result["__interrupt__"][0].value)), thread)
    return result


def approve_by_keyboard(summary):
    print(summary)
    return input("Approve? [y/N] ").strip().lower() in ("y", "yes")


def main(build_agent, planner):
    question = " ".join(sys.argv[1:]) or input("Question: ")
    result = asyncio.run(ask(build_agent(planner, InMemorySaver()), question, approve_by_keyboard))
    print(result.get("answer") or "No answer.")
    if result.get("citations"):
        print("Sources:", ", ".join(result["citations"]))
