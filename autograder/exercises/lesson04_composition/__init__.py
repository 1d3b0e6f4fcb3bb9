"""Lesson 04: modules in a row, in a loop, side by side, and one for each item."""
