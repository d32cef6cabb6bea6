# SPDX-License-Identifier: GPL-2.0
"""Write a small perf.data with known waits and work, the same bytes on every machine."""
from struct import pack

MS = 1_000_000
KERNEL = 0xffffffff81000000
KALLSYMS = "".join(f"{KERNEL + 0x1000 * i:x} T {name}\n"
                   for i, name in enumerate(["_stext", "takes_lock", "does_work", "_etext"]))
# IP, TID, TIME, CALLCHAIN, CPU, RAW and IDENTIFIER
SAMPLE_TYPE = 0x1 | 0x2 | 0x4 | 0x20 | 0x80 | 0x400 | 0x10000
LCB_F_WRITE = 4
CONTEXT_KERNEL, CONTEXT_USER = 2**64 - 128, 2**64 - 512

# Each field takes eight bytes, after the eight that all events have.
EVENTS = {
    "lock:contention_begin": ["lock_addr", "flags"],
    "lock:contention_end": ["lock_addr", "ret"],
    "irq:softirq_raise": ["vec"],
    "irq:softirq_entry": ["vec"],
    "irq:softirq_exit": ["vec"],
    "workqueue:workqueue_execute_start": ["work", "function"],
    "workqueue:workqueue_execute_end": ["work"],
}
IDS = {name: i + 1 for i, name in enumerate(EVENTS)}


def padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % 8)


def sized(text: str) -> bytes:
    return pack("<Q", len(text)) + text.encode()


def string(text: str) -> bytes:
    data = padded(text.encode() + b"\0")
    return pack("<I", len(data)) + data


def event_format(event: str) -> str:
    fields = [("unsigned short common_type", 0, 2), ("unsigned char common_flags", 2, 1),
              ("int common_pid", 4, 4)]
    fields += [(f"u64 {name}", 8 + 8 * i, 8) for i, name in enumerate(EVENTS[event])]
    lines = [f"\tfield:{name};\toffset:{at};\tsize:{size};\tsigned:0;\n" for name, at, size in fields]
    return (f"name: {event.split(':')[1]}\nID: {IDS[event]}\nformat:\n{''.join(lines[:3])}\n"
            f"{''.join(lines[3:])}\nprint fmt: \"%s\", "
            f"__print_flags(REC->{EVENTS[event][0]} / 2, \"|\", {{ (1U << 0), \"A\" }})\n")


def tracing_data() -> bytes:
    page = "".join(f"\tfield: u64 {name};\toffset:{8 * i};\tsize:8;\tsigned:0;\n"
                   for i, name in enumerate(["timestamp", "commit", "overwrite", "data"]))
    printk = f'{KERNEL:#x} : "text"\n'.encode()
    data = b"\x17\x08Dtracing0.6\0" + pack("<BBI", 0, 8, 4096)
    data += b"header_page\0" + sized(page) + b"header_event\0" + sized("#\n")
    data += pack("<II", 0, len(EVENTS))
    for event in EVENTS:
        data += event.split(":")[0].encode() + b"\0" + pack("<I", 1) + sized(event_format(event))
    return data + pack("<II", 0, len(printk)) + printk + sized("1 init\n")


def attr(event: str, size: int) -> bytes:
    """A tracepoint with a period of 1 and sample_id_all."""
    return pack("<IIQQQQQ", 2, size, IDS[event], 1, SAMPLE_TYPE, 0, 1 << 18).ljust(size, b"\0")


def record(kind: int, body: bytes, misc: int = 0) -> bytes:
    return pack("<IHH", kind, misc, 8 + len(padded(body))) + padded(body)


def side_band(kind: int, ms: int, body: bytes, misc: int = 2) -> bytes:
    return record(kind, padded(body) + pack("<iiQQQ", 0, 0, ms * MS, 0, 1), misc)


def comm(ms: int, pid: int, tid: int, name: str, is_exec: bool = False) -> bytes:
    return side_band(3, ms, pack("<ii", pid, tid) + name.encode() + b"\0", is_exec << 13)


def task(kind: int, ms: int, pid: int, tid: int) -> bytes:
    return side_band(kind, ms, pack("<iiiiQ", pid, pid, tid, pid, ms * MS))


def mmap2(ms: int, pid: int, start: int, path: str) -> bytes:
    return side_band(10, ms, pack("<iiQQQIIQQII", pid, pid, start, 0x1000, 0, 8, 1, ms, 0, 5, 2) +
                     path.encode() + b"\0")


