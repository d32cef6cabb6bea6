# SPDX-License-Identifier: GPL-2.0
#
# The manual, installing, and the package. Everything goes under /usr/local by
# default, so that no file is shared with Debian's linux-perf.

## PREFIX=, DESTDIR=     where "make install" puts perf (default: /usr/local)
STAGE := $(TREE)/stage
MAN := $(OBJ)/man
DOC_MAKE = env -u MAKEFLAGS -u MFLAGS -u MAKELEVEL make -s -j$(JOBS) -C $(SRC)/tools/perf/Documentation \
	OUTPUT=$(CURDIR)/$(MAN)/ USE_ASCIIDOCTOR=1 prefix=$(PREFIX)

.PHONY: man stage install uninstall deb test-manual

man: tree ## build perf-lock.1 and perf-kwork.1 in build/BASE/obj/man
	$(call need,asciidoctor perl)
	@mkdir -p $(MAN)
	@$(DOC_MAKE) -B $(CURDIR)/$(MAN)/perf-lock.1 $(CURDIR)/$(MAN)/perf-kwork.1

QUICK_STEPS += test-manual
test-manual: all man
	@scripts/check-manual.sh $(TREE)/perf $(MAN)

stage: all man
	@rm -rf $(STAGE)
	@$(PERF_MAKE) DESTDIR=$(CURDIR)/$(STAGE) install-bin
	@$(DOC_MAKE) DESTDIR=$(CURDIR)/$(STAGE) install-man
	@scripts/install.sh arrange $(STAGE) '$(PREFIX)'

install: stage ## install perf, its manual, bash completion and tests
	@scripts/install.sh install $(STAGE) '$(PREFIX)' '$(DESTDIR)'

uninstall: ## remove what "make install" installed
	@scripts/install.sh uninstall '$(PREFIX)' '$(DESTDIR)'

deb: stage ## build the package build/perf-kwait_VERSION_ARCH.deb
	$(call need,dpkg-dev git)
	@scripts/make-deb.sh $(STAGE) '$(PREFIX)' build
