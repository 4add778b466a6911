# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""QEMU's command line for one machine."""
from pathlib import Path

from places import TOP
from plan import KEPT_JOBS, RAILS, Plan

NICS = {
    # Without a speed, the port would have the least that there is. A socket has no offloads, and
    # a guest that asks for one can change no other feature afterwards.
    'virtio': 'virtio-net-pci,speed=10000,duplex=full,ctrl_guest_offloads=off',
    'e1000e': 'e1000e',
}


def command(plan: Plan, number: int, initramfs: Path, log: int, port: int,
            cables: list[int]) -> list[str]:
    """The last three arguments are file descriptors. The first machine's number is 1."""
    debug = plan.flavour == 'debug'
    # KASAN's start and kmemleak's scans take time for each page.
    memory = plan.memory_mib or (1536 if debug else 3072)
    # Without FSRM, memcpy() may copy backwards, which tests/verbs/order.c must be able to notice.
    append = f'{plan.append}{" clearcpuid=fsrm" * debug}'
    words = [
        'setpriv', '--pdeathsig', 'KILL', f'{TOP}/scripts/qemu',
        '-smp', f'{plan.cpus}', '-m', f'{memory}M',
        '-kernel', f'{plan.kernel}/vmlinuz', '-initrd', f'{initramfs}',
        '-append', f'console=ttyS0 loglevel=5 panic=-1 mitigations=off tsc=reliable {append}',
        '-chardev', f'file,id=log,path=/dev/fd/{log},append=on', '-serial', 'chardev:log',
        '-device', 'virtio-serial-pci,max_ports=2', '-chardev', f'socket,id=agent,fd={port}',
        '-device', 'virtserialport,chardev=agent',
        '-virtfs', f'local,path={str(plan.results).replace(",", ",,")},mount_tag=out,'
                   'security_model=none',
    ]
    for job in range(1 + KEPT_JOBS * plan.kept):
        words += ['-virtfs', f'local,path=/,mount_tag=host{job},security_model=none,readonly=on,'
                             'multidevs=remap']
    for rail, cable in zip(RAILS, cables):
        words += ['-netdev', f'socket,id=rail{rail},fd={cable}',
                  '-device', f'{NICS[plan.nic]},netdev=rail{rail},romfile=,'
                             f'mac=52:54:00:00:{rail:02x}:{number:02x}']
    return words
