"""Lets go of a GPU call's inputs once its work has ended, when no later call comes along to do so."""

import contextlib
import threading
import time

from muster import _native

POLL_SECONDS = 0.02
IDLE_POLLS = 250  # Starting a thread costs more than a call, so it stays between a program's frames.

_watching = False


def watch() -> None:
    global _watching
    if not _watching and threading.main_thread().is_alive():
        _watching = True
        # A daemon could be frozen at exit in the middle of freeing an array. No thread can start by then.
        with contextlib.suppress(RuntimeError):
            threading.Thread(target=_poll, name="muster-reaper", daemon=False).start()


def _poll() -> None:
    global _watching
    idle = 0
    try:
        while idle < IDLE_POLLS and threading.main_thread().is_alive():
            time.sleep(POLL_SECONDS)
            idle = 0 if _native.release_ended_work() else idle + 1
    finally:
        _watching = False
    if _native.release_ended_work():  # a call came just as this thread gave up
        watch()
