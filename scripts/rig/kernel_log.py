# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""A guest's console, among the results."""
import os
import re
from pathlib import Path

from places import TOP

MAX_WARNINGS = 20


class KernelLog:
    """Keeps its file open, since another run with the same results may take the name."""

    def __init__(self, path: Path) -> None:
        self.path = path
        path.unlink(missing_ok=True)
        self.file = open(path, 'a+b', buffering=0)

    def size(self) -> int:
        return os.fstat(self.file.fileno()).st_size

    def since(self, start: int) -> bytes:
        self.file.seek(start)
        return self.file.read().replace(b'\r\n', b'\n')

    def warnings(self, start: int) -> list[str]:
        pattern = '|'.join((TOP / 'scripts/kernel-warnings').read_text().splitlines())
        lines = self.since(start).decode(errors='replace').splitlines()
        return [line[:200] for line in lines if re.search(pattern, line)][:MAX_WARNINGS]

    def close(self) -> None:
        text = self.since(0)
        self.file.truncate(0)
        self.file.write(text)
        self.file.close()
