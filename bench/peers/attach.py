#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""attach.py OBJECT: keep all programs of a BPF object file attached until a signal comes."""
import ctypes
import signal
import sys


def attach(path: str) -> None:
    libbpf = ctypes.CDLL("libbpf.so.1")
    for function in (libbpf.bpf_object__open, libbpf.bpf_object__next_program, libbpf.bpf_program__attach):
        function.restype = ctypes.c_void_p

    bpf_object = ctypes.c_void_p(libbpf.bpf_object__open(path.encode()))
    if not bpf_object or libbpf.bpf_object__load(bpf_object):
        sys.exit(f"cannot load {path}")
    program = ctypes.c_void_p()
    while program := ctypes.c_void_p(libbpf.bpf_object__next_program(bpf_object, program)):
        if not libbpf.bpf_program__attach(program):
            sys.exit(f"cannot attach {path}")


if __name__ == "__main__":
    attach(sys.argv[1])
    signal.pause()
