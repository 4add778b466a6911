# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The supervisor's ends of sessions: towards a process of this host, or towards a guest."""
import asyncio
import contextlib
import itertools
import socket
from collections.abc import Callable

import frames
from frames import HEADER, Frame, Kind


class End:
    def __init__(self) -> None:
        self.arrived: asyncio.Queue[Frame | None] = asyncio.Queue()
        self.closed = False

    async def receive(self) -> Frame | None:
        """Returns None once the session is closed."""
        return None if self.closed and self.arrived.empty() else await self.arrived.get()

    def send(self, frame: Frame) -> None:
        raise NotImplementedError

    def release(self) -> None:
        raise NotImplementedError

    def close(self) -> None:
        if not self.closed:
            self.release()
            self.closed = True
            self.arrived.put_nowait(None)


class LocalEnd(End):
    def __init__(self, connection: socket.socket) -> None:
        super().__init__()
        self.connection = connection
        connection.setblocking(True)
        asyncio.get_running_loop().add_reader(connection, self.read)

    def read(self) -> None:
        if frame := frames.receive(self.connection):
            self.arrived.put_nowait(frame)
        else:
            self.close()

    def send(self, frame: Frame) -> None:
        with contextlib.suppress(OSError):
            self.connection.send(frame.pack())

    def release(self) -> None:
        asyncio.get_running_loop().remove_reader(self.connection)
        self.connection.close()


class GuestEnd(End):
    def __init__(self, port: 'SerialPort', number: int) -> None:
        super().__init__()
        self.port = port
        self.number = number
        port.ends[number] = self

    def send(self, frame: Frame) -> None:
        if not self.closed and not self.port.writer.is_closing():
            self.port.writer.write(frame.pack(self.number))

    def release(self) -> None:
        self.send(Frame(Kind.CLOSE))
        del self.port.ends[self.number]


class SerialPort:
    """Carries all the sessions of one boot of one guest."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.reader = reader
        self.writer = writer
        self.ends: dict[int, GuestEnd] = {}
        self.numbers = itertools.count(1)
        self.greeted = asyncio.Event()

    def open(self) -> End:
        end = GuestEnd(self, next(self.numbers))
        if self.writer.is_closing():
            end.close()
        return end

    async def carry(self, serve: Callable[[End], None]) -> None:
        """Returns when the guest stops. Gives the sessions that the guest opens to serve()."""
        with contextlib.suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                number, kind, value, length = HEADER.unpack(
                    await self.reader.readexactly(HEADER.size))
                frame = Frame(kind, value, await self.reader.readexactly(length))
                if kind == Kind.HELLO:
                    self.greeted.set()
                elif kind == Kind.OPEN:
                    serve(GuestEnd(self, number))
                if number in self.ends and kind == Kind.CLOSE:
                    self.ends[number].close()
                elif number in self.ends:
                    self.ends[number].arrived.put_nowait(frame)
        self.writer.close()
        for end in list(self.ends.values()):
            end.close()


async def splice(one: End, other: End) -> None:
    """Passes frames both ways until the session ends."""
    async def pump(source: End, sink: End) -> None:
        while frame := await source.receive():
            sink.send(frame)
        sink.close()

    await asyncio.gather(pump(one, other), pump(other, one))
