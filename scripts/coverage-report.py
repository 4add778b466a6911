#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""coverage-report.py UNCOVERED: reads gcov's JSON from standard input, one document for each line.
It prints which share of each folder of the driver was reached, and lists the other lines in the
file UNCOVERED."""
import json
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

DRIVER = "drivers/infiniband/sw/xroce/"


def read_hits(documents: Iterable[str]) -> Counter[tuple[str, int]]:
    """Adds up how often each line ran, over all guests and all objects that include its file."""
    hits: Counter[tuple[str, int]] = Counter()
    for document in documents:
        for source in json.loads(document)["files"]:
            _, ours, name = source["file"].rpartition(DRIVER)
            for line in source["lines"] if ours else []:
                hits[name, line["line_number"]] += line["count"]
    return hits


def main() -> None:
    hits = read_hits(sys.stdin)
    folders: dict[str, list[bool]] = {}
    texts = {name: Path(DRIVER, name).read_text().splitlines() for name in {n for n, _ in hits}}
    with open(sys.argv[1], "w") as uncovered:
        for (name, number), count in sorted(hits.items()):
            folders.setdefault(name.split("/")[0], []).append(count > 0)
            if not count:
                print(f"{name}:{number}  {texts[name][number - 1].strip()}", file=uncovered)
    if not hits:
        sys.exit("coverage-report.py: no guest has left any counts")
    folders["total"] = [count > 0 for count in hits.values()]
    for folder, lines in folders.items():
        print(f"{folder:10} {sum(lines) / len(lines):6.1%} of {len(lines)} lines")


if __name__ == "__main__":
    main()
