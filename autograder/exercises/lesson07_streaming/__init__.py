"""Lesson 07: follow steps, tokens and events across a boundary."""
