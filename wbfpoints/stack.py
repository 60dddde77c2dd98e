"""Room on Python's stack, which makes deep calls such as a query or a template up to a tenth quicker."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


def with_room(function: Callable[P, T]) -> Callable[P, T]:
    """For the outermost function of a command, a request or a job.

    CPython keeps frames in blocks of 16 KB. It asks the kernel for a block at each call that crosses the end of one,
    and gives it back at the return. A frame of 256 KB gets a block of 512 KB, and all deeper calls fit in the rest.
    """

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        return function(*args, **kwargs)

    call.__code__ = call.__code__.replace(co_stacksize=2**15)
    return call
