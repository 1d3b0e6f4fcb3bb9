"""Lesson 11: the research agent, from a specification."""
