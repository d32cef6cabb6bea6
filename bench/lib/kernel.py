# SPDX-License-Identifier: GPL-2.0
"""The kernel's own accounts of BPF programs and maps."""
import contextlib
import ctypes
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

CLONE_NEWNS = 0x20000
MS_REC_PRIVATE = 0x4000 | 0x40000
BPF_STATS_RUN_TIME = 0
PROG_INFO_NAME = slice(64, 80)  # struct bpf_prog_info


@dataclass(frozen=True)
class Program:
    event: str  # its tracepoint or, where no link tells that, its name
    runs: int
    ns: int


def must(result: int, what: str) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{what}: {os.strerror(ctypes.get_errno())}")
    return result


def libbpf() -> ctypes.CDLL:
    return ctypes.CDLL("libbpf.so.1", use_errno=True)


def mount_private_tracefs() -> None:
    """Stock perf kwork, perf lock record and bpftrace need it."""
    if Path("/sys/kernel/tracing/events").is_dir():
        return
    libc = ctypes.CDLL(None, use_errno=True)
    must(libc.unshare(CLONE_NEWNS), "unshare")
    must(libc.mount(None, b"/", None, MS_REC_PRIVATE, None), "making the mounts private")
    must(libc.mount(b"nodev", b"/sys/kernel/tracing", b"tracefs", 0, None), "mounting tracefs")


@contextlib.contextmanager
def timing_programs() -> Iterator[None]:
    """Have the kernel count run_time_ns meanwhile. That adds two clock reads to each run."""
    descriptor = must(libbpf().bpf_enable_stats(BPF_STATS_RUN_TIME), "BPF_ENABLE_STATS")
    try:
        yield
    finally:
        os.close(descriptor)


def parse_fdinfo(text: str) -> list[dict[str, str]]:
    """The fields of each descriptor, from any number of fdinfo files."""
    descriptors: list[dict[str, str]] = []
    for line in text.splitlines():
        name, _, value = line.partition(":")
        if name == "pos":
            descriptors.append({})
        if descriptors:
            descriptors[-1][name] = value.strip()
    return descriptors


def descriptors_of(pid: int) -> list[dict[str, str]]:
    texts = []
    for path in Path(f"/proc/{pid}/fdinfo").iterdir():
        with contextlib.suppress(FileNotFoundError):
            texts.append(path.read_text())
    return parse_fdinfo("".join(texts))


def program_name(program_id: int) -> str:
    descriptor = must(libbpf().bpf_prog_get_fd_by_id(program_id), "BPF_PROG_GET_FD_BY_ID")
    info = ctypes.create_string_buffer(PROG_INFO_NAME.stop)
    libbpf().bpf_obj_get_info_by_fd(descriptor, info, ctypes.byref(ctypes.c_uint32(len(info))))
    os.close(descriptor)
    return info.raw[PROG_INFO_NAME].rstrip(b"\0").decode()


def programs_of(pid: int) -> dict[str, Program]:
    """The programs that a process has loaded, by their ids."""
    descriptors = descriptors_of(pid)
    events = {d["prog_id"]: d["tp_name"] for d in descriptors if "tp_name" in d and "prog_id" in d}
    return {d["prog_id"]: Program(events.get(d["prog_id"]) or program_name(int(d["prog_id"])),
                                  int(d["run_cnt"]), int(d["run_time_ns"]))
            for d in descriptors if "run_cnt" in d}


def bpf_bytes(descriptors: list[dict[str, str]]) -> int:
    """The memory of the maps and programs among them."""
    objects = {(d.get("map_id"), d.get("prog_id")): int(d["memlock"]) for d in descriptors if "memlock" in d}
    return sum(objects.values())
