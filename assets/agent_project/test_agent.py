"""Run with: python -m unittest"""

import os
import unittest

os.environ["COURSE_MODEL"] = "fake"  # a test costs nothing, whatever .env says

from agent import build_agent, planner
from langgraph.checkpoint.memory import InMemorySaver
from terminal import ask

QUESTION = "Is tidal power worth building?"


class AgentTest(unittest.IsolatedAsyncioTestCase):
    async def test_an_approved_answer_cites_the_library(self):
        result = await ask(build_agent(planner, InMemorySaver()), QUESTION, lambda summary: True)
        self.assertTrue(result["citations"])
        for source in result["citations"]:
            self.assertIn(f"[{source}]", result["answer"])

    async def test_there_is_no_answer_without_approval(self):
        result = await ask(build_agent(planner, InMemorySaver()), QUESTION, lambda summary: False)
        self.assertFalse(result.get("answer"))
