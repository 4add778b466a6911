# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The frames of a session, as scripts/agent/frame.h defines them."""
import json
import socket
import struct
from enum import IntEnum
from typing import Any, NamedTuple

HEADER = struct.Struct('=IHHI')
MAX_DATA = 32768


class Kind(IntEnum):
    HELLO = 0
    OPEN = 1
    CLOSE = 2
    DATA = 4
    EXIT = 8
    # A JSON object between the supervisor and its client. It never reaches a guest.
    CONTROL = 100


class Frame(NamedTuple):
    kind: int
    value: int = 0
    data: bytes = b''

    def pack(self, session: int = 0) -> bytes:
        return HEADER.pack(session, self.kind, self.value, len(self.data)) + self.data

    def message(self) -> dict[str, Any]:
        return dict(json.loads(self.data))


def control(**message: Any) -> Frame:
    return Frame(Kind.CONTROL, data=json.dumps(message).encode())


def receive(connection: socket.socket) -> Frame | None:
    """Returns None once the other end has gone."""
    try:
        packet = connection.recv(HEADER.size + MAX_DATA)
    except ConnectionResetError:
        # A peer that left something unread causes this once, ahead of its last frames.
        return receive(connection)
    if not packet:
        return None
    _, kind, value, _ = HEADER.unpack_from(packet)
    return Frame(kind, value, packet[HEADER.size:])
