"""Lesson 01: what goes wrong in one large graph, and where to cut it."""
