# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""scripts/guest: runs one of xroce's own commands as root in a guest, from the checkout's top."""
import argparse
import os
import subprocess
import sys
from pathlib import Path

import client
import options
from places import BUILD, TOP, Failure, flavour_of
from plan import Layout, Plan


def parse(words: list[str]) -> argparse.Namespace:
    parser = options.Parser('guest', description=__doc__)
    add = parser.add_argument
    add('--kernel', default='stock', help='which kernel from scripts/setup (stock)')
    add('--out', type=Path, default=BUILD / 'out',
        help="the guest's /out, and where its kernel's log goes (build/out)")
    add('--timeout', type=int, default=600, help='in seconds (600; 0 for never)')
    add('--append', default='', help="more for the kernel's command line")
    add('--machines', type=int, default=0, help='as for scripts/run; otherwise no module is loaded')
    add('--nic', default='virtio')
    add('--interactive', action='store_true', help='give the command standard input')
    return parser.parse_with_command(words)


def main(words: list[str]) -> int:
    try:
        asked = parse(words)
        asked.out.mkdir(parents=True, exist_ok=True)
        plan = Plan(flavour_of(asked.kernel), asked.out.resolve(), hosts=asked.machines,
                    layout=Layout.MACHINES if asked.machines else Layout.BARE, nic=asked.nic,
                    append=asked.append)
        with client.boot(plan) as guest:
            job = client.Job(guest)
            status = job.run(asked.command,
                             job.environment | {'TERM': os.environ.get('TERM', 'dumb')},
                             asked.timeout, folder=TOP,
                             stdin=None if asked.interactive else subprocess.DEVNULL)
            job.finish()
        if status is None:
            raise Failure(f'the command ran out of its {asked.timeout} s')
        return status
    except (Failure, OSError) as failure:
        print(f'guest: {failure}', file=sys.stderr)
        return 1
