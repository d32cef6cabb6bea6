# SPDX-License-Identifier: GPL-2.0
#
# The manual, installing, and the package.

## PREFIX=, DESTDIR=     where "make install" puts perf (default: /usr/local)
STAGE := $(TREE)/stage
MAN := $(OBJ)/man
DOC_MAKE = env -u MAKEFLAGS -u MFLAGS -u MAKELEVEL make -s -j$(JOBS) -C $(SRC)/tools/perf/Documentation \
	OUTPUT=$(CURDIR)/$(MAN)/ USE_ASCIIDOCTOR=1 prefix=$(PREFIX)

.PHONY: man stage install uninstall deb test-manual test-deb

man: tree ## build perf-lock.1 and perf-kwork.1 in build/BASE/obj/man
	$(call need,asciidoctor perl)
	@mkdir -p $(MAN)
	@$(DOC_MAKE) -B $(CURDIR)/$(MAN)/perf-lock.1 $(CURDIR)/$(MAN)/perf-kwork.1

QUICK_STEPS += test-manual
test-manual: all man
	@scripts/check-manual.sh $(TREE)/perf $(MAN)

stage: all man
	@rm -rf $(STAGE)
	@scripts/progress.sh STAGE $(TREE)/stage.log $(PERF_MAKE) DESTDIR=$(CURDIR)/$(STAGE) install-bin
	@scripts/progress.sh MAN $(TREE)/man.log $(DOC_MAKE) DESTDIR=$(CURDIR)/$(STAGE) install-man
	@scripts/install.sh arrange $(STAGE) '$(PREFIX)'

install: stage ## install perf, its manual, bash completion and tests
	@scripts/install.sh install $(STAGE) '$(PREFIX)' '$(DESTDIR)'

uninstall: ## remove what "make install" installed
	@scripts/install.sh uninstall '$(PREFIX)' '$(DESTDIR)'

DEB_PREFIX := /usr/lib/perf-kwait

deb: ## build the package build/perf-kwait_VERSION_ARCH.deb
	$(call need,dpkg-dev git)
	@$(MAKE) PREFIX=$(DEB_PREFIX) stage
	@scripts/make-deb.sh $(STAGE) $(DEB_PREFIX) build

test-deb: deb ## lintian; install and remove the package beside linux-perf, in a root of its own
	$(call need,lintian)
	@scripts/check-deb.sh build/perf-kwait_*.deb
