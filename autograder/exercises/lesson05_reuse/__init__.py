"""Lesson 05: one module for several parents, several modules for one parent, and too many modules."""
