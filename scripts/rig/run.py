# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""scripts/run: runs a command of the user's in a guest with xroce devices. See docs/run.md."""
import argparse
import os
import pwd
import shutil
import subprocess
import sys
from pathlib import Path

import client
import options
from places import BUILD, SYSTEM_PATH, TOP, Failure, flavour_of, initial_environment
from plan import Layout, Link, Plan

TIMED_OUT = 124
FAILED = 125
DEFAULT_SECONDS = 600
NOT_FROM_HOST = '/dev', '/proc', '/run', '/sys', '/out'
# These are meant for the command, not for xroce's own build.
BUILD_VARIABLES = 'PREFIX', 'LIBDIR', 'BUILD', 'CC', 'CFLAGS', 'CPPFLAGS', 'LDFLAGS', 'LD_PRELOAD'


def need(program: str, option: str) -> None:
    if not shutil.which(program, path=f'{os.environ.get("PATH", "")}:{SYSTEM_PATH}'):
        raise Failure(f'{option} needs {program}: install it')


def make_results(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Failure(f'cannot make {folder}: {error.strerror}') from None
    if not os.access(folder, os.W_OK):
        raise Failure(f'cannot write to {folder}')
    return folder.resolve()


def layout_of(asked: argparse.Namespace) -> tuple[Layout, int]:
    if asked.machines:
        return Layout.MACHINES, asked.machines
    if asked.hosts:
        return Layout.SWITCHED, asked.hosts
    return (Layout.CABLES, 2) if asked.two_hosts else (Layout.SINGLE, 0)


def profile_of(asked: argparse.Namespace) -> str:
    """Has the tool read the profile here, so that a wrong one boots no guest."""
    if asked.like is None and not asked.set:
        return ''
    like = 'xroce' if asked.like is None else asked.like
    read = subprocess.run([BUILD / 'xroce', 'profile', like, *(asked.set or [])],
                          stdout=subprocess.PIPE, text=True)
    if read.returncode:
        sys.exit(FAILED)
    return ' '.join(read.stdout.split())


def prepare(asked: argparse.Namespace) -> Plan:
    """Builds what the guest needs."""
    results = make_results(asked.results or BUILD / 'run')
    if asked.kernel:
        os.environ['XROCE_KERNEL'] = str(asked.kernel)
    kernel = 'debug' if asked.debug_kernel else 'stock'
    environment = {name: value for name, value in os.environ.items() if name not in BUILD_VARIABLES}
    if subprocess.run([TOP / 'scripts/build', kernel], env=environment,
                      stdin=subprocess.DEVNULL).returncode:
        sys.exit(FAILED)
    if asked.pcap and not asked.machines:
        need('tcpdump', '--pcap')
    layout, hosts = layout_of(asked)
    backup = 'auto balance' if asked.balance else 'auto' * asked.backup
    return Plan(flavour_of(kernel), results, layout, hosts, asked.cpus or 2, asked.memory or 0,
                asked.nic or 'virtio', asked.link or Link(), asked.pcap, backup,
                profile_of(asked), kept=bool(asked.start))


def environment_for(job: client.Job, user: pwd.struct_passwd, results: str) -> dict[str, str]:
    """The programs of RDMA_PREFIX come first, then the user's own, and then the guest's."""
    own, guests = initial_environment(), job.environment
    prefix = guests['RDMA_PREFIX']
    searched = {
        'PATH': [prefix and f'{prefix}/bin', own.get('PATH'), guests['PATH']],
        'LD_LIBRARY_PATH': [own.get('LD_LIBRARY_PATH'), guests.get('LD_LIBRARY_PATH')],
    }
    return job.defaults | own | {
        name: ':'.join(filter(None, parts)) for name, parts in searched.items() if any(parts)
    } | {'HOME': user.pw_dir, 'USER': user.pw_name, 'LOGNAME': user.pw_name,
         'XROCE_RESULTS': results}


def run_in(guest: client.Guest, asked: argparse.Namespace) -> int:
    user: pwd.struct_passwd = asked.user or pwd.getpwuid(0)
    seconds = asked.timeout if asked.timeout is not None else 0 if asked.gdb else DEFAULT_SECONDS
    command = ['xroce', 'check', '--'] * asked.check + ['gdb', '--args'] * asked.gdb + asked.command
    job = client.Job(guest)

    # Only root can write to the host's folder.
    results = f'/run/results{job.number}' if user.pw_uid else '/out'
    if user.pw_uid:
        job.on_each_machine('install', '-d', '-o', f'{user.pw_uid}', results)
    status = job.run(command, environment_for(job, user, results), seconds,
                     user=(user.pw_uid, user.pw_gid))
    if status is None:
        print(f'run: the command ran out of its {seconds} s', file=sys.stderr)
    try:
        if user.pw_uid:
            job.on_each_machine('sh', '-c', '[ ! -e $0 ] || { cp -dR $0/. /out && rm -r $0; }',
                                results)
    finally:
        job.finish()
    return TIMED_OUT if status is None else status


def main(words: list[str]) -> int:
    try:
        asked = options.parse(words)
        if asked.command and any(map(Path.cwd().is_relative_to, NOT_FROM_HOST)):
            raise Failure(f'the guest cannot see this folder: {Path.cwd()}')
        if asked.gdb:
            need('gdb', '--gdb')
        if asked.stop:
            client.Guest.find(asked.stop).stop()
            return 0
        if asked.kept:
            return run_in(client.Guest.find(asked.kept), asked)
        with client.boot(prepare(asked), asked.start) as guest:
            return run_in(guest, asked) if asked.command else 0
    except (Failure, OSError) as failure:
        print(f'run: {failure}', file=sys.stderr)
        return FAILED
