"""Lesson 00: nodes, edges, a reducer and a counted loop."""
