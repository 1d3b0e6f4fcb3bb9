"""Lesson 12: retries, timeouts, fallbacks, joins and caches around a child."""
