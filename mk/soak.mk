# SPDX-License-Identifier: GPL-2.0
#
# A trace that is left on for a long time.

## SOAK_SECONDS=N        the length of "make test-soak" (600)
SOAK_SECONDS ?= 600

.PHONY: test-soak

test-soak: all ## leave -I 1000 on under churn; memory, descriptors and names must hold (needs root)
	$(call need,$(TEST_PACKAGES))
	@if PATH=$(CURDIR)/$(TREE):$$PATH testing/soak/run $(SOAK_SECONDS); \
	then echo "ok the soak test"; else echo "FAILED the soak test"; exit 1; fi
