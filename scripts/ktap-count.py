#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""ktap-count.py FILE: prints how many of a KTAP file's innermost tests passed, failed and were
skipped. The exit status is 1 unless the file has all the results that its plan announces."""
import re
import sys
from collections import Counter
from collections.abc import Iterable

PLAN = re.compile(r"1\.\.(\d+)")
RESULT = re.compile(r"(?P<indent> *)(?P<failed>not )?ok \d+")


def count(lines: Iterable[str]) -> tuple[Counter[str], bool]:
    """Returns the counts, and whether the plan was kept."""
    counts: Counter[str] = Counter()
    planned = outermost = last_depth = 0
    for line in lines:
        if plan := PLAN.match(line):
            planned = int(plan[1])
        result = RESULT.match(line)
        if not result:
            continue
        depth = len(result["indent"])
        outermost += depth == 0
        # A suite's result follows those of its cases, and counts only if it alone shows a failure.
        if depth < last_depth:
            counts["failed"] += bool(result["failed"]) and not counts["failed"]
        elif result["failed"]:
            counts["failed"] += 1
        else:
            counts["skipped" if "# SKIP" in line else "passed"] += 1
        last_depth = depth
    return counts, 0 < outermost == planned


def main() -> int:
    with open(sys.argv[1], errors="replace") as file:
        counts, whole = count(file)
    print(counts["passed"], counts["failed"], counts["skipped"])
    return 0 if whole else 1


if __name__ == "__main__":
    sys.exit(main())
