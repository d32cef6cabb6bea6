# SPDX-License-Identifier: GPL-2.0
#
# The skeletons of "perf lock contention" and "perf kwork report|latency".

profile_skel_dir := $(srctree)/tools/perf/util/bpf_skel
profile_sources := $(wildcard $(profile_skel_dir)/lock_*.bpf.c $(profile_skel_dir)/kwork_trace.bpf.c)
profile_names := $(patsubst %.bpf.c,%,$(notdir $(profile_sources)))
profile_objects := $(profile_names:%=$(SKEL_TMP_OUT)/%.bpf.o)
profile_headers := $(wildcard $(addprefix $(profile_skel_dir)/, \
	lock_data.h $(foreach dir,profile lock kwork,$(dir)/*.h $(dir)/*/*.h)))

PROFILE_SKELETONS := $(profile_names:%=$(SKEL_OUT)/%.skel.h)

# Compare-and-exchange came with version 3 of the instruction set.
$(profile_objects): CLANG_OPTIONS += -mcpu=v3
$(profile_objects): $(profile_headers)
