# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The options of scripts/run. A wrong one is refused before anything is built or booted."""
import argparse
import pwd
import re
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import NoReturn

from places import Failure
from plan import HOST_NAMES, Link
from qemu import NICS

MAX_MACHINES = 8
MAX_CPUS = 64
MIN_MEMORY_MIB = 256
NUMBER = r'(\d{1,12}(?:\.\d{1,12})?) *'
RATES = {'bit': 1, 'kbit': 10 ** 3, 'mbit': 10 ** 6, 'gbit': 10 ** 9}
TIMES = {'us': 1, 'ms': 10 ** 3, 's': 10 ** 6}
SIZES = {'m': 1, 'mb': 1, 'mib': 1, 'g': 1024, 'gb': 1024, 'gib': 1024}
STATUSES = """The exit status is the command's, 124 if its time ran out, 125 for a wrong option or
if the guest failed or its kernel logged a warning, or 66 if --check found a mistake."""


class Parser(argparse.ArgumentParser):
    def __init__(self, name: str, description: str | None, epilog: str | None = None) -> None:
        super().__init__(name, '%(prog)s [OPTION...] -- COMMAND [ARGUMENT...]', description, epilog,
                         allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        raise Failure(f'{message}: see --help')

    def parse_with_command(self, words: list[str]) -> argparse.Namespace:
        """The command begins after "--", or at the first word that is no option."""
        self.add_argument('command', nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
        end = words.index('--') if '--' in words else len(words)
        asked, unknown = self.parse_known_args(words[:end])
        if unknown:
            self.error(f'there is no option {unknown[0]}')
        asked.command += words[end + (not asked.command):]
        return asked


def whole_number(least: int, most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not re.fullmatch(r'\d{1,9}', text, re.ASCII) or not least <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"'{text}' is not a number from {least} to {most}")
        return int(text)
    return parse


def quantity(text: str, units: dict[str, int], least: int, most: int, what: str) -> Decimal:
    match = re.fullmatch(NUMBER + '(.*)', text.strip().lower(), re.ASCII)
    if match and match[2] in units and least <= Decimal(match[1]) * units[match[2]] <= most:
        return Decimal(match[1]) * units[match[2]]
    raise argparse.ArgumentTypeError(f"'{text}' is not {what}")


def memory(text: str) -> int:
    return int(quantity(text, SIZES, MIN_MEMORY_MIB, 1 << 20,
                        f'a size from {MIN_MEMORY_MIB}M to 1024G, such as 4G'))


def link(text: str) -> Link:
    result = Link()
    for setting in text.split(','):
        name, _, value = setting.partition('=')
        match name.strip():
            case 'rate':
                result.bits_per_second = int(quantity(
                    value.removesuffix('/s'), RATES, 10 ** 4, 10 ** 11,
                    'a rate from 10kbit to 100gbit, such as 100mbit'))
            case 'delay':
                result.delay_us = int(quantity(value, TIMES, 0, 10 ** 7,
                                               'a delay of up to 10s, such as 5ms or 200us'))
            case 'loss':
                result.loss_percent = float(quantity(value, {'%': 1}, 0, 100,
                                                     'a loss of up to 100%, such as 0.5%'))
            case _:
                raise argparse.ArgumentTypeError(
                    f"'{setting}' is none of rate=RATE, delay=TIME and loss=SHARE")
    return result


def user(name: str) -> pwd.struct_passwd:
    try:
        return pwd.getpwnam(name)
    except KeyError:
        raise argparse.ArgumentTypeError(f"there is no user '{name}'") from None


def guest_name(name: str) -> str:
    if not re.fullmatch(r'\w[\w.-]{0,63}', name, re.ASCII):
        raise argparse.ArgumentTypeError(f"'{name}' is not a name of letters, digits and dashes")
    return name


def path(text: str) -> Path:
    if not text:
        raise argparse.ArgumentTypeError('it is empty')
    return Path(text)


def add_command_options(parser: Parser) -> list[argparse.Action]:
    add = parser.add_argument_group('the command').add_argument
    return [
        add('--check', action='store_true', help='run it under `xroce check`'),
        add('--gdb', action='store_true', help='run it under gdb'),
        add('--timeout', type=whole_number(0, 99999999), metavar='SECONDS',
            help='end it after this long (600, or never with --gdb; 0 for never)'),
        add('--user', type=user, metavar='NAME', help='run it as this user, not as root'),
    ]


def add_guest_options(parser: Parser) -> list[argparse.Action]:
    group = parser.add_argument_group('the guest')
    add = group.add_argument
    layout = group.add_mutually_exclusive_group().add_argument
    kernel = group.add_mutually_exclusive_group().add_argument
    return [
        layout('--two-hosts', action='store_true', help='hosts a and b, joined by two cables'),
        layout('--hosts', type=whole_number(1, len(HOST_NAMES)), metavar='N',
               help='hosts a, b, c and so on, on two switched rails'),
        layout('--machines', type=whole_number(1, MAX_MACHINES), metavar='N',
               help='the same, but each with a kernel of its own'),
        add('--nic', choices=NICS, help="the machines' network cards (virtio)"),
        add('--link', type=link, metavar='SETTINGS',
            help='any of rate=100mbit,delay=5ms,loss=1%%, for each direction'),
        add('--like', metavar='PROFILE', help="give the devices an adapter's limits, or a file's"),
        add('--set', action='append', metavar='SETTING=VALUE', help='change one of those'),
        add('--backup', action='store_true', help='give each host an automatic backup'),
        add('--balance', action='store_true', help='the same, with load on both rails'),
        add('--pcap', action='store_true', help='leave captures among the results'),
        add('--cpus', type=whole_number(1, MAX_CPUS), metavar='N', help='for each machine (2)'),
        add('--memory', type=memory, metavar='SIZE', help='for each machine (3G)'),
        kernel('--kernel', type=path,
               help='the folder of a kernel that you have built, or an installed release'),
        kernel('--debug-kernel', action='store_true', help='a kernel with KASAN and lockdep'),
        add('--results', type=path, metavar='FOLDER',
            help="gets the kernel's log, and what is left in $XROCE_RESULTS (build/run)"),
    ]


def parse(words: list[str]) -> argparse.Namespace:
    parser = Parser('run', 'Runs a command in a guest that has xroce devices.', STATUSES)
    for_command = add_command_options(parser)
    for_guest = add_guest_options(parser)
    add = parser.add_argument_group('a kept guest').add_mutually_exclusive_group().add_argument
    add('--start', type=guest_name, metavar='NAME', help='boot a guest, and leave it running')
    add('--in', type=guest_name, metavar='NAME', dest='kept', help='run the command in that guest')
    add('--stop', type=guest_name, metavar='NAME', help='stop that guest')
    asked = parser.parse_with_command(words)

    for option, given, others in (('--start', asked.start, for_command),
                                  ('--in', asked.kept, for_guest),
                                  ('--stop', asked.stop, for_command + for_guest)):
        for other in others:
            if given and getattr(asked, other.dest) is not other.default:
                parser.error(f'{other.option_strings[0]} does not go with {option}')
    if asked.command and (asked.start or asked.stop):
        parser.error(f'{"--start" if asked.start else "--stop"} takes no command')
    if not (asked.command or asked.start or asked.stop):
        parser.error('name a command')
    if asked.nic and not asked.machines:
        parser.error('--nic needs --machines')
    for option in ('link', 'backup', 'balance'):
        if getattr(asked, option) and not (asked.two_hosts or asked.hosts or asked.machines):
            parser.error(f'--{option} needs --two-hosts, --hosts or --machines')
    return asked
