# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Starts, finds and stops a supervisor, and runs a command in its guest."""
import contextlib
import fcntl
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import termios
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import frames
from places import BUILD, Failure, cache
from plan import Plan

# How long a command may take to end, once its time has run out.
GRACE_SECONDS = 10


def answer(connection: socket.socket) -> dict[str, Any]:
    frame = frames.receive(connection)
    if not frame:
        raise Failure('the guest has been stopped')
    message = frame.message()
    for line in message.get('warnings', []):
        print(line, file=sys.stderr)
    if 'failure' in message:
        raise Failure(message['failure'].strip())
    return message


def ask(connection: socket.socket, **message: Any) -> dict[str, Any]:
    with contextlib.suppress(ConnectionError):
        connection.send(frames.control(**message).pack())
    return answer(connection)


def hold_folder(name: str | None) -> tuple[Path, int]:
    """Returns a guest's private folder, which its supervisor keeps locked."""
    folder = cache() / 'kept' / name if name else Path(tempfile.mkdtemp(prefix='xroce-guest.'))
    folder.mkdir(0o700, parents=True, exist_ok=True)
    fd = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise Failure(f"the guest '{name}' is running already") from None
    return folder, fd


class Guest:
    def __init__(self, folder: int) -> None:
        # The whole path might be too long for a socket's address.
        self.address = f'/proc/self/fd/{folder}/socket'

    @staticmethod
    def find(name: str) -> 'Guest':
        try:
            guest = Guest(os.open(cache() / 'kept' / name, os.O_RDONLY))
            guest.connect().close()
        except (FileNotFoundError, ConnectionRefusedError):
            raise Failure(f"no guest '{name}' is running: see --start") from None
        return guest

    def connect(self) -> socket.socket:
        connection = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        connection.connect(self.address)
        return connection

    def stop(self) -> None:
        with self.connect() as connection:
            connection.send(frames.control(do='stop').pack())
            frames.receive(connection)


def become_supervisor(plan: Plan, folder: Path, lock: int, listener: socket.socket,
                      lifeline: socket.socket) -> None:
    """Runs in a child, and never returns."""
    def leave() -> None:
        shutil.rmtree(folder)
        os._exit(0)

    try:
        # Later commands in a kept guest do not need asyncio, which is slow to load.
        import supervisor

        os.setsid()
        os.chdir('/')
        # Somebody may be waiting for the end of a pipe that the client was given.
        null = os.open(os.devnull, os.O_RDWR)
        for fd in map(int, os.listdir('/proc/self/fd')):
            if fd not in (lock, listener.fileno(), lifeline.fileno()):
                os.dup2(null, fd)
        supervisor.main(plan, folder, listener, lifeline, leave)
    finally:
        os._exit(1)


@contextlib.contextmanager
def boot(plan: Plan, name: str | None = None) -> Iterator[Guest]:
    """Afterwards the guest is stopped, unless it has a name and all went well."""
    release = plan.release
    folder, fd = hold_folder(name)
    print(f'==> Booting Linux {release} in QEMU', file=sys.stderr)
    guest = Guest(fd)
    Path(guest.address).unlink(missing_ok=True)
    listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    listener.bind(guest.address)
    listener.listen()
    lifeline, far = socket.socketpair(type=socket.SOCK_SEQPACKET)
    pid = os.fork()
    if not pid:
        lifeline.close()
        become_supervisor(plan, folder, fd, listener, far)
    listener.close()
    far.close()

    kept = False
    try:
        answer(lifeline)
        yield guest
        kept = bool(name and lifeline.send(frames.control(do='keep').pack()))
    finally:
        lifeline.close()
        if not kept:
            os.waitpid(pid, 0)


class Job:
    """One command's time in a guest."""

    def __init__(self, guest: Guest) -> None:
        self.guest = guest
        self.connection = guest.connect()
        details = ask(self.connection, do='begin')
        self.number: int = details['job']
        self.machine: str = details['machine']
        self.environment: dict[str, str] = details['environment']
        self.defaults: dict[str, str] = details['defaults']

    def on_each_machine(self, *command: str) -> None:
        ask(self.connection, do='run', command=command)

    def run(self, command: list[str], environment: dict[str, str], seconds: int, *,
            folder: Path | None = None, user: tuple[int, int] = (0, 0),
            stdin: int | None = None) -> int | None:
        """Returns the exit status, or None if the time ran out."""
        modes = termios.tcgetattr(0) if stdin is None and os.isatty(0) else None
        with self.guest.connect() as session:
            numbers = map(str, (self.number, *user))
            client = subprocess.Popen(
                [f'{BUILD}/agent/attach', f'{session.fileno()}', self.machine, *numbers, *command],
                stdin=stdin, cwd=folder, env=environment, pass_fds=[session.fileno()])
        try:
            status = client.wait(seconds or None)
            return status if status >= 0 else 128 - status
        except subprocess.TimeoutExpired:
            client.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                client.wait(GRACE_SECONDS)
            return None
        finally:
            client.kill()
            if client.wait() == -signal.SIGKILL and modes and modes != termios.tcgetattr(0):
                termios.tcsetattr(0, termios.TCSADRAIN, modes)

    def finish(self) -> None:
        """Fails if a kernel has logged a warning, or has stopped."""
        ask(self.connection, do='finish')
