# SPDX-License-Identifier: GPL-2.0
#
# The output formats in the programs that consume them.

CONSUMERS := build/consumers
CONSUMER_PACKAGES := chromium fonts-dejavu-core golang-go curl iproute2 systemd

.PHONY: test-consumers

# Installing these would start servers on all of the machine's addresses; they are only unpacked.
$(CONSUMERS)/.unpacked:
	@rm -rf $(CONSUMERS) && mkdir -p $(CONSUMERS)
	@cd $(CONSUMERS) && apt-cache show prometheus &>/dev/null || apt-get -qq update
	@cd $(CONSUMERS) && apt-get -qq -o APT::Sandbox::User=$$(id -un) download \
		prometheus prometheus-node-exporter $$(apt-cache pkgnames promtool)
	@cd $(CONSUMERS) && for deb in *.deb; do dpkg-deb -x $$deb . && rm $$deb || exit; done
	@touch $@

# Debian ships flamegraph.pl only inside a Perl profiler.
$(CONSUMERS)/usr/bin/flamegraph.pl: $(CONSUMERS)/.unpacked
	@cd $(CONSUMERS) && apt-get -qq -o APT::Sandbox::User=$$(id -un) download libdevel-nytprof-perl
	@cd $(CONSUMERS) && dpkg-deb -x libdevel-nytprof-perl_*.deb . && rm libdevel-nytprof-perl_*.deb
	@install -D $(CONSUMERS)/usr/share/perl5/Devel/NYTProf/flamegraph.pl $@

TEST_STEPS += test-consumers
test-consumers: $(CONSUMERS)/usr/bin/flamegraph.pl
test-consumers: all $(CONSUMERS)/.unpacked ## HTML in Chromium, pprof in Go, metrics in Prometheus
	$(call need,$(TEST_PACKAGES) $(CONSUMER_PACKAGES))
	@PATH=$(CURDIR)/$(CONSUMERS)/usr/bin:$$PATH KWAIT_UNITS=$(CURDIR)/contrib \
		scripts/perf-test.sh $(TREE)/perf 'profiles in their consumers'
