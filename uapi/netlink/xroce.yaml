# SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR Linux-OpenIB)
name: xroce
protocol: genetlink-legacy
uapi-header: rdma/xroce-netlink.h
c-family-name: xroce-genl-name
c-version-name: xroce-genl-version
version: 1
kernel-policy: global

doc: |
  The commands of the xroce driver that the RDMA core's own netlink family has no room for.
  Devices are removed with RDMA_NLDEV_CMD_DELLINK.

definitions:
  - {type: const, name: max-ports, value: 4}
  - {type: const, name: share-all, value: 1000000}
  - {type: const, name: max-delay, value: 60000000}
  - type: enum
    name: kind
    name-prefix: xroce-res-
    entries: [device, port, gid, fault, context, pd, cq, mr, srq, qp, xrcd, path]
  - type: enum
    name: action
    name-prefix: xroce-action-
    entries: [none, drop, duplicate, delay, corrupt, rnr, cut, mark, refuse, complete, speed]
  - type: enum
    name: operation
    name-prefix: xroce-operation-
    entries: [any, send, write, read, atomic, atomic-write, flush, ack, read-response, atomic-ack,
              cnp]

attribute-sets:
  - name: xroce
    name-prefix: xroce-a-
    enum-name: xroce-genl-attr
    attributes:
      - {name: device, type: string}
      - name: interface
        type: string
        multi-attr: true
        doc: Only the command add takes several.
      - {name: port, type: u32, doc: Ports count from 1.}
      - {name: enabled, type: u8, checks: {max: 1}}
      - {name: qpn, type: u32}
      - {name: num-qps, type: u32, doc: Connected QPs that have an alternate path or a backup.}
      - {name: num-armed, type: u32, doc: How many of those would survive a cut.}
      - name: peer
        type: binary
        checks: {exact-len: 16}
        display-hint: ipv6
        doc: The peer's address as a GID, in which IPv4 is mapped.
      - name: via
        type: binary
        checks: {exact-len: 16}
        display-hint: ipv6
        doc: The peer's address on the backup path.
      - name: from
        type: binary
        checks: {exact-len: 16}
        display-hint: ipv6
        doc: This host's address on the backup path.
      - {name: pad, type: pad}
      - {name: kind, type: u32, enum: kind}
      - {name: number, type: u32, doc: The object's number in dumps.}
      - {name: details, type: nest, nested-attributes: fields}
      - name: counters
        type: nest
        nested-attributes: fields
        doc: A port's counters that are not 0.
      - {name: pid, type: u32, doc: A rule's process or an owner that the reader can see.}
      - {name: module, type: string, doc: The owner if it is the kernel.}
      - name: openers
        type: binary
        sub-type: u32
        doc: The PIDs that have an XRC target or an XRC domain open.
      - {name: time, type: u64, doc: CLOCK_REALTIME in nanoseconds.}
      - {name: lost, type: u32, doc: Notices that did not fit since the last that did.}
      - {name: cqn, type: u32}
      - {name: srqn, type: u32, doc: The SRQ's number in dumps.}
      - {name: action, type: u32, enum: action}
      - {name: inbound, type: flag, doc: The rule is for received packets and not for sent ones.}
      - {name: after, type: u32, doc: This many packets pass first.}
      - {name: count, type: u32, doc: The rule ends after this many hits.}
      - {name: share, type: u32, doc: The chance of a hit out of share-all.}
      - {name: seed, type: u32}
      - {name: delay, type: u32, doc: In microseconds up to max-delay.}
      - {name: auto, type: flag, doc: The backup is for all peers and finds its paths itself.}
      - {name: balance, type: flag, doc: The backup spreads connections over its paths.}
      - name: profile
        type: binary
        checks: {min-len: 32}
        doc: A struct xroce_profile of rdma/xroce-profile.h. A shorter one gets the defaults.
      - {name: label, type: string, doc: That of a QP which need not exist yet.}
      - {name: operation, type: u32, enum: operation}
      - {name: opcode, type: u32, checks: {max: 255}, doc: The first byte of the BTH.}
      - {name: verb, type: u32, doc: An enum xroce_verb of rdma/xroce-inject.h.}
      - {name: errno, type: u32, checks: {min: 1, max: 255}}
      - {name: status, type: u32, doc: One of the completion statuses of rdma/xroce-inject.h.}
      - {name: speed, type: u32, doc: In Mbit/s.}
  - name: fields
    name-prefix: rdma-nldev-attr-driver-
    doc: |
      Named values, encoded as in RDMA_NLDEV_ATTR_DRIVER. Each is a string with the name, followed
      by a string or a number with the value. docs/reference.md lists the names.
    attributes:
      - {name: pad, type: pad, value: 0}
      - {name: string, type: string, multi-attr: true, value: 54}
      - {name: u32, type: u32, multi-attr: true, value: 57}
      - {name: u64, type: u64, multi-attr: true, value: 59}

operations:
  name-prefix: xroce-cmd-
  enum-name: xroce-genl-command
  list:
    - name: add
      doc: Make a device with one port for each interface, in order.
      attribute-set: xroce
      flags: [admin-perm]
      do:
        request: {attributes: [device, interface, profile]}
    - name: port-set
      doc: Take a port down, or let it follow its interface again.
      attribute-set: xroce
      flags: [admin-perm]
      do:
        request: {attributes: [device, port, enabled]}
    - name: port-attach
      doc: Give a port that has lost its interface another one.
      attribute-set: xroce
      flags: [admin-perm]
      do:
        request: {attributes: [device, port, interface]}
    - name: migrate
      doc: Move an armed QP to its alternate path.
      attribute-set: xroce
      flags: [admin-perm]
      do:
        request: {attributes: [device, qpn]}
    - name: armed-get
      doc: Count the armed QPs of a device, or only the one that qpn names.
      attribute-set: xroce
      do:
        request: {attributes: [device, qpn]}
        reply: {attributes: [num-qps, num-armed]}
    - name: backup-add
      doc: |
        Give the connections to a peer a second path. The attributes from and balance are optional.
        With auto in place of the addresses and the port, do so for all peers.
      attribute-set: xroce
      flags: [admin-perm]
      do:
        request: &backup
          attributes: [device, peer, via, from, port, auto, balance]
    - name: backup-del
      doc: Remove a backup rule. It needs device, and peer or auto. Any path given must match.
      attribute-set: xroce
      flags: [admin-perm]
      do:
        request: *backup
    - name: backup-get
      doc: Dump the backup rules of one device, or of all if none is named.
      attribute-set: xroce
      dump:
        request: {attributes: [device]}
        reply: *backup
    - name: status-get
      doc: Dump a device with its injection rules, ports, GIDs, checked paths and objects.
      attribute-set: xroce
      dump:
        request: {attributes: [device]}
        reply: {attributes: [kind, number, details, counters, pid, module, openers]}
    - name: watch
      doc: |
        Have this socket sent notices of one device, or of all if none is named. A repeated
        request gets a notice that has nothing but lost.
      attribute-set: xroce
      do:
        request: {attributes: [device]}
    - name: notice
      doc: An event, a change of state or a migration. It is unicast to each watcher.
      attribute-set: xroce
      event:
        attributes: [lost, device, time, kind, number, pid, module, openers, details]
    - name: watch-end
      doc: The last message to a watcher, whose device or module has gone.
      attribute-set: xroce
      event:
        attributes: [lost]
    - name: fault-add
      doc: |
        Add an injection rule, in place of any that does the same to the same packets, calls or
        requests. Besides device and action, a delay needs delay, a refusal verb and errno, a
        completion status, and a speed speed.
      attribute-set: xroce
      flags: [admin-perm]
      do:
        request:
          attributes: [device, action, port, qpn, label, pid, inbound, operation, opcode, peer,
                       after, count, share, seed, delay, verb, errno, status, speed]
    - name: fail
      doc: Make one QP, CQ or SRQ fail, or the device if none is named.
      attribute-set: xroce
      flags: [admin-perm]
      do:
        request: {attributes: [device, qpn, cqn, srqn]}
    - name: fault-clear
      doc: |
        Remove the injection rules that have this port, QP, label and process. Without any, remove
        all, release the delayed packets, and revive a failed device.
      attribute-set: xroce
      flags: [admin-perm]
      do:
        request: {attributes: [device, port, qpn, label, pid]}
    - name: fault-get
      doc: Dump only a device and its injection rules.
      attribute-set: xroce
      dump:
        request: {attributes: [device]}
        reply: {attributes: [kind, number, details]}