def sample(event: str, ms: int, tid: int, *fields: int, released: bool = False) -> bytes:
    """A thread of process 100. Once it has been released, the kernel gives -1 for its ids."""
    chain = [CONTEXT_KERNEL, KERNEL + 0x1010, CONTEXT_USER, 0x400010]
    raw = pack(f"<HBBi{len(fields)}Q4x", IDS[event], 0, 0, tid, *fields)
    ids = (-1, -1) if released else (100, tid)
    return record(9, pack(f"<QQiiQQQ{len(chain)}QI", IDS[event], KERNEL, *ids, ms * MS, 0,
                          len(chain), *chain, len(raw)) + raw, 1)


def wait(ms: int, length: int, tid: int, released: bool = False) -> bytes:
    return (sample("lock:contention_begin", ms, tid, 0x1000, LCB_F_WRITE, released=released) +
            sample("lock:contention_end", ms + length, tid, 0x1000, 0, released=released))


def records() -> bytes:
    fork, leave, vdso = 7, 4, 0x7000000
    kernel = pack("<iiQQQ", -1, 0, KERNEL, 0x3000, KERNEL) + b"[kernel.kallsyms]_stext\0"
    return b"".join([
        side_band(1, 0, kernel, 1),
        comm(1, 100, 100, "before"), mmap2(2, 100, 0x400000, "/no/first"), mmap2(3, 100, vdso, "[vdso]"),
        wait(10, 1, 100),
        # In the middle of exec(), the user registers are still those of the first program.
        comm(20, 100, 100, "during", is_exec=True), mmap2(21, 100, 0x400000, "/no/second"),
        wait(22, 2, 100),
        mmap2(25, 100, vdso, "[vdso]"), comm(26, 100, 100, "after"),
        wait(30, 4, 100),
        task(fork, 40, 100, 101), comm(41, 100, 101, "leaver"), task(leave, 42, 100, 101),
        wait(50, 8, 101), wait(60, 16, 101, released=True),
        sample("irq:softirq_raise", 80, 100, 1), sample("irq:softirq_entry", 81, 100, 1),
        sample("irq:softirq_exit", 83, 100, 1),
        sample("workqueue:workqueue_execute_start", 90, 100, 0x2000, KERNEL + 0x2000),
        sample("workqueue:workqueue_execute_end", 93, 100, 0x2000),
        record(68, b""),  # FINISHED_ROUND
    ])


# By thread and first user frame, and by work item: the total milliseconds
WAITS = {("before", "first+0x10"): 1, ("during", "0x400010"): 2, ("after", "second+0x10"): 4,
         ("leaver", "second+0x10"): 24}
WORK = [2, 3]

FEATURES = {
    3: string("seed"), 4: string("6.12.0"), 6: string("x86_64"), 7: pack("<II", 1, 1),
    11: pack("<I", 1) + string("perf"),  # the command line
    13: 2 * (pack("<I", 1) + string("0")) + pack("<II", 0, 0),  # the CPUs' topology
    14: pack("<IIQQ", 1, 0, 1024, 512) + string("0"),  # the NUMA nodes
    16: pack("<II", 1, 2) + string("tracepoint"),  # the PMUs
}


def as_file(attr_size: int = 128) -> bytes:
    features = {1: tracing_data(), **FEATURES}
    ids = b"".join(pack("<Q", i) for i in IDS.values())
    attrs = b"".join(attr(event, attr_size) + pack("<QQ", 104 + 8 * i, 8) for i, event in enumerate(EVENTS))
    data, attrs_at = records(), 104 + len(ids)
    header = b"PERFILE2" + pack("<9Q24x", 104, attr_size + 16, attrs_at, len(attrs), attrs_at + len(attrs),
                                len(data), 0, 0, sum(1 << bit for bit in features))
    table, at = b"", attrs_at + len(attrs) + len(data) + 16 * len(features)
    for body in features.values():
        table += pack("<QQ", at, len(body))
        at += len(body)
    return header + ids + attrs + data + table + b"".join(features.values())


def as_stream() -> bytes:
    formats = padded(tracing_data())
    return b"".join([
        b"PERFILE2", pack("<Q", 16),
        *(record(64, attr(event, 128) + pack("<Q", IDS[event])) for event in EVENTS),
        *(record(80, pack("<Q", bit) + body) for bit, body in FEATURES.items()),
        record(66, pack("<I", len(formats))), formats, records()])
