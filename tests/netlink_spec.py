#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""netlink_spec.py KERNEL-SOURCE: checks uapi/netlink/xroce.yaml against the kernel's schema,
against the header, and against the driver's policy and permissions."""
import re
import subprocess
import sys
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, f"{sys.argv[1]}/tools/net/ynl")
from lib import SpecFamily  # noqa: E402

HEADER = Path("uapi/rdma/xroce-netlink.h").read_text()
DRIVER = Path("drivers/infiniband/sw/xroce/netlink/family.c").read_text()


def c_name(prefix, name):
    return (prefix + name).upper().replace("-", "_")


def constants(spec):
    yield "XROCE_GENL_VERSION", spec["version"]
    for definition in spec["definitions"]:
        if definition["type"] == "const":
            yield c_name("xroce-", definition["name"]), definition["value"]
            continue
        for entry in spec.consts[definition["name"]].entries.values():
            yield c_name(definition["name-prefix"], entry.name), entry.value
    for attrs in spec.attr_sets.values():
        for attr in attrs.attrs.values():
            prefix = "rdma-nldev-attr-" if attr.value == 0 else attrs.yaml["name-prefix"]
            yield c_name(prefix, attr.name), attr.value
    for command in spec.msgs.values():
        yield c_name("xroce-cmd-", command.name), command.value


def check_header(spec):
    values = dict(constants(spec))
    source = "#include <rdma/rdma_netlink.h>\n#include <rdma/xroce-netlink.h>\n"
    for name, value in values.items():
        source += f'_Static_assert({name} == {value}, "the spec has {name} = {value}");\n'
    subprocess.run(["cc", "-xc", "-fsyntax-only", "-Iuapi", "-"], input=source, text=True,
                   check=True)
    unnamed = {"XROCE_GENL_NAME", "XROCE_A_MAX", "XROCE_A_UNSPEC", "XROCE_CMD_UNSPEC"}
    missing = set(re.findall(r"\bXROCE_\w+", HEADER)) - set(values) - unnamed
    assert not missing, f"the spec lacks {missing}"
    assert f'XROCE_GENL_NAME\t\t"{spec.name}"' in HEADER


def check_driver(spec):
    policy = dict(re.findall(r"\[(XROCE_A_\w+)\]\s*= (.*)", DRIVER))
    commands = dict(re.findall(r"\.cmd = (\w+), (.*)", DRIVER))
    types = {"string": "NLA_NUL_STRING", "binary": "_LEN("}
    accepted = set()
    for op in spec.msgs.values():
        if "event" in op:
            continue
        entry = commands.pop(c_name("xroce-cmd-", op.name))
        assert (".dumpit" in entry) == ("dump" in op), f"{op.name} is a dump on one side only"
        assert ("GENL_ADMIN_PERM" in entry) == ("flags" in op), f"{op.name}: permissions differ"
        for name in op["dump" if "dump" in op else "do"]["request"]["attributes"]:
            kind = op.attr_set[name]["type"]
            accepted.add(c_name("xroce-a-", name))
            assert types.get(kind, c_name("nla-", kind)) in policy[c_name("xroce-a-", name)], \
                f"the driver does not take {name} as {kind}"
    assert accepted == set(policy), f"no request of the spec has {set(policy) - accepted}"


family = SpecFamily("uapi/netlink/xroce.yaml",
                    f"{sys.argv[1]}/Documentation/netlink/genetlink-legacy.yaml")
check_header(family)
check_driver(family)
