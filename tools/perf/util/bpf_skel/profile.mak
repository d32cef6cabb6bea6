# SPDX-License-Identifier: GPL-2.0
#
# The skeletons of "perf lock contention" and "perf kwork report|latency".

profile_skel_dir := $(srctree)/tools/perf/util/bpf_skel
profile_sources := $(wildcard $(profile_skel_dir)/lock_*.bpf.c $(profile_skel_dir)/kwork_trace.bpf.c)
profile_names := $(patsubst %.bpf.c,%,$(notdir $(profile_sources)))
profile_objects := $(profile_names:%=$(SKEL_TMP_OUT)/%.bpf.o)
profile_headers := $(wildcard $(patsubst %,$(profile_skel_dir)/%_*.h,lock kwork profile))

PROFILE_SKELETONS := $(profile_names:%=$(SKEL_OUT)/%.skel.h)

# Compare-and-exchange came with version 3 of the instruction set.
$(profile_objects): CLANG_OPTIONS += -mcpu=v3
$(profile_objects): $(filter-out %.skel.h,$(profile_headers))
