# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The process that owns a guest's machines, and routes the sessions between them and this host.

A client begins with a CONTROL frame, and holds a job for as long as that connection lasts. The
supervisor ends with its first client, unless that has told it to keep the guest.
"""
import asyncio
import contextlib
import os
import socket
import traceback
from collections.abc import Awaitable, Callable
from pathlib import Path

import initramfs
import site_files
from frames import Frame, Kind, control
from machine import Machine, in_background
from places import Failure
from plan import KEPT_JOBS, RAILS, Layout, Plan
from sessions import End, LocalEnd, splice
from switch import Switch

SCRIPT_SECONDS = 120
LAST_SCRIPT_SECONDS = 20


class Supervisor:
    def __init__(self, plan: Plan, folder: Path) -> None:
        self.plan = plan
        self.initramfs = folder / 'initramfs'
        self.machines: dict[str, Machine] = {}
        self.free_jobs: asyncio.Queue[int] = asyncio.Queue()
        for job in range(1, KEPT_JOBS + 1) if plan.kept else [0]:
            self.free_jobs.put_nowait(job)
        self.ready = asyncio.Event()
        self.stopping = asyncio.Event()

    async def on_each(self, work: Callable[[Machine], Awaitable[None]]) -> None:
        await asyncio.gather(*map(work, self.machines.values()))

    async def start(self) -> None:
        plan = self.plan
        initramfs.make(self.initramfs, plan)
        switches = [Switch(plan.results / f'rail{rail}.pcap' if plan.pcap else None)
                    for rail in RAILS if plan.layout is Layout.MACHINES]
        self.machines = {name: Machine(plan, name, self.initramfs, switches, self.accept)
                         for name in plan.machine_names}
        await self.on_each(Machine.power_on)
        self.ready.set()

    async def stop(self) -> None:
        if self.ready.is_set() and (self.plan.pcap or os.environ.get('XROCE_COVERAGE')):
            with contextlib.suppress(Failure):
                await self.on_each(lambda machine: machine.run(
                    'scripts/in-guest/finish', seconds=LAST_SCRIPT_SECONDS))
        for machine in self.machines.values():
            machine.power_off()
            machine.log.close()

    def accept(self, end: End) -> None:
        in_background(self.serve(end))

    async def serve(self, end: End) -> None:
        first = await end.receive()
        if first and first.kind == Kind.CONTROL and isinstance(end, LocalEnd):
            await self.serve_client(end, first)
        elif first:
            try:
                await self.serve_session(end, first)
            except Failure as failure:
                end.send(Frame(Kind.DATA, 2, f'{str(failure).strip()}\n'.encode()))
                end.send(Frame(Kind.EXIT, 2))
        end.close()

    async def serve_session(self, end: End, first: Frame) -> None:
        verb, _, name = first.data.decode(errors='replace').partition(' ')
        program = 'on'
        if verb == 'power':
            program, (name, _, state) = verb, name.rpartition(' ')
        machine = self.machines.get(name)
        if not machine:
            raise Failure(f'{program}: there is no machine {name[:100]}')
        if verb == 'power':
            await self.switch_power(machine, state)
            end.send(Frame(Kind.EXIT, 0))
        elif machine.port and machine.port.greeted.is_set():
            server = machine.port.open()
            server.send(first)
            await splice(end, server)
        else:
            raise Failure(f'on: machine {name} is off')

    async def switch_power(self, machine: Machine, state: str) -> None:
        if state == 'on':
            await machine.power_on()
        elif state != 'off':
            raise Failure('usage: power MACHINE off|on')
        elif machine.number == 1:
            raise Failure(f'power: the command itself runs on machine {machine.name}')
        else:
            machine.power_off()

    def verdict(self, starts: dict[str, int]) -> Frame:
        """Says whether a kernel has failed since its log had the length in starts."""
        for machine in self.machines.values():
            if warnings := machine.log.warnings(starts.get(machine.name, 0)):
                return control(warnings=warnings, failure=f"{machine.title}'s kernel logged a "
                                                          f'warning: see {machine.log.path}')
            if machine.has_failed():
                return control(failure=f'{machine.title} stopped early: see {machine.log.path}')
        return control()

    async def end_job(self, job: int) -> None:
        async def end_on(machine: Machine) -> None:
            if machine.port and machine.port.greeted.is_set():
                server = machine.port.open()
                server.send(Frame(Kind.OPEN, job, b'end'))
                await asyncio.wait_for(server.receive(), SCRIPT_SECONDS)

        # A job whose processes do not die is not used again.
        with contextlib.suppress(asyncio.TimeoutError):
            if job:
                await self.on_each(end_on)
            self.free_jobs.put_nowait(job)

    async def serve_client(self, client: End, first: Frame) -> None:
        if first.message()['do'] == 'stop':
            self.stopping.set()
            # The connection ends with this process.
            await client.receive()
            return
        await self.ready.wait()
        job = await self.free_jobs.get()
        starts = {name: each.log.size() for name, each in self.machines.items() if job}
        client.send(control(job=job, machine=self.plan.machine_names[0],
                            environment=self.plan.environment(),
                            defaults=site_files.settings(self.plan)))
        while (frame := await client.receive()) and frame.message()['do'] == 'run':
            try:
                command = frame.message()['command']
                await self.on_each(lambda machine: machine.run(*command, seconds=SCRIPT_SECONDS))
                client.send(control())
            except Failure as failure:
                client.send(control(failure=str(failure)))
        await self.end_job(job)
        client.send(self.verdict(starts))

    async def serve_starter(self, starter: End) -> None:
        try:
            await self.start()
            starter.send(self.verdict({}))
        except (Failure, OSError) as failure:
            starter.send(control(failure=str(failure)))
        except Exception:
            starter.send(control(failure=traceback.format_exc()[-4000:]))

    async def await_starter(self, starter: End) -> None:
        if not await starter.receive():
            self.stopping.set()

    async def supervise(self, listener: socket.socket, lifeline: socket.socket) -> None:
        """The lifeline tells the first client that the guest is ready. Any frame on it means
        "keep", and its end before that means "stop"."""
        starter = LocalEnd(lifeline)
        asyncio.get_running_loop().add_reader(
            listener, lambda: self.accept(LocalEnd(listener.accept()[0])))
        starting = in_background(self.serve_starter(starter))
        in_background(self.await_starter(starter))
        await self.stopping.wait()
        starting.cancel()
        await self.stop()


def main(plan: Plan, folder: Path, listener: socket.socket, lifeline: socket.socket,
         last_words: Callable[[], None]) -> None:
    async def live() -> None:
        try:
            await Supervisor(plan, folder).supervise(listener, lifeline)
        finally:
            last_words()

    asyncio.run(live())
