# SPDX-License-Identifier: GPL-2.0
#
# A test step is a target that prints a line beginning with "ok", "FAILED" or
# "skipped" for each test. Other files add theirs to QUICK_STEPS or TEST_STEPS.

## TESTS=PATTERN...      the tests that "make test-perf" runs
TESTS ?= kwait 'kernel lock contention analysis' 'perf kwork tests'
# What differs between bases: the hooks, starting a workload, reading perf.data, and symbols.
BASE_TESTS := 'kwait: kwork rules' 'lock contention rules' 'table and formats' 'live and recorded' \
	'each form of perf.data' 'refuses bad options' 'columns and streams' 'names user frames' \
	'why tasks sleep' 'the course of a live trace'
SANITIZED_TESTS := 'kwait: .*(profile|rules|perf\.data)'

TEST_PACKAGES := e2fsprogs jq bpftool util-linux bsdutils mount procps zstd

# perf mounts tracefs when it needs it; that must not outlast the tests.
private = $(if $(filter 0,$(shell id -u)),unshare --mount --propagation private)

.PHONY: test test-all test-quick test-perf test-mainline test-upstream test-sanitized
.PHONY: test-newer-data test-scripts

steps = test-perf $(QUICK_STEPS) test-sanitized test-mainline test-upstream $(TEST_STEPS)

test: all ## each test at least once: both bases, sanitizers, guests (needs root)
	@BRIEF=1 scripts/run-steps.sh $(steps)

test-all: all ## the same, and the repetitions on the mainline base and in other guests
	@scripts/run-steps.sh $(steps)

test-quick: all ## the tests that run on this machine with this base (needs root)
	@scripts/run-steps.sh test-perf $(QUICK_STEPS)

test-perf: all
	$(call need,$(TEST_PACKAGES))
	@$(private) scripts/perf-test.sh $(TREE)/perf $(TESTS)

test-mainline:
	@$(MAKE) BASE=mainline LINUX= test-perf $(if $(BRIEF),TESTS="$(BASE_TESTS)")

test-upstream: ## run mainline's own, unchanged lock and kwork tests
	@$(MAKE) BASE=mainline LINUX= all
	@PATH=$(CURDIR)/build/mainline:$$PATH $(private) \
		testing/run-upstream build/base/mainline/tools/perf/tests/shell

test-sanitized: ## the unit tests and the perf.data paths under ASan and UBSan
	$(call need,$(TEST_PACKAGES))
	@$(MAKE) FLAVOR=asan all
	@$(private) scripts/sanitized-test.sh build/$(base_name)-asan/perf $(SANITIZED_TESTS)

TEST_STEPS += test-newer-data
test-newer-data: all ## read what the mainline base's perf records
	@$(MAKE) BASE=mainline LINUX= all
	@KWAIT_RECORDERS=$(CURDIR)/build/mainline/perf $(private) scripts/perf-test.sh $(TREE)/perf \
		'in each form of perf.data'

QUICK_STEPS += test-scripts
test-scripts: base
	$(call need,git)
	@scripts/tests/run.py
