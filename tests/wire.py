#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Checks a capture of the driver's packets, or sends it packets that are wrong."""
import collections
import socket
import struct
import sys
import zlib

from scapy.contrib.roce import BTH
from scapy.layers.inet import IP, UDP
from scapy.packet import Raw
from scapy.utils import RawPcapReader

ETHERNET = 14
# Scapy is slow under emulation, so it gets this many of each opcode and padding.
SAMPLE = 3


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


def check(path):
    seen = collections.Counter()
    for frame, _ in RawPcapReader(path):
        data = frame[ETHERNET:]
        version = data[0] >> 4
        bth = data[28:] if version == 4 else data[48:]
        kind = version, bth[0], bth[1] & 0x30
        seen[kind] += 1
        if version == 6:
            assert data[-4:] == ipv6_icrc(data), data.hex()
        elif seen[kind] <= SAMPLE:
            assert data[-4:] == scapy_icrc(data), data.hex()

    opcodes = {(version, opcode) for version, opcode, _ in seen}
    wanted = {(4, base + operation) for base in (0, 0xA0) for operation in range(0x15)}
    wanted |= {(4, 0x64), (6, 0x64), (6, 0x04), (6, 0x11)}
    assert wanted <= opcodes, f"not captured: {sorted(wanted - opcodes)}"


def send(source, destination):
    """Prints the counters that must result."""
    outer = IP(src=source, dst=destination, id=1, flags="DF") / UDP(dport=4791, chksum=0)
    deth = struct.pack("!II", 0x80010000, 1)
    packets = [
        ("rx_malformed", Raw(b"")),
        ("rx_malformed", Raw(b"short")),
        ("rx_malformed", BTH(opcode=0x0A, dqpn=1) / Raw(b"half")),
        ("rx_malformed", BTH(opcode=0x64, dqpn=1, version=1) / Raw(deth)),
        ("rx_malformed", BTH(opcode=0x64, dqpn=1) / Raw(deth + bytes(1024))),
        ("rx_bad_icrc", BTH(opcode=0x64, dqpn=1, icrc=1) / Raw(deth)),
        ("rx_bad_opcode", BTH(opcode=0x1F, dqpn=1)),
        ("rx_bad_opcode", BTH(opcode=0x04, dqpn=1)),
        ("rx_congestion", BTH(opcode=0x81, dqpn=1) / Raw(bytes(16))),
        ("rx_bad_pkey", BTH(opcode=0x64, dqpn=1, pkey=0x8001) / Raw(deth)),
        ("rx_bad_qkey", BTH(opcode=0x64, dqpn=1) / Raw(bytes(8))),
        ("rx_no_qp", BTH(opcode=0x04, dqpn=0x999999)),
        ("rx_no_qp", BTH(opcode=0x64, dqpn=2) / Raw(deth)),
    ]
    with socket.socket(socket.AF_INET, socket.SOCK_RAW, socket.IPPROTO_RAW) as raw:
        for _, packet in packets:
            raw.sendto(bytes(outer / packet), (destination, 0))
    for name, count in collections.Counter(name for name, _ in packets).items():
        print(name, count)


if __name__ == "__main__":
    {"check": check, "send": send}[sys.argv[1]](*sys.argv[2:])
