"""The `topictree` command as a process of its own."""

import atexit
import gc

# Imports make many objects and little garbage. Walking them, again and again as they are made and
# once more at the end, would be a quarter of a short command's time.
_YOUNG_OBJECTS = 100_000


def run() -> None:
    gc.set_threshold(_YOUNG_OBJECTS)
    atexit.register(gc.freeze)
    from topictree.cli import main

    main(prog_name="topictree")


if __name__ == "__main__":
    run()
