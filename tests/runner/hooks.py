"""Warm-ups that the tests name in their settings."""

import os

import numpy.random  # noqa: F401  loaded before the fork, as a class's warm-up might

warmed_in = None
preloaded = []


def warm_up():
    global warmed_in
    warmed_in = os.getpid()
    return {"costly": lambda: preloaded.append(os.getpid())}


def broken():
    raise LookupError("no such exercise")
