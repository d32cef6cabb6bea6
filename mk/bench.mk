# SPDX-License-Identifier: GPL-2.0
#
# The benchmark: our perf beside stock perf and other tracers.

## CASES=... RUNS=N      what "make bench" measures, and how often (bench/run.py --help)
.PHONY: bench bench-peers bench-arm64

packages_arm64-stock = $(packages_arm64)
flags_arm64-stock = $(flags_arm64)
lacks_arm64-stock = $(lacks_stock)

build/floor.bpf.o build/clock.bpf.o: build/%.bpf.o: bench/peers/%.bpf.c | all
	@clang -g -O2 -Wall -Werror --target=bpf -I$(OBJ)/libbpf/include \
		-idirafter /usr/include/$$(gcc -dumpmachine) -c $< -o $@

bench-peers: guest-tools build/floor.bpf.o build/clock.bpf.o
	$(call need,python3 jq libbpf1 bpftrace libbpf-tools stress-ng iproute2)
	@$(MAKE) stock BASE=6.12 LINUX=
	@$(MAKE) stock BASE=mainline LINUX=

bench: all bench-peers ## measure costs against stock perf (as root; about 15 minutes)
	@set -f; bench/run.py --perf $(TREE)/perf $(if $(RUNS),--runs $(RUNS)) $(CASES)

bench-arm64: ## the cost by caller against stock perf in an arm64 guest (two cross builds)
	@$(MAKE) arm64 BASE=mainline LINUX=
	@$(MAKE) FLAVOR=arm64-stock all BASE=mainline LINUX=
	@bench/run.py guest-arm64
