"""Lesson 06: make a broken contract fail at the call, at build time, and in a test."""
