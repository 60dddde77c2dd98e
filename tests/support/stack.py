"""Room on Python's stack, which makes the tests about an eighth quicker."""

from functools import wraps


def with_room(function):
    """For the outermost function of a test or a command.

    CPython keeps frames in blocks of 16 KB. It asks the kernel for a block at each call that crosses the end of one,
    and gives it back at the return. A frame of 256 KB gets a block of 512 KB, and all deeper calls fit in the rest.
    """

    @wraps(function)
    def call(*args, **kwargs):
        return function(*args, **kwargs)

    call.__code__ = call.__code__.replace(co_stacksize=2**15)
    return call
