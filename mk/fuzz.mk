# SPDX-License-Identifier: GPL-2.0
#
# The fuzzers for what perf reads: profiles, option values and perf.data.

## FUZZ_SECONDS=60       how long "make fuzz" runs each of its two fuzzers
## FUZZ_DATA=FILE...     small recordings, as more seeds for it
FUZZ_SECONDS ?= 60

.PHONY: fuzz test-fuzz

FUZZ := build/fuzz
fuzz_top = $(TREE)/src/tools
fuzz_ours := tests/profile/fuzz.c \
	$(addprefix util/lock/,schema.c stuck/list.c stuck/chain.c why/list.c) \
	$(patsubst tools/perf/%,%,$(filter-out %/json-none.c %/run.c %/trace.c %/workload.c, \
		$(wildcard $(addprefix tools/perf/util/profile/,*.c cmd/*.c format/*.c source/saved/*.c \
			source/clock.c source/cpus.c source/interval.c source/span.c))))
fuzz_base := util/hashmap.c util/strbuf.c util/levenshtein.c util/time-utils.c util/rlimit.c \
	util/lock/wrappers.c util/rblist.c util/strlist.c ../lib/perf/lib.c ../lib/rbtree.c \
	../lib/string.c ../lib/ctype.c ../lib/vsprintf.c ../lib/zalloc.c ../lib/str_error_r.c
fuzz_flags = -std=gnu11 -O1 -g -w -D_GNU_SOURCE -DHAVE_ZLIB_SUPPORT -ffunction-sections -fdata-sections \
	$(addprefix -I,. util util/include ../include ../include/uapi ../lib ../lib/perf/include \
		../arch/$(fuzz_arch)/include ../arch/$(fuzz_arch)/include/uapi)
fuzz_arch = $(subst aarch64,arm64,$(subst x86_64,x86,$(shell uname -m)))
fuzz_sanitize := -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all

$(FUZZ)/fuzzer: $(addprefix tools/perf/,$(fuzz_ours)) $(wildcard tools/perf/util/profile/*.h) | all
	$(call need,libclang-rt-dev)
	@rm -rf $(FUZZ)/obj && mkdir -p $(FUZZ)/obj $(FUZZ)/corpus
	@echo '  CC      $@'
	@cd $(fuzz_top)/perf && printf '%s\n' $(fuzz_ours) $(fuzz_base) | xargs -P $(JOBS) -I @ sh -c \
		'clang $(fuzz_flags) $$(case " $(fuzz_ours) " in *" @ "*) echo $(fuzz_sanitize);; esac) \
		 -c @ -o $(CURDIR)/$(FUZZ)/obj/$$(echo @ | tr ./ __).o'
	@clang $(fuzz_sanitize) -Wl,--gc-sections -o $@ $(FUZZ)/obj/*.o $(OBJ)/libsubcmd/libsubcmd.a \
		-ljson-c -lz -lm

fuzz_run = $(FUZZ)/fuzzer -max_len=4096 -timeout=10 -artifact_prefix=$(FUZZ)/ \
	-dict=tools/perf/tests/profile/fuzz.dict
fuzz_seeds := tools/perf/tests/shell/profiles

fuzz: $(FUZZ)/fuzzer all ## fuzz the reading of profiles, option values and perf.data
	$(fuzz_run) -max_total_time=$(FUZZ_SECONDS) $(FUZZ)/corpus $(fuzz_seeds)
	testing/fuzz/damage.py --seconds $(FUZZ_SECONDS) $(TREE)/perf $(FUZZ) $(FUZZ_DATA)

# The same inputs each time, so that the target does not rot and the test does not flake.
TEST_STEPS += test-fuzz
test-fuzz: $(FUZZ)/fuzzer all
	@testing/fuzz/damage.py --runs 200 $(TREE)/perf $(FUZZ)
	@if $(fuzz_run) $(fuzz_seeds)/* &>$(FUZZ)/log; then echo 'ok the fuzzer runs its seeds'; \
	else cat $(FUZZ)/log; echo 'FAILED the fuzzer runs its seeds'; exit 1; fi
