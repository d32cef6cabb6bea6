# SPDX-License-Identifier: GPL-2.0
#
# The waits of real programs: Debian's fio and PostgreSQL, and for the benchmark nginx.

REAL := build/real

.PHONY: test-real

# Installing the servers would start them, so the programs are only unpacked, together with
# the packages that they need and this machine lacks.
$(REAL)/.unpacked: mk/real.mk
	@rm -rf $(REAL) && mkdir -p $(REAL)
	@apt-cache show fio postgresql &>/dev/null || apt-get -qq update
	@cd $(REAL) && major=$$(apt-cache depends postgresql | grep -oPm1 'Depends: postgresql-\K\d+') && \
		wanted="fio nginx apache2-utils postgresql-$$major postgresql-client-$$major" && \
		apt-get -qq -o APT::Sandbox::User=$$(id -un) download $$wanted \
		$$(apt-get -s --no-install-recommends install $$wanted | awk '$$1 == "Inst" { print $$2 }')
	@cd $(REAL) && for deb in *.deb; do dpkg-deb -x $$deb . && rm $$deb || exit; done
	@touch $@

bench: $(REAL)/.unpacked

test-real: all $(REAL)/.unpacked ## type the waits of fio and PostgreSQL (needs root)
	$(call need,$(TEST_PACKAGES))
	@status=0; for test in testing/real/*.sh; do \
		if PATH=$(CURDIR)/$(TREE):$$PATH KWAIT_REAL=$(CURDIR)/$(REAL) $$test; \
		then echo "ok $$test"; else echo "FAILED $$test"; status=1; fi; \
	done; exit $$status
