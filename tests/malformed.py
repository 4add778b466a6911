#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""malformed.py SOURCE DESTINATION: sends wrong packets, and prints the counters they must move."""
import socket
import struct
import sys
import zlib

SOURCE, DESTINATION = sys.argv[1:]
DETH = struct.pack("!II", 0x80010000, 1)


def frame(payload):
    addresses = socket.inet_aton(SOURCE) + socket.inet_aton(DESTINATION)
    ip = struct.pack("!BBHHHBBH", 0x45, 0, 28 + len(payload), 1, 0x4000, 64, 17, 0) + addresses
    return ip + struct.pack("!HHHH", 50000, 4791, 8 + len(payload), 0) + payload


def roce(opcode, rest=b"", qpn=1, pkey=0xFFFF, version=0, damage=0):
    packet = frame(struct.pack("!BBHII", opcode, version, pkey, qpn, 0) + rest + bytes(4))[:-4]
    masked = bytearray(packet)
    for index in 1, 8, 10, 11, 26, 27, 32:
        masked[index] = 0xFF
    return packet + struct.pack("<I", zlib.crc32(b"\xff" * 8 + masked) ^ damage)


PACKETS = {
    "rx_malformed": [
        frame(b""),
        frame(b"short"),
        roce(0x0A, b"half"),
        roce(0x64, DETH, version=1),
        roce(0x64, struct.pack("!IIII", 0x80007872, 16, 0x7F000000, 16), qpn=0),
    ],
    "rx_too_long": [roce(0x64, DETH + bytes(1024))],
    "rx_bad_icrc": [roce(0x64, DETH, damage=1)],
    "rx_bad_opcode": [roce(0x1F), roce(0x04)],
    "rx_congestion": [roce(0x81, bytes(16))],
    "rx_bad_pkey": [roce(0x64, DETH, pkey=0x8001)],
    "rx_bad_qkey": [roce(0x64, bytes(8))],
    "rx_no_qp": [roce(0x04, qpn=0x999999), roce(0x64, DETH, qpn=2)],
}

with socket.socket(socket.AF_INET, socket.SOCK_RAW, socket.IPPROTO_RAW) as raw:
    for counter, packets in PACKETS.items():
        for packet in packets:
            raw.sendto(packet, (DESTINATION, 0))
        print(counter, len(packets))
