"""Lesson 10: from a bug report to its cause, and a repair that is no cover-up."""
