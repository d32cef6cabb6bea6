# SPDX-License-Identifier: GPL-2.0
#
# The patches to mail. series/ says what goes into which.

## SIGNOFF=1             sign off the patches of "make series"
SERIES := build/series/$(base_name)
CHECK_SERIES = scripts/check-series.sh $(SERIES) $(PRISTINE) $(SRC) build/$(base_name)-series

.PHONY: series check-series test-series check-lean

series: tree ## write the patches and their cover letter to build/series/BASE
	$(call need,git)
	@scripts/series.py $(if $(filter 1,$(SIGNOFF)),--signoff) $(PRISTINE) $(SERIES) $(LAYERS)

check-series: all series ## apply the series; checkpatch and a build after each patch
	$(call need,perl)
	@$(CHECK_SERIES) $(call perf_make,build/$(base_name)-series) $(CURDIR)/build/$(base_name)-series/obj/perf

TEST_STEPS += test-series
test-series: series
	@$(CHECK_SERIES)

check-lean: ## build without BPF skeletons and without libtraceevent, and try both
	@$(MAKE) FLAVOR=nobpf all
	@$(MAKE) FLAVOR=notraceevent all
	@scripts/check-lean.sh build/$(base_name)-{nobpf,notraceevent}/perf
