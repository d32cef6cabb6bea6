# SPDX-License-Identifier: GPL-2.0
#
# The base: where it comes from, and laying this repository over it.

## BASE=6.12|mainline    the kernel source to build on (default: 6.12)
## LINUX=TREE|TARBALL    any other kernel source; it is only read
BASE ?= 6.12
ifeq ($(filter 6.12 mainline,$(BASE)),)
$(error BASE=$(BASE) is unknown: use 6.12, mainline, or LINUX=/path/to/source)
endif

base_name := $(if $(LINUX),custom,$(BASE))
PRISTINE := build/base/$(base_name)

# Every flavor has the same layout under build/, so ccache serves one from another.
TREE := build/$(base_name)$(FLAVOR:%=-%)
SRC := $(TREE)/src
OBJ := $(TREE)/obj

# Debian 12 has 6.12 in its security suite only; without that suite, Debian 13's is downloaded.
installed := /usr/src/linux-source-6.12.tar.xz
download := build/downloads/linux-source-$(BASE).tar.xz
suite_6.12 := trixie 6.12
suite_mainline := trixie-backports
source_package := $(if $(filter 6.12,$(base_name)),$(if $(wildcard $(download)),,'linux-source-6.12?'))
source_custom := $(abspath $(patsubst ~/%,$(HOME)/%,$(LINUX)))
source_mainline := $(download)
source_6.12 = $(shell test -e $(installed) && echo $(installed) || echo $(download))
source = $(source_$(base_name))

# The directory of bases/ that fits is told by how the base builds its BPF skeletons.
dialect = $$(test -e $(PRISTINE)/tools/perf/bpf_skel.mak && echo mainline || echo 6.12)
LAYERS = $(if $(filter stock arm64-stock,$(FLAVOR)),bases/stock,. bases/$(dialect))

.PHONY: packages base tree refresh

packages:
	$(call need,xz-utils python3 $(BUILD_PACKAGES) $(packages_$(FLAVOR)) $(source_package))

base: packages
	@test -n '$(LINUX)' || test -e $(source) || scripts/fetch-source.sh $(source) $(suite_$(BASE))
	@scripts/unpack.sh '$(source)' $(PRISTINE)

tree: base
	@scripts/overlay.py lay $(PRISTINE) $(SRC) $(LAYERS)

refresh: ## write edits made in build/BASE/src back to our files and hooks
	@scripts/overlay.py refresh $(PRISTINE) $(SRC) $(LAYERS)
