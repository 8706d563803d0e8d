"""A limit on how long the current thread may wait for hosts."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from tfprov.hosts.link import Link

_END = ContextVar("end", default=math.inf)


class OutOfTime(BaseException):
    """It is no Exception, so that no module takes it for a reason to try again."""


@contextmanager
def within(seconds: float) -> Iterator[None]:
    """A call that overruns ends its agent, and so its commands. A detached job goes on."""
    outer = _END.set(time.monotonic() + (seconds or math.inf))
    try:
        yield
    finally:
        _END.reset(outer)


def cut(seconds: float) -> float:
    """Shorten a wait to the time that is left, or raise OutOfTime if none is."""
    if (left := _END.get() - time.monotonic()) <= 0:
        raise OutOfTime
    return min(seconds, left)


def check() -> None:
    cut(0)


@contextmanager
def waiting_on(link: Link, patience: float) -> Iterator[None]:
    """Let one read from a link, whose usual timeout is `patience`, end with the deadline."""
    link.settimeout(cut(patience))
    try:
        yield
    except TimeoutError:
        check()
        raise
    link.settimeout(patience)
