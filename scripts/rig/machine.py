# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""One virtual machine, from each boot until its power is cut."""
import asyncio
import socket
import subprocess
import tempfile
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any

import qemu
from kernel_log import KernelLog
from places import BUILD, TOP, Failure
from plan import Layout, Plan
from sessions import End, LocalEnd, SerialPort, splice
from switch import Switch

# For a busy host without KVM.
BOOT_SECONDS = 180
SECONDS_PER_HOST = 30

tasks: set[asyncio.Task[None]] = set()


def in_background(work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
    """asyncio itself keeps only a weak reference to a task."""
    task = asyncio.create_task(work)
    tasks.add(task)
    task.add_done_callback(tasks.discard)
    return task


class Machine:
    def __init__(self, plan: Plan, name: str, initramfs: Path, switches: list[Switch],
                 serve: Callable[[End], None]) -> None:
        self.plan = plan
        self.name = name
        self.number = plan.machine_names.index(name) + 1
        self.initramfs = initramfs
        self.switches = switches
        self.serve = serve
        several = plan.layout is Layout.MACHINES
        self.title = f'machine {name}' if several else 'the guest'
        self.log = KernelLog(plan.results / (f'kernel-{name}.log' if several else 'kernel.log'))
        self.process: subprocess.Popen[bytes] | None = None
        self.port: SerialPort | None = None
        self.power_switch = asyncio.Lock()

    def has_failed(self) -> bool:
        """Whether it has stopped although it has power."""
        return bool(self.process and self.port and self.port.writer.is_closing())

    def start_qemu(self, errors: int) -> socket.socket:
        port, *cables = pairs = [socket.socketpair() for _ in range(1 + len(self.switches))]
        fds = [self.log.file.fileno(), *(far.fileno() for _, far in pairs)]
        self.process = subprocess.Popen(
            qemu.command(self.plan, self.number, self.initramfs, fds[0], fds[1], fds[2:]),
            stdin=subprocess.DEVNULL, stdout=errors, stderr=errors, pass_fds=fds)
        for _, far in pairs:
            far.close()
        for switch, (near, _) in zip(self.switches, cables):
            in_background(switch.serve(near))
        return port[0]

    async def boot(self) -> None:
        with tempfile.TemporaryFile() as errors:
            connection = self.start_qemu(errors.fileno())
            self.port = SerialPort(*await asyncio.open_unix_connection(sock=connection))
            greeted = asyncio.ensure_future(self.port.greeted.wait())
            await asyncio.wait([greeted, in_background(self.port.carry(self.serve))],
                               timeout=BOOT_SECONDS * len(self.plan.machine_names),
                               return_when=asyncio.FIRST_COMPLETED)
            if greeted.cancel():
                errors.seek(0)
                raise Failure(f'{self.title} did not boot: see {self.log.path}\n'
                              + errors.read(4000).decode(errors='replace'))

    async def power_on(self) -> None:
        plan = self.plan
        async with self.power_switch:
            if self.process:
                return
            await self.boot()
            if plan.layout is not Layout.BARE:
                await self.run('scripts/in-guest/set-up', plan.layout.value,
                               f'{self.number if self.switches else plan.hosts}',
                               plan.link.netem(), f'{plan.link.bits_per_second}',
                               'pcap' * plan.pcap, plan.backup, plan.profile,
                               seconds=BOOT_SECONDS + SECONDS_PER_HOST * plan.hosts)

    def power_off(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()
        self.process = self.port = None

    async def run(self, *command: str, seconds: float) -> None:
        """Runs one of xroce's own scripts, which must succeed."""
        if not self.port:
            return
        near, far = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with far, tempfile.TemporaryFile() as output:
            client = await asyncio.create_subprocess_exec(
                BUILD / 'agent/attach', f'{far.fileno()}', self.name, '0', '0', '0', *command,
                stdin=subprocess.DEVNULL, stdout=output, stderr=output, cwd=TOP,
                env=self.plan.environment(), pass_fds=[far.fileno()])
            if self.port:
                in_background(splice(LocalEnd(near), self.port.open()))
            try:
                status = await asyncio.wait_for(client.wait(), seconds)
            except asyncio.TimeoutError:
                client.kill()
                status = await client.wait()
            if status:
                output.seek(0)
                raise Failure(f'{command[0]} failed in {self.title}: see {self.log.path}\n'
                              + output.read(4000).decode(errors='replace'))
