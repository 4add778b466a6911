# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The rig boots guests and runs commands in them, for scripts/run and scripts/guest.

A supervisor process owns a guest's QEMU processes. The program that the user has started is its
client, and so is each later one if the guest is kept. docs/testing.md has the picture.
"""
import signal
import sys
from types import FrameType

import guest
import run


def interrupt(number: int, _: FrameType | None) -> None:
    """Ends by an exception, so that the guest is stopped on the way out."""
    sys.exit(128 + number)


for each in signal.SIGHUP, signal.SIGINT, signal.SIGTERM:
    if signal.getsignal(each) != signal.SIG_IGN:
        signal.signal(each, interrupt)
sys.exit({'run': run.main, 'guest': guest.main}[sys.argv[1]](sys.argv[2:]))
