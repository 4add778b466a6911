#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""bench-report.py FIGURES PLOT: prints the tables for the figures of scripts/in-guest/bench*, and
draws the ratios to rxe into the SVG file PLOT."""
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import NamedTuple

SETTINGS = {"local": "#0072b2", "wire-1500": "#e69f00", "wire-4200": "#009e73"}
LINKS = ["virtio", "switch_port", "narrow_interface", "incast_port", "long_path", "reordering",
         "lossy"]
RIVALS = {"rxe": "rxe", "tcp": "TCP", "rc": "RC", "one": "one QP", "round-trip": "round trip",
          "tenth": "a tenth", "siw": "siw", "memcpy": "memcpy", "lossless": "no loss"}

# The values of all rounds, by setting, measure and who was measured.
Figures = dict[tuple[str, str, str], list[float]]


class Row(NamedTuple):
    """A measure, which gets a line for each setting that has it."""
    title: str
    measure: str
    rival: str = ""
    rivals_measure: str = ""    # if it is not the same


ROWS = [
    Row("64 KiB write, MiB/s", "write", "rxe"),
    Row("64 KiB read, MiB/s", "read", "rxe"),
    Row("64 KiB send, MiB/s", "send", "rxe"),
    Row("64 KiB write, MiB/s", "write", "siw"),
    Row("64 KiB read, MiB/s", "read", "siw"),
    Row("64 KiB write, MiB/s", "write", "memcpy", "stream"),
    Row("64 KiB write, MiB/s", "write", "tcp", "stream"),
    Row("64 KiB read, MiB/s", "read", "tcp", "stream"),
    Row("64 KiB send, MiB/s", "send", "tcp", "stream"),
    Row("64-byte writes, 1000/s", "rate", "rxe"),
    Row("The same in lists of 32, 1000/s", "list-rate", "rxe"),
    Row("Send latency, µs", "send-latency", "rxe"),
    Row("Send latency, µs", "send-latency", "siw"),
    Row("Send latency, µs", "send-latency", "tcp"),
    Row("Read latency, µs", "read-latency", "rxe"),
    Row("Write at 1% loss, MiB/s", "loss", "rxe"),
    Row("XRC, 64 KiB, MiB/s", "xrc-write", "rc", "plain-write"),
    Row("XRC, 64 bytes, 1000/s", "xrc-rate", "rc", "plain-rate"),
    Row("Armed, 64 KiB, MiB/s", "armed-write", "rc", "plain-write"),
    Row("Armed, 64 bytes, 1000/s", "armed-rate", "rc", "plain-rate"),
    Row("1,000 QPs, 64 KiB, MiB/s", "many-write", "one"),
    Row("1,000 QPs, 64 bytes, 1000/s", "many-rate", "one"),
    Row("The slowest of 1,000, % of the mean", "share"),
    Row("Pause at a link's drop, µs", "pause", "round-trip"),
    Row("Writes, Mbit/s", "net-write", "tcp", "net-stream"),
    Row("Reads, Mbit/s", "net-read", "tcp", "net-stream"),
    Row("Writes, Mbit/s", "net-write", "lossless"),
    Row("Reads, Mbit/s", "net-read", "lossless"),
    Row("The slowest writer, % of the mean", "net-write-share"),
    Row("The slowest reader, % of the mean", "net-read-share"),
    Row("One QP beside one TCP stream, Mbit/s", "beside", "tcp"),
    Row("An idle QP beside its rings, KiB", "idle-qp"),
    Row("Create and connect 10,000 QPs, s", "connect", "tenth"),
    Row("Register 1 GiB, s", "register", "tenth"),
    Row("A node's QPs in an XRC job", "job-qps", "rc"),
    Row("Their kernel memory, MiB", "job-memory", "rc"),
]


class Line(NamedTuple):
    row: Row
    setting: str
    own: list[float]
    rivals: list[float]

    def ratio(self) -> float:
        """The machine's speed wanders, so each round's two figures are compared with each other."""
        return median(own / rivals for own, rivals in zip(self.own, self.rivals))


def read_lines(path: Path) -> list[Line]:
    figures: Figures = defaultdict(list)
    for text in path.read_text().splitlines():
        setting, measure, who, value = text.split()
        figures[setting, measure, who].append(float(value))
    lines = (Line(row, setting, figures[setting, row.measure, "xroce"],
                  figures[setting, row.rivals_measure or row.measure, row.rival])
             for row in ROWS for setting in [*SETTINGS, *LINKS])
    return [line for line in lines if line.own and (line.rivals or not line.row.rival)]


def summary(values: list[float]) -> str:
    """Returns "MEDIAN (LOWEST–HIGHEST)"."""
    middle, low, high = (f"{value:.0f}" if value >= 100 else f"{value:.3g}"
                         for value in (median(values), min(values), max(values)))
    return f"{middle} ({low}–{high})" if min(values) < max(values) else middle


def print_table(lines: list[Line]) -> None:
    if lines:
        print("\n| Measure | Setting | xroce | Against | Ratio |\n|---|---|---|---|---|")
    for line in lines:
        against = " |"
        if line.rivals:
            against = f" {RIVALS[line.row.rival]}: {summary(line.rivals)} | {line.ratio():.2f}"
        print(f"| {line.row.title} | {line.setting} | {summary(line.own)} |{against} |")


def text(x: float, y: float, anchor: str, words: str) -> str:
    return f"<text x='{int(x)}' y='{int(y)}' text-anchor='{anchor}'>{words}</text>\n"


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return (f"<rect x='{int(x)}' y='{int(y)}' width='{int(width)}' height='{int(height)}'"
            f" fill='{colour}'/>\n")


def plot(lines: list[Line]) -> str:
    """Draws a group of bars for each measure, with one bar for each setting."""
    groups: dict[str, dict[str, float]] = defaultdict(dict)
    for line in lines:
        times = 1 / line.ratio() if "latency" in line.row.measure else line.ratio()
        groups[line.row.title.rpartition(", ")[0]][line.setting] = times
    left, height = 170, 70 + 50 * len(groups)
    unit = 420 / max(1, *(times for bars in groups.values() for times in bars.values()))

    svg = (f"<svg xmlns='http://www.w3.org/2000/svg' width='640' height='{height}'"
           " font-family='sans-serif' font-size='12'>\n")
    svg += box(0, 0, 640, height, "white")
    svg += text(320, 18, "middle", "How many times faster than rxe, which is the line")
    for i, (setting, colour) in enumerate(SETTINGS.items()):
        svg += box(left + 110 * i, 30, 12, 12, colour)
        svg += text(left + 110 * i + 16, 40, "start", setting)
    for group, (title, bars) in enumerate(groups.items()):
        top = 60 + 50 * group
        svg += text(left - 8, top + 25, "end", title)
        for i, (setting, colour) in enumerate(SETTINGS.items()):
            if setting in bars:
                width = unit * bars[setting]
                svg += box(left, top + 14 * i, width, 12, colour)
                svg += text(left + width + 4, top + 14 * i + 10, "start", f"{bars[setting]:.1f}")
    return svg + box(left + unit, 54, 1, 50 * len(groups) + 4, "black") + "</svg>\n"


def main() -> None:
    lines = read_lines(Path(sys.argv[1]))
    print("Medians, with the lowest and the highest, and the median of the rounds' ratios.")
    print_table([line for line in lines if line.setting in SETTINGS])
    print_table([line for line in lines if line.setting in LINKS])
    if against_rxe := [line for line in lines
                       if line.row.rival == "rxe" and line.setting in SETTINGS]:
        Path(sys.argv[2]).write_text(plot(against_rxe))


if __name__ == "__main__":
    main()
