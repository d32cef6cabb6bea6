# SPDX-License-Identifier: GPL-2.0
#
# Running perf's own build on the tree.

## FLAVOR=stock|asan|nobpf|notraceevent|clang19    another kind of build, in build/BASE-FLAVOR/perf
## PERF_FLAGS=...        more variables for perf's own Makefile, such as DEBUG=1
## V=1                   print the build's commands and output, which otherwise go to a log
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)

BUILD_PACKAGES := gcc g++ libc6-dev make pkg-config flex bison clang llvm ccache \
	python3-dev python3-setuptools libelf-dev libdw-dev libtraceevent-dev libjson-c-dev \
	libslang2-dev libzstd-dev liblzma-dev zlib1g-dev libcap-dev libnuma-dev libssl-dev

export PATH := /usr/lib/ccache:$(subst /usr/lib/ccache:,,$(PATH))
export CCACHE_DIR ?= $(CURDIR)/build/ccache
export CCACHE_BASEDIR := $(CURDIR)
export CCACHE_NOHASHDIR := 1
# It holds the absolute path of the object, and nothing reads what it sets.
export CCACHE_IGNOREOPTIONS := -Wp,-MT,*

# perf links against this Python, so prefer the packaged one to a private one in PATH.
python := $(firstword $(wildcard /usr/bin/python3) python3)

# Warnings in the base are not ours to fail on; "make lint" is strict with our files. The
# optional libraries are off so that the result does not depend on what a machine has.
perf_flags := WERROR=0 NO_SHELLCHECK=1 NO_LIBPERL=1 NO_JVMTI=1 NO_LIBLLVM=1 NO_LIBUNWIND=1 \
	NO_LIBBABELTRACE=1 NO_LIBPFM4=1 NO_CAPSTONE=1 NO_LIBDEBUGINFOD=1 NO_SDT=1 NO_LIBAUDIT=1 \
	NO_BABELTRACE2=1 NO_RUST=1 PYTHON=$(python) prefix=$(PREFIX) perfexecdir=libexec/perf-kwait

# perf passes these libraries CFLAGS of its own, without any optimization.
perf_flags += CFLAGS_libbpf=-O2 CFLAGS_libsymbol=-O2 CFLAGS_libapi=-O2

# A flavor is its variables for perf's Makefile, and the features that it does without.
sanitize := -fsanitize=address -fsanitize=undefined
# Only our directories are instrumented: the base's objects then come from ccache.
sanitize_ours := $$(if $$(filter $(foreach d,profile lock kwork,util/$d% tests/$d%), \
	$$(patsubst ./%,%,$$(dir))),$(sanitize) -fno-sanitize-recover=all -O1 -g \
	-include $(CURDIR)/mk/hide-asan.h)
flags_stock :=
lacks_stock := JSON_C
# As a shared library beside ASan's, UBSan ignores its log_path.
flags_asan := 'CFLAGS_perf-util=$(sanitize_ours)' 'CFLAGS_perf-test=$(sanitize_ours)' \
	'EXTRA_PERFLIBS=$(sanitize) -static-libasan -static-libubsan'
flags_nobpf := BUILD_BPF_SKEL=0
lacks_nobpf := PERF_BPF_SKEL
flags_notraceevent := NO_LIBTRACEEVENT=1
lacks_notraceevent := LIBTRACEEVENT
packages_clang19 := clang-19
flags_clang19 := CLANG=clang-19

features = $(filter-out $(lacks_$(FLAVOR)), \
	PERF_BPF_SKEL LIBTRACEEVENT LIBELF LIBDW_DWARF_UNWIND SLANG ZSTD JSON_C)

# What perf's build found on this machine; flavors that use the same compiler share it.
probed = $(CURDIR)/$(if $(filter stock asan nobpf notraceevent clang19,$(FLAVOR)),build/$(base_name)/obj,$(OBJ))/features

# $(call perf_make,TREE). Variables given to this make, such as BASE, are not meant for perf's.
perf_make = env -u MAKEFLAGS -u MFLAGS -u MAKELEVEL make --no-print-directory -j$(JOBS) \
	-C $(1)/src/tools/perf -f Makefile.perf O=$(CURDIR)/$(1)/obj \
	$(perf_flags) $(flags_$(FLAVOR)) $(PERF_FLAGS) \
	$$(test -z '$(PERF_FLAGS)' && ls $(probed) 2>/dev/null | sed 's/^/FEATURES_DUMP=/')
PERF_MAKE = $(call perf_make,$(TREE))

.PHONY: all stock

all: tree ## build perf, as build/perf (BASE=mainline: build/mainline/perf)
	$(if $(FLAVOR),$(if $(filter undefined,$(origin flags_$(FLAVOR))),$(error FLAVOR=$(FLAVOR) is unknown)))
	@mkdir -p $(OBJ) && ln -sfn ../src/tools/perf $(OBJ)/source
	@scripts/progress.sh BUILD $(TREE)/build.log $(PERF_MAKE) $(CURDIR)/$(OBJ)/perf
	@scripts/check-features.sh $(OBJ) $(features)
	@ln -sfn obj/perf $(TREE)/perf
	@$(if $(FLAVOR)$(filter mainline,$(base_name)),:,ln -sfn $(base_name)/obj/perf build/perf)
	@touch $(TREE)/.built

stock: ## build the base's own perf, as build/BASE-stock/perf
	@$(MAKE) FLAVOR=stock all
