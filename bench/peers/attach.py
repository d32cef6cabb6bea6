#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""attach.py OBJECT [TRACEPOINT...]: keep the programs of a BPF object file attached until a signal comes.

Each is attached to all the tracepoints or, without any, to the one that its section names.
"""
import ctypes
import signal
import sys


def attach(path: str, tracepoints: list[str]) -> None:
    libbpf = ctypes.CDLL("libbpf.so.1")
    for function in (libbpf.bpf_object__open, libbpf.bpf_object__next_program, libbpf.bpf_program__attach,
                     libbpf.bpf_program__attach_raw_tracepoint):
        function.restype = ctypes.c_void_p

    bpf_object = ctypes.c_void_p(libbpf.bpf_object__open(path.encode()))
    if not bpf_object or libbpf.bpf_object__load(bpf_object):
        sys.exit(f"cannot load {path}")
    program = ctypes.c_void_p()
    while program := ctypes.c_void_p(libbpf.bpf_object__next_program(bpf_object, program)):
        links = [libbpf.bpf_program__attach_raw_tracepoint(program, name.encode()) for name in tracepoints]
        if not all(links or [libbpf.bpf_program__attach(program)]):
            sys.exit(f"cannot attach {path}")


if __name__ == "__main__":
    attach(sys.argv[1], sys.argv[2:])
    signal.pause()
