# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Where the checkout, the cache and the kernels are."""
import contextlib
import fcntl
import functools
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
BUILD = TOP / 'build'
SYSTEM_PATH = '/usr/sbin:/usr/bin:/sbin:/bin'


class Failure(Exception):
    """The rig cannot do what it was asked. The text is for the user."""


@functools.cache
def shell_setting(name: str) -> str:
    """Returns a variable that scripts/lib.sh sets."""
    return subprocess.run(['bash', '-c', '. "$0" && echo "${!1}"', TOP / 'scripts/lib.sh', name],
                          check=True, stdout=subprocess.PIPE, text=True).stdout[:-1]


def cache() -> Path:
    return Path(shell_setting('CACHE')).absolute()


def flavour_of(kernel: str) -> str:
    """Returns the folder in the cache of "stock", "debug" or "kcsan"."""
    return shell_setting('STOCK') if kernel == 'stock' else kernel


def initial_environment() -> dict[str, str]:
    """Python may have added LC_CTYPE to os.environ."""
    settings = os.fsdecode(Path('/proc/self/environ').read_bytes()).split('\0')
    return dict(setting.split('=', 1) for setting in settings if '=' in setting[1:])


@contextlib.contextmanager
def build_at_rest() -> Iterator[None]:
    """Keeps scripts/build from changing the programs."""
    with open(BUILD / 'programs.lock', 'a') as lock:
        fcntl.flock(lock, fcntl.LOCK_SH)
        yield
