# SPDX-License-Identifier: GPL-2.0
#
# The benchmark: our perf beside stock perf and other tracers.

## CASES=... RUNS=N      what "make bench" measures, and how often (bench/run.py --help)
.PHONY: bench bench-peers

build/floor.bpf.o build/clock.bpf.o: build/%.bpf.o: bench/peers/%.bpf.c | all
	@clang -g -O2 -Wall -Werror --target=bpf -I$(OBJ)/libbpf/include \
		-idirafter /usr/include/$$(gcc -dumpmachine) -c $< -o $@

bench-peers: build/floor.bpf.o build/clock.bpf.o
	$(call need,python3 jq libbpf1 bpftrace libbpf-tools stress-ng iproute2)
	@$(MAKE) stock BASE=6.12 LINUX=
	@$(MAKE) stock BASE=mainline LINUX=

bench: all bench-peers ## measure costs against stock perf (as root; about 5 minutes)
	@set -f; bench/run.py --perf $(TREE)/perf $(if $(RUNS),--runs $(RUNS)) $(CASES)
