# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""An Ethernet switch between machines, each on a socket of QEMU's "-netdev socket"."""
import asyncio
import contextlib
import socket
import struct
import time
from pathlib import Path

LENGTH = struct.Struct('!I')
# A port drops what it cannot queue, so that a stopped machine holds up no other.
QUEUE_BYTES = 4 << 20
PCAP_HEADER = struct.pack('=IHHiIII', 0xa1b2c3d4, 2, 4, 0, 0, 1 << 18, 1)


class Switch:
    def __init__(self, capture: Path | None) -> None:
        self.ports: set[asyncio.StreamWriter] = set()
        self.learnt: dict[bytes, asyncio.StreamWriter] = {}
        self.capture = open(capture, 'wb', buffering=0) if capture else None
        if self.capture:
            self.capture.write(PCAP_HEADER)

    def forward(self, source: asyncio.StreamWriter, packet: bytes) -> None:
        if self.capture:
            seconds, microseconds = divmod(time.time_ns() // 1000, 10 ** 6)
            self.capture.write(struct.pack('=4I', seconds, microseconds, len(packet), len(packet))
                               + packet)
        self.learnt[packet[6:12]] = source
        known = self.learnt.get(packet[:6])
        for port in [known] if known else self.ports:
            if (port is not source and not port.is_closing()
                    and port.transport.get_write_buffer_size() < QUEUE_BYTES):
                port.write(LENGTH.pack(len(packet)) + packet)

    async def serve(self, cable: socket.socket) -> None:
        """Returns when the machine stops."""
        reader, writer = await asyncio.open_unix_connection(sock=cable)
        self.ports.add(writer)
        with contextlib.suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                length, = LENGTH.unpack(await reader.readexactly(LENGTH.size))
                self.forward(writer, await reader.readexactly(length))
        self.ports.remove(writer)
        self.learnt = {mac: port for mac, port in self.learnt.items() if port is not writer}
        writer.close()
