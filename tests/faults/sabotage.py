"""Run the real `rein`, and strike it just before one of its steps on the file system.

Usage: sabotage.py FAULT STEP EXCHANGE REIN ARGUMENT...

FAULT is a signal or an errno, by name, or `edit:PATH`. STEP counts from the start, or as `swap+N`
from the first call of the swap. With EXCHANGE `no`, the file system seems to lack that call,
and hard links too, as shared folders of virtual machines do.
"""

import errno
import os
import signal
import sys

from reinpm.__main__ import main
from reinpm.install import swap

WRITES = ("os.mkdir", "os.link", "os.symlink", "os.rename")
STEPS = (*WRITES, "os.remove", "os.rmdir", "subprocess.Popen", "ctypes.dlsym")


def strike(fault):
    os.write(2, b"struck\n")
    if fault.startswith("SIG"):
        os.kill(os.getpid(), getattr(signal, fault))
    elif fault.startswith("edit:"):
        with open(fault.removeprefix("edit:"), "w") as file:
            file.write("last moment")
    else:
        raise OSError(getattr(errno, fault), os.strerror(getattr(errno, fault)))


def refuse_link(*paths, **options):
    raise PermissionError


def arm(fault, step):
    counting, left = not step.startswith("swap+"), int(step.removeprefix("swap+"))
    steps = WRITES if fault.startswith("E") else STEPS

    def watch(event, args):
        nonlocal counting, left
        if event in steps:
            counting |= event == "ctypes.dlsym" or (event == "os.rename" and args[0][-4:] == "/npm")
            left -= counting
            if left == -1 and counting:
                strike(fault)

    sys.addaudithook(watch)


if __name__ == "__main__":
    _, fault, step, exchange, *sys.argv = sys.argv
    if exchange == "no":
        swap.exchange = lambda one, other: False
        os.link = refuse_link
    arm(fault, step)
    main()
