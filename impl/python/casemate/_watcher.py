"""The thread that gives held tensors back once the GPU has finished with them."""

import threading
import time

from casemate import _core

_POLL_SECONDS = 0.005
# Calls that come now and then should not each pay for a new thread.
_LINGER_SECONDS = 1.0


def start() -> None:
    # Not a daemon, so that the last tensors go back before the interpreter ends.
    thread = threading.Thread(
        target=_watch, args=(_LINGER_SECONDS,), name="casemate-watcher", daemon=False
    )
    try:
        thread.start()
    except RuntimeError:  # Python starts no thread once it is shutting down.
        _watch(linger=0.0)


def _watch(linger: float) -> None:
    deadline = time.monotonic() + linger
    main = threading.main_thread()
    while _core.poll_holds(may_stop=time.monotonic() >= deadline or not main.is_alive()):
        time.sleep(_POLL_SECONDS)
