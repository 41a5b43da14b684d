"""Runs a function in a child process with limits on time and memory.

It is for libraries that a small file can make take all memory, hang, or end the process.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from enum import StrEnum
from typing import IO, Any, TypeVar, cast

from social.contract.errors import PostdeskError

T = TypeVar("T")

# The child needs no key or password, so it is given none.
_ENVIRONMENT = ("PATH", "LANG", "LC_ALL", "TMPDIR", "LD_LIBRARY_PATH", "SYSTEMROOT")
_NICENESS = 10


class Cause(StrEnum):
    TIME = "time"
    CRASH = "crash"  # which is also how most libraries meet the memory limit
    ERROR = "error"


class Failed(Exception):
    def __init__(self, cause: Cause, detail: str = "") -> None:
        super().__init__(detail or cause)
        self.cause = cause


def run(
    function: Callable[..., T],
    *arguments: object,
    seconds: float,
    megabytes: int,
    progress: Callable[..., None] | None = None,
) -> T:
    """Returns the function's result, or raises its `PostdeskError`. Any other end raises `Failed`.

    The function must be importable without Django, and its arguments and result must pickle.
    With `progress`, the function gets a keyword of that name, whose calls are passed on.
    `megabytes` limits the address space, which only Linux enforces.
    """
    environment = {name: os.environ[name] for name in _ENVIRONMENT if name in os.environ}
    environment["PYTHONPATH"] = os.pathsep.join(each or "." for each in sys.path)
    command = [sys.executable, "-P", "-m", __name__, str(seconds), str(megabytes)]
    pipe, late = subprocess.PIPE, threading.Event()
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment
    ) as child:

        def end_late() -> None:
            late.set()
            child.kill()

        timer = threading.Timer(seconds, end_late)
        timer.start()
        try:
            with suppress(BrokenPipeError), cast(IO[bytes], child.stdin) as request:
                pickle.dump((function, arguments, progress is not None), request)
            while message := _receive(cast(IO[bytes], child.stdout)):
                match message:
                    case ("progress", values) if progress:
                        progress(*values)
                    case ("result", value):
                        return cast(T, value)
                    case ("refusal", (code, text)):
                        raise PostdeskError(code, text)
                    case ("error", detail):
                        raise Failed(Cause.ERROR, detail)
            raise Failed(Cause.TIME if late.is_set() else Cause.CRASH)
        finally:
            timer.cancel()
            child.kill()


def _receive(answers: IO[bytes]) -> Any:
    with suppress(EOFError, pickle.UnpicklingError):
        return pickle.load(answers)


def _serve(seconds: float, megabytes: int) -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not mix with the answers

    def send(kind: str, value: object) -> None:
        answers.write(pickle.dumps((kind, value)))
        answers.flush()

    if sys.platform != "win32":
        import resource

        signal.alarm(int(seconds) + 2)  # in case the parent is gone by then
        os.nice(_NICENESS)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError, OSError):  # macOS refuses it
            resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20, megabytes << 20))
    try:
        function, arguments, reports = pickle.load(sys.stdin.buffer)
        keywords = {"progress": lambda *values: send("progress", values)} if reports else {}
        send("result", function(*arguments, **keywords))
    except PostdeskError as error:
        send("refusal", (error.code, error.message))
    except MemoryError:
        sys.exit(1)
    except Exception as error:
        send("error", f"{type(error).__name__}: {error}")


if __name__ == "__main__":
    _serve(float(sys.argv[1]), int(sys.argv[2]))
