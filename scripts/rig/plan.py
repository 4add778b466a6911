# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""What a guest is to be."""
import os
import string
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

from places import BUILD, SYSTEM_PATH, TOP, Failure, cache

HOST_NAMES = string.ascii_lowercase
RAILS = 1, 2
# So many commands can run at once in a kept guest.
KEPT_JOBS = 8


class Layout(Enum):
    """scripts/in-guest/set-up knows these by their values."""
    BARE = 'bare'
    SINGLE = 'single'
    CABLES = 'cables'
    SWITCHED = 'switched'
    MACHINES = 'machines'


@dataclass
class Link:
    bits_per_second: int = 0
    delay_us: int = 0
    loss_percent: float = 0

    def netem(self) -> str:
        """Returns netem's options. Its queue has room for what is in flight, and 1000 packets."""
        if self == Link():
            return ''
        in_flight = (self.bits_per_second or 10 ** 10) * self.delay_us // (8 * 10 ** 9)
        return (f'limit {1000 + in_flight} delay {self.delay_us}us loss {self.loss_percent:f}%'
                + f' rate {self.bits_per_second}bit' * bool(self.bits_per_second))


@dataclass
class Plan:
    flavour: str
    results: Path
    layout: Layout = Layout.BARE
    hosts: int = 0
    cpus: int = 2
    memory_mib: int = 0
    nic: str = 'virtio'
    link: Link = field(default_factory=Link)
    pcap: bool = False
    backup: str = ''    # what follows the device in `xroce backup add`
    profile: str = ''   # what follows the interfaces in `xroce add`
    append: str = ''
    kept: bool = False

    @property
    def kernel(self) -> Path:
        return cache() / self.flavour

    @property
    def release(self) -> str:
        if not (self.kernel / 'release').exists():
            raise Failure(f'there is no {self.flavour} kernel yet: run scripts/build')
        return (self.kernel / 'release').read_text().strip()

    @property
    def host_names(self) -> list[str]:
        return list(HOST_NAMES[:self.hosts])

    @property
    def machine_names(self) -> list[str]:
        return self.host_names if self.layout is Layout.MACHINES else ['guest']

    def environment(self) -> dict[str, str]:
        """Returns that of xroce's own scripts in the guest."""
        prefix = os.environ.get('RDMA_PREFIX', '')
        path = f'{SYSTEM_PATH}:{BUILD}/examples:{BUILD}/tests'
        settings = {
            'HOME': '/root', 'LANG': 'C', 'PATH': path, 'TOP': str(TOP),
            'XROCE_CACHE': str(cache()), 'FLAVOUR': self.flavour, 'RDMA_PREFIX': prefix,
            'MODULE': f'{BUILD}/{self.flavour}/xroce.ko',
        }
        settings |= {name: os.environ.get(name, '') for name in ('KSERIES', 'XROCE_KERNEL')}
        if prefix:
            settings |= {'PATH': f'{prefix}/bin:{path}', 'LD_LIBRARY_PATH': f'{prefix}/lib'}
        return settings
