"""Time the commands that arrive on stdin, one JSON line each.

A child's peak memory starts at its parent's, so this parent is a process of its own, and small.
"""

import json
import os
import sys
import time

QUIET = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in (0, 1, 2)]
BYTES_IN_MAXRSS = 1 if sys.platform == "darwin" else 1024

if __name__ == "__main__":
    for line in sys.stdin:
        argv, cwd, env = json.loads(line)
        os.chdir(cwd)
        start = time.perf_counter()
        _, status, usage = os.wait4(os.posix_spawn(argv[0], argv, env, file_actions=QUIET), 0)
        milliseconds = (time.perf_counter() - start) * 1000
        megabytes = usage.ru_maxrss * BYTES_IN_MAXRSS / 1e6
        print(json.dumps([os.waitstatus_to_exitcode(status), milliseconds, megabytes]), flush=True)
