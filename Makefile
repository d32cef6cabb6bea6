# SPDX-License-Identifier: GPL-2.0
#
# Builds perf from a base and this tree; see docs/building.md. Each file in mk/
# has one job. A target followed by "## text" is listed by "make help".

MAKEFLAGS += --no-print-directory --no-builtin-rules
SHELL := /bin/bash
export PYTHONDONTWRITEBYTECODE := 1

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.NOTPARALLEL:

# $(call need,PACKAGES): a recipe line that installs the Debian packages that are missing.
need = @scripts/packages.sh $(1)

include mk/base.mk mk/perf.mk
include $(filter-out mk/base.mk mk/perf.mk,$(sort $(wildcard mk/*.mk)))

.PHONY: help clean distclean

help: ## list the targets
	@awk -F ':.*## ' '/^[a-z][^ :]*:.*## / { printf "  %-22s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)
	@echo
	@sed -n 's/^## /  /p' $(MAKEFILE_LIST)

clean: ## remove what was compiled; keep downloads and sources
	rm -rf build/*/obj build/*/perf build/*/.built build/perf build/series

distclean: ## remove build/ altogether
	rm -rf build
