# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Makes a guest's initramfs: the agent, the modules it needs, and a layer for the host's files."""
import os
import re
import stat
import subprocess
from pathlib import Path, PurePath
from typing import BinaryIO

import site_files
from places import BUILD, SYSTEM_PATH, TOP, build_at_rest
from plan import Layout, Plan

MODULES = 'virtio_pci', 'virtio_console', '9pnet_virtio', '9p', 'overlay'
DECOMPRESSORS = {'.ko': ['cat'], '.xz': ['xz', '-dc'], '.zst': ['zstd', '-dc'],
                 '.gz': ['gzip', '-dc']}
LAYER = PurePath('/layer')


class Archive:
    """Writes the kernel's "newc" format. cpio(1) could not give files to root."""

    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self.folders = {PurePath('/')}

    def write(self, name: str, mode: int, data: bytes = b'', uid: int = 0, gid: int = 0) -> None:
        path = os.fsencode(name) + b'\0'
        fields = 0, mode, uid, gid, 1, 0, len(data), 0, 0, 0, 0, len(path), 0
        for part in b'070701' + b''.join(b'%08x' % each for each in fields) + path, data:
            self.file.write(part + bytes(-len(part) % 4))

    def add(self, path: PurePath, mode: int, data: bytes = b'') -> None:
        for folder in reversed(path.parents):
            if folder not in self.folders:
                self.add_folder(folder)
        self.write(str(path), mode, data)

    def add_folder(self, folder: PurePath) -> None:
        """A folder of the layer decides the owner and the mode of the one that it covers."""
        self.folders.add(folder)
        covered = '/' / Path(folder).relative_to(LAYER) if folder.is_relative_to(LAYER) else None
        if covered and covered.is_dir():
            own = covered.stat()
            self.write(str(folder), own.st_mode, uid=own.st_uid, gid=own.st_gid)
        else:
            self.write(str(folder), stat.S_IFDIR | 0o755)

    def lay(self, path: PurePath | str, mode: int, data: bytes) -> None:
        """Puts a file into the guest. A link on the way, such as /lib, must stay one."""
        path = Path(path)
        self.add(LAYER / path.parent.resolve().relative_to('/') / path.name, mode, data)


def output_of(*command: str | Path) -> bytes:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE,
                          env={'PATH': f'{os.environ["PATH"]}:{SYSTEM_PATH}'}).stdout


def add_agent(archive: Archive) -> None:
    init = BUILD / 'agent/init'
    archive.add(PurePath('/init'), stat.S_IFREG | 0o755, init.read_bytes())
    for library in re.findall(r'\s(/.*) \(0x', os.fsdecode(output_of('ldd', init))):
        archive.add(PurePath(library), stat.S_IFREG | 0o755, Path(library).read_bytes())


def add_modules(archive: Archive, plan: Plan) -> None:
    listing = output_of('modprobe', '-d', plan.kernel, '-S', plan.release, '-C', '/dev/null',
                        '--show-depends', '-a', *MODULES)
    paths = dict.fromkeys(re.findall(r'^insmod (.*\.ko[.a-z]*) ?$', os.fsdecode(listing), re.M))
    for number, path in enumerate(map(Path, paths)):
        archive.add(PurePath(f'/modules/{number:02}'), stat.S_IFREG | 0o644,
                    output_of(*DECOMPRESSORS[path.suffix], path))

    usual = Path('/lib/modules', plan.release)
    modules = (plan.kernel / usual.relative_to('/')).resolve()
    if modules != usual.resolve():
        archive.lay(usual, stat.S_IFLNK | 0o777, bytes(modules))


def add_programs(archive: Archive, plan: Plan) -> None:
    installed = BUILD / 'root'
    for file in installed.rglob('*'):
        path = '/' / file.relative_to(installed)
        if file.is_symlink():
            archive.lay(path, stat.S_IFLNK | 0o777, bytes(file.readlink()))
        elif file.is_file():
            archive.lay(path, file.stat().st_mode | 0o444, file.read_bytes())

    if plan.hosts:
        archive.lay('/usr/bin/on', stat.S_IFREG | 0o4755, (BUILD / 'agent/on').read_bytes())
        archive.lay('/usr/bin/ssh', stat.S_IFREG | 0o755,
                    (TOP / 'scripts/in-guest/ssh').read_bytes())
    if plan.layout is Layout.MACHINES:
        archive.lay('/usr/bin/power', stat.S_IFREG | 0o755, (BUILD / 'agent/power').read_bytes())


def make(path: Path, plan: Plan) -> None:
    with open(path, 'wb') as file:
        archive = Archive(file)
        with build_at_rest():
            add_agent(archive)
            add_programs(archive, plan)
        add_modules(archive, plan)
        for name, text in site_files.files(plan).items():
            archive.lay(name, stat.S_IFREG | 0o644, text.encode())
        archive.write('TRAILER!!!', 0)
