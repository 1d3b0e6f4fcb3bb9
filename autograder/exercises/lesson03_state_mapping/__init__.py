"""Lesson 03: what crosses a boundary, and how to translate, narrow and merge it."""
