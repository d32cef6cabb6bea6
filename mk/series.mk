# SPDX-License-Identifier: GPL-2.0
#
# The patches to mail. series/ says what goes into which.

## SIGNOFF=1             sign off the patches of "make series"
## PATCHES=REGEX         the patches that "make check-series" checks, such as ^05-lock
## CHECKS=...            and which of "style proof build tests" it runs
## STOP_AFTER=SECONDS    when it stops; the next run goes on from there
SERIES := build/series/$(base_name)
series_work := build/$(base_name)-series
CHECK_SERIES = scripts/check-series.sh $(SERIES) $(PRISTINE) $(SRC) $(series_work)

# Our directories, and the tests that include tests.h, are compiled again and again, so without
# optimization. The base's other objects come from ccache, and lose their debug info when linked.
series_cflags := $$(if $$(filter util/profile% util/lock% util/kwork% tests%, \
	$$(patsubst ./%,%,$$(dir))),-O0 -g0 -U_FORTIFY_SOURCE)
series_flags := -k 'CFLAGS_perf-util=$(series_cflags)' 'CFLAGS_perf-test=$(series_cflags)' 'LD=ld -S'

.PHONY: series check-series test-series check-lean

series: tree ## write the series and their cover letters to build/series/BASE
	$(call need,git)
	@scripts/series.py $(if $(filter 1,$(SIGNOFF)),--signoff) $(PRISTINE) $(SERIES) $(LAYERS)

check-series: series ## checkpatch and a build after each patch, the tests after each series
	$(call need,perl $(TEST_PACKAGES))
	@$(CHECK_SERIES) $(call perf_make,$(series_work)) $(series_flags) $(CURDIR)/$(series_work)/obj/perf

TEST_STEPS += test-series
test-series: series
	@$(CHECK_SERIES)

check-lean: ## build without BPF skeletons and without libtraceevent, and try both
	@$(MAKE) FLAVOR=nobpf all
	@$(MAKE) FLAVOR=notraceevent all
	@scripts/check-lean.sh build/$(base_name)-{nobpf,notraceevent}/perf
