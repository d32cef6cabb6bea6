# SPDX-License-Identifier: GPL-2.0
#
# The output formats in their real consumers, and the fuzzers for what we read.

## FUZZ_SECONDS=60       how long "make fuzz" runs each of its two fuzzers
## FUZZ_DATA=FILE...     small recordings, as more seeds for it
FUZZ_SECONDS ?= 60

CONSUMERS := build/consumers
CONSUMER_PACKAGES := chromium fonts-dejavu-core golang-go curl iproute2 systemd

.PHONY: test-consumers fuzz test-fuzz test-newer-data

# Installing these would start servers on all of the machine's addresses; they are only unpacked.
$(CONSUMERS)/.unpacked:
	@rm -rf $(CONSUMERS) && mkdir -p $(CONSUMERS)
	@cd $(CONSUMERS) && apt-cache show prometheus &>/dev/null || apt-get -qq update
	@cd $(CONSUMERS) && apt-get -qq -o APT::Sandbox::User=$$(id -un) download \
		prometheus prometheus-node-exporter $$(apt-cache pkgnames promtool)
	@cd $(CONSUMERS) && for deb in *.deb; do dpkg-deb -x $$deb . && rm $$deb || exit; done
	@touch $@

# Debian ships flamegraph.pl only inside a Perl profiler.
$(CONSUMERS)/usr/bin/flamegraph.pl: $(CONSUMERS)/.unpacked
	@cd $(CONSUMERS) && apt-get -qq -o APT::Sandbox::User=$$(id -un) download libdevel-nytprof-perl
	@cd $(CONSUMERS) && dpkg-deb -x libdevel-nytprof-perl_*.deb . && rm libdevel-nytprof-perl_*.deb
	@install -D $(CONSUMERS)/usr/share/perl5/Devel/NYTProf/flamegraph.pl $@

TEST_STEPS += test-consumers
test-consumers: $(CONSUMERS)/usr/bin/flamegraph.pl
test-consumers: all $(CONSUMERS)/.unpacked ## HTML in Chromium, pprof in Go, metrics in Prometheus
	$(call need,$(TEST_PACKAGES) $(CONSUMER_PACKAGES))
	@PATH=$(CURDIR)/$(CONSUMERS)/usr/bin:$$PATH KWAIT_UNITS=$(CURDIR)/contrib \
		scripts/perf-test.sh $(TREE)/perf 'profiles in their consumers'

FUZZ := build/fuzz
fuzz_top = $(TREE)/src/tools
fuzz_ours := tests/profile/fuzz.c util/lock/schema.c util/lock/stuck/list.c util/lock/stuck/chain.c \
	$(patsubst tools/perf/%,%,$(filter-out %/compat.c %/json-none.c %/run.c %/trace.c %/workload.c, \
		$(wildcard $(addprefix tools/perf/util/profile/,*.c cmd/*.c format/*.c source/saved/*.c \
			source/cpus.c source/clock.c))))
fuzz_base := util/hashmap.c util/strbuf.c util/levenshtein.c util/time-utils.c util/rlimit.c \
	../lib/string.c ../lib/ctype.c ../lib/vsprintf.c ../lib/zalloc.c ../lib/str_error_r.c
fuzz_flags = -std=gnu11 -O1 -g -w -D_GNU_SOURCE -DHAVE_ZLIB_SUPPORT -ffunction-sections -fdata-sections \
	$(addprefix -I,. util util/include ../include ../include/uapi ../lib ../lib/perf/include \
		../arch/$(fuzz_arch)/include ../arch/$(fuzz_arch)/include/uapi)
fuzz_arch = $(subst aarch64,arm64,$(subst x86_64,x86,$(shell uname -m)))
fuzz_sanitize := -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all

$(FUZZ)/fuzzer: $(addprefix tools/perf/,$(fuzz_ours)) $(wildcard tools/perf/util/profile/*.h) | all
	$(call need,libclang-rt-dev)
	@mkdir -p $(FUZZ)/obj $(FUZZ)/corpus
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
	testing/fuzz-data.py --seconds $(FUZZ_SECONDS) $(TREE)/perf $(FUZZ) $(FUZZ_DATA)

# The same inputs each time, so that the target does not rot and the test does not flake.
TEST_STEPS += test-fuzz
test-fuzz: $(FUZZ)/fuzzer all
	@testing/fuzz-data.py --runs 200 $(TREE)/perf $(FUZZ)
	@if $(fuzz_run) $(fuzz_seeds)/* &>$(FUZZ)/log; then echo 'ok the fuzzer runs its seeds'; \
	else cat $(FUZZ)/log; echo 'FAILED the fuzzer runs its seeds'; exit 1; fi

TEST_STEPS += test-newer-data
test-newer-data: all ## read what the mainline base's perf records
	@$(MAKE) BASE=mainline LINUX= all
	@KWAIT_RECORDERS=$(CURDIR)/build/mainline/perf $(private) scripts/perf-test.sh $(TREE)/perf \
		'in each form of perf.data'
