"""Lesson 08: pause, resume, edit and remember inside a child."""
