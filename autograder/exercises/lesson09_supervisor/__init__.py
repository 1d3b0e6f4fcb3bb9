"""Lesson 09: specialists, a supervisor, hand-offs, a prebuilt agent and MCP tools."""
