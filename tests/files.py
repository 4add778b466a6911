#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""files.py FOLDER SECONDS: writes files through to the disk, and reads them back from it. Prints
how many milliseconds each has taken."""
import os
import sys
import time
from pathlib import Path

FILES = 64
LENGTH = 128 * 1024

end = time.monotonic() + float(sys.argv[2])
step = 0
while (start := time.monotonic()) < end:
    path, data = Path(sys.argv[1], str(step % FILES)), os.urandom(LENGTH)
    with path.open('wb', buffering=0) as file:
        file.write(data)
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    if path.read_bytes() != data:
        sys.exit(f'{path} has come back wrong')
    print(round((time.monotonic() - start) * 1000), flush=True)
    step += 1
