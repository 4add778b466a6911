#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""icrc.py CAPTURE: checks the ICRC of every packet, and that each opcode is among them."""
import struct
import sys
import zlib

from scapy.contrib.roce import BTH
from scapy.layers.inet import IP, UDP
from scapy.utils import RawPcapReader

ETHERNET = 14


def scapy_icrc(data):
    packet = IP(data)
    assert packet[UDP].dport == 4791 and packet[UDP].chksum == 0 and packet.flags.DF
    return packet[BTH].compute_icrc(None)


def ipv6_icrc(data):
    """Scapy 2.5 computes no ICRC over IPv6, so this follows the rule itself."""
    assert data[42:44] == struct.pack("!H", 4791) and data[46:48] == b"\0\0"
    masked = bytearray(data[:-4])
    masked[0] |= 0x0F
    for index in 1, 2, 3, 7, 46, 47, 52:
        masked[index] = 0xFF
    return struct.pack("<I", zlib.crc32(b"\xff" * 8 + masked))


seen = []
for frame, _ in RawPcapReader(sys.argv[1]):
    data = frame[ETHERNET:]
    version = data[0] >> 4
    assert data[-4:] == (scapy_icrc(data) if version == 4 else ipv6_icrc(data)), data.hex()
    seen.append((version, data[28 if version == 4 else 48]))

wanted = {(4, transport + operation) for transport in (0, 0xA0) for operation in range(0x15)}
wanted |= {(4, 0x64), (6, 0x64), (6, 0x04), (6, 0x11)}
assert wanted <= set(seen), f"not captured: {sorted(wanted - set(seen))}"
print(len(seen), "packets have the right ICRC")
