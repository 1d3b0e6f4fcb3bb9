"""Lesson 02: compile a graph, run it alone, mount it."""
