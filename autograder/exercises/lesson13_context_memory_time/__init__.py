"""Lesson 13: context, the store, several pauses, tasks, forks and new versions of a child."""
