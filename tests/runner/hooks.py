"""Warm-ups and guards that the tests name in their settings."""

import os

import numpy.random  # noqa: F401  loaded before the fork, as a class's warm-up might

warmed_in = None


def warm_up():
    global warmed_in
    warmed_in = os.getpid()


def broken():
    raise LookupError("no such exercise")


def guard():
    return lambda source, names: ["A cheat is defined."] if "cheat" in names else []
