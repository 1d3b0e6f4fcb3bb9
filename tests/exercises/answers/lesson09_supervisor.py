from tests.exercises.answers import Answers, edit

SEND = '[SystemMessage(instructions), *state["messages"]]'
ROUTER = 'team_builder.add_conditional_edges("supervisor", follow_decision, ["research", "maths", END])'
DECIDED = 'return {"next": decision.next, "decisions": state.get("decisions", 0) + 1}'
HISTORY = '[*state["messages"], *replies]'
SEND_IMPORTED = "from langgraph.types import Send\ndef use_tools"
RESPONSE = "    structured_response: Ruling | None\n"
CAP = "    middleware=[ModelCallLimitMiddleware(run_limit=3)],\n"
AGENT = "create_agent(model, tools)"


def canned(name):
    return f"""
        fixed = StateGraph(MessagesState).add_node("say", lambda state: {{"messages": [AIMessage("5760")]}})
        {name} = fixed.add_edge(START, "say").compile()
        """


ANSWERS = {
    "specialist": Answers(
        right={
            "async": edit("def agent", "async def agent", "equipped.invoke", "await equipped.ainvoke"),
            "own router, bound late": edit(
                "tools_condition)",
                'lambda s: "tools" if s["messages"][-1].tool_calls else END)',
                "equipped.invoke",
                "model.bind_tools(tools).invoke",
            ),
        },
        wrong={
            "one global model": (
                "wrong-tools",
                edit("    equipped = ", "    global equipped\n    equipped = "),
            ),
            "a growing default": (
                "wrong-tools",
                edit("instructions):", "instructions, kit=[]):\n    kit += tools\n    tools = kit"),
            ),
            "one ToolNode for all": (
                "tools-shared",
                edit("ToolNode(tools)", "ToolNode([*tools, calculator, count_words])"),
            ),
            "unbound": ("no-tools", edit("equipped.invoke", "model.invoke")),
            "no way back": ("no-loop", edit('    builder.add_edge("tools", "agent")\n', "")),
            "no instructions": ("not-sent", edit(SEND, 'state["messages"]')),
            "stored instructions": (
                "instructions-leak",
                edit('{"messages": [equipped', '{"messages": [SystemMessage(instructions), equipped'),
            ),
            "a builder": ("not-compiled", edit("builder.compile()", "builder")),
            "the wrong tool": ("wrong-tools", edit("([count_words],", "([calculator],")),
            "the last ten messages": ("not-sent", edit('*state["messages"]', '*state["messages"][-10:]')),
            "unless there is a system message": (
                "not-sent",
                edit(SEND, f'state["messages"] if state["messages"][0].type == "system" else {SEND}'),
            ),
            "text ends the loop": (
                "wrong-route",
                edit("tools_condition)", 'lambda s: END if s["messages"][-1].text else "tools")'),
            ),
            "a recursion limit of its own": (
                "wrong-cap",
                edit("builder.compile()", "builder.compile().with_config(recursion_limit=25)"),
            ),
            "a cap of its own": (
                "wrong-route",
                edit("tools_condition)", 'lambda s: END if len(s["messages"]) > 18 else tools_condition(s))'),
            ),
        },
        canned=canned("calculating = counting") + "make_specialist = lambda tools, text: counting",
    ),
    "supervisor": Answers(
        right={
            "Command": edit(
                ROUTER,
                "",
                DECIDED,
                DECIDED.replace("return", "update =")
                + "\n    return Command(update=update, goto=follow_decision(update))",
            ),
            "wrapped": edit('"maths", mathematician', '"maths", lambda s: mathematician.invoke(s)'),
            "capped after the specialist": edit(
                ' or state["decisions"] > 4',
                "",
                'add_edge("research", "supervisor")',
                'add_conditional_edges("research", lambda s: END if s["decisions"] == 4 else "supervisor")',
                'add_edge("maths", "supervisor")',
                'add_conditional_edges("maths", lambda s: END if s["decisions"] == 4 else "supervisor")',
            ),
            "done at the limit": edit(
                "    brief = ",
                '    if state.get("decisions") == 4:\n        return {"next": "done"}\n    brief = ',
            ),
            "only the report": edit(
                '"research", librarian',
                '"research", lambda s: {"messages": librarian.invoke(s)["messages"][-1:]}',
            ),
        },
        wrong={
            "keywords": (
                "not-structured",
                edit(
                    'decider.invoke([brief, *state["messages"]])',
                    'Decision(next="maths" if "+" in state["messages"][-1].text else "done")',
                ),
            ),
            "only in the edge": (
                "decided-in-edge",
                """
                b = StateGraph(MessagesState).add_node("supervisor", lambda s: {}).add_edge(START, "supervisor")
                b.add_node("research", librarian).add_node("maths", mathematician)
                ways = {"research": "research", "maths": "maths", "done": END}
                b.add_conditional_edges("supervisor", ask_the_way, ways)
                team = b.add_edge("research", "supervisor").add_edge("maths", "supervisor").compile()
                """,
            ),
            "again in the edge": (
                "decided-in-edge",
                edit(
                    "    return END if",
                    '    state = {**state, "next": ask_the_way(state)}\n    return END if',
                ),
            ),
            "no cap": ("runaway", edit(' or state["decisions"] > 4', "")),
            "five turns": ("wrong-cap", edit("> 4", "> 5")),
            "three turns": ("wrong-cap", edit("> 4", ">= 4")),
            "no way back": ("no-loop", edit('team_builder.add_edge("research", "supervisor")', "")),
            "the question only": ("not-sent", edit('*state["messages"]', 'state["messages"][0]')),
            "one specialist twice": ("wrong-tools", edit('"maths", mathematician', '"maths", librarian')),
            "AI messages as turns": (
                "messages-counted",
                edit('state["decisions"] > 4', 'sum(m.type == "ai" for m in state["messages"]) >= 4'),
            ),
            "the last six messages": ("not-sent", edit('*state["messages"]', '*state["messages"][-6:]')),
            "no tool traffic": (
                "not-sent",
                edit('*state["messages"]', '*(m.text for m in state["messages"] if m.type != "tool")'),
            ),
            "done is asked twice": (
                "does-not-stop",
                edit(
                    "    return END if",
                    '    if state["next"] == "done" and state["decisions"] == 1:\n        return '
                    '"supervisor"\n    return END if',
                    '"maths", END]',
                    '"maths", "supervisor", END]',
                ),
            ),
        },
        canned=canned("team"),
    ),
    "hand-off": Answers(
        right={
            "a Send": edit('goto="maths"', 'goto=Send("maths", update)', "def use_tools", SEND_IMPORTED),
            "the whole state": edit('"ticket": state["ticket"]}', "}\n    update = {**state, **update}"),
            "a ToolNode": edit(
                '[RECEPTION_TOOLS[call["name"]].invoke(call) for call in calls]',
                'ToolNode(list(RECEPTION_TOOLS.values())).invoke(state)["messages"]',
                'return {"messages": replies}',
                'return Command(update={"messages": replies})',
            ),
        },
        wrong={
            "the replies only": ("orphan-reply", edit(HISTORY, "replies")),
            "no replies": ("invalid-history", edit(HISTORY, 'state["messages"]')),
            "the last turn only": ("message-lost", edit(HISTORY, '[state["messages"][-1], *replies]')),
            "one reply": ("invalid-history", edit(HISTORY, '[*state["messages"], replies[0]]')),
            "a Send of the question alone": (
                "not-sent",
                edit(
                    'goto="maths"',
                    'goto=Send("maths", {"messages": state["messages"][:1]})',
                    "def use_tools",
                    SEND_IMPORTED,
                ),
            ),
            "no ticket": ("write-lost", edit(', "ticket": state["ticket"]', "")),
            "no parent": ("no-hand-off", edit("graph=Command.PARENT, ", "")),
            "misspelt": ("wrong-goto", edit('goto="maths"', 'goto="math"')),
            "always": ("always-hands-off", edit("if all(", "if not all(")),
            "the first call only": ("no-hand-off", edit("for call in calls):", "for call in calls[:1]):")),
            "any transfer in the history": (
                "always-hands-off",
                edit(
                    "for call in calls):",
                    'for m in state["messages"] for call in getattr(m, "tool_calls", [])):',
                ),
            ),
            "the ticket made again": (
                "write-lost",
                edit('state["ticket"]', '"Asked: " + state["messages"][0].text'),
            ),
            "the last five messages": (
                "message-lost",
                edit('*state["messages"],', '*state["messages"][-5:],'),
            ),
            "repeats answered once": (
                "invalid-history",
                edit(
                    "(call) for call in calls]",
                    '(call) for call in {str(c["args"]): c for c in calls}.values()]',
                ),
            ),
        },
        canned=canned("office"),
    ),
    "prebuilt-agent": Answers(
        right={
            "wrapped": edit('"fact_check", fact_checker', '"fact_check", lambda s: fact_checker.invoke(s)'),
            "the ruling as a tool": edit(
                "fact_checker = ",
                "from langchain.agents.structured_output import ToolStrategy\nfact_checker = ",
                "response_format=Ruling",
                "response_format=ToolStrategy(Ruling)",
            ),
        },
        wrong={
            "undeclared": ("key-dropped", edit(RESPONSE, "")),
            "undeclared, and read": (
                "key-dropped",
                edit(RESPONSE, "", '.get("structured_response")', '["structured_response"]'),
            ),
            "an empty result": (
                "key-dropped",
                edit(
                    "newsroom_builder = StateGraph(NewsroomState)",
                    "class Verdict(BaseModel):\n    verdict: str\n"
                    "newsroom_builder = StateGraph(NewsroomState, output_schema=Verdict)",
                ),
            ),
            "no format": ("not-structured", edit("    response_format=Ruling,\n", "")),
            "no cap": ("wrong-cap", edit(CAP, "")),
            "four calls": ("wrong-cap", edit("run_limit=3", "run_limit=4")),
            "no route": ("wrong-route", edit('"maths", "fact_check"]', '"maths"]')),
            "stopped counts as false": ("wrong-value:label", edit('"unchecked"', '"false"')),
            "any ruling is true": ("wrong-value:label", edit("ruling.supported", "ruling")),
            "true needs a source": (
                "wrong-value:label",
                edit("ruling.supported", "ruling.supported and ruling.source_ids"),
            ),
            "three calls mean stopped": (
                "wrong-value:label",
                edit(
                    "ruling is None",
                    'ruling is None or sum(bool(getattr(m, "tool_calls", 0)) for m in state["messages"]) >= 2',
                ),
            ),
            "stamps the sums too": (
                "extra-step",
                edit(
                    'add_edge("fact_check", "stamp")',
                    'add_edge("fact_check", "stamp").add_edge("maths", "stamp")',
                ),
            ),
            "a false ruling is cleared": (
                "key-dropped",
                edit(
                    '{"label": "true" if ruling.supported else "false"}',
                    '{"label": "true"} if ruling.supported else {"label": "false", "structured_response": None}',
                ),
            ),
        },
        canned=canned("newsroom"),
    ),
    "mcp-tools": Answers(
        right={
            "one session": """
                async def ask_help_desk(server, question):
                    async with MCPAdapter(server) as adapter:
                        desk = make_help_desk(create_agent(model, await adapter.list_tools()))
                        return (await desk.ainvoke({"messages": [("user", question)]}))["messages"][-1].content
                """,
            "an async wrapper": edit(
                f"    help_desk = make_help_desk({AGENT})",
                f"    async def call(state):\n        return await {AGENT}.ainvoke(state)\n"
                "    help_desk = make_help_desk(call)",
            ),
        },
        wrong={
            "invoke": ("sync-call", edit("await help_desk.ainvoke", "help_desk.invoke")),
            "a sync wrapper": ("sync-call", edit(AGENT, f"lambda state: {AGENT}.invoke(state)")),
            "not awaited": ("not-awaited", edit("await MCPAdapter", "MCPAdapter")),
            "one tool": ("wrong-tools", edit(AGENT, "create_agent(model, tools[:1])")),
            "no parent": ("no-parent", edit(f"make_help_desk({AGENT})", AGENT)),
            "the message": ("not-the-result", edit("[-1].text", "[-1]")),
            "only tools with arguments": (
                "wrong-tools",
                edit(AGENT, "create_agent(model, [t for t in tools if t.args])"),
            ),
            "a tool added": ("wrong-tools", edit(AGENT, "create_agent(model, [*tools, calculator])")),
            "five tools": ("wrong-tools", edit(AGENT, "create_agent(model, tools[:5])")),
            "the first line": ("not-the-result", edit("[-1].text", "[-1].text.splitlines()[0]")),
        },
        canned="async def ask_help_desk(server, question):\n    return 'The help desk says: 8.0'",
    ),
}
