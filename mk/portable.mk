# SPDX-License-Identifier: GPL-2.0
#
# perf as one statically linked file; see docs/portable.md.

## PLACES='host KERNEL...'    where "make test-portable" runs
PLACES ?= host 6.1 6.12 6.12-rt mainline

# Only the last link is static: LDFLAGS=-static would also reach the probes and bpftool.
# libdw needs libbz2. OpenSSL's licence does not go with GPL-2.0.
static = NO_SLANG=1 NO_LIBPYTHON=1 NO_LIBCRYPTO=1 \
	'EXTRA_PERFLIBS=-static -lbz2 $(CURDIR)/mk/portable.c -Wl,--wrap=dlopen,--wrap=dlerror \
	-Wl,-Map=$(CURDIR)/$(OBJ)/perf.map'

# The default build has -fPIC for Python's sake; with it, ccache has most objects already.
flags_portable = $(static) $(foreach part,perf perf-util perf-test perf-bench perf-ui pmu-events, \
	CFLAGS_$(part)=-fPIC)
lacks_portable := SLANG
packages_portable := libbz2-dev

flags_portable-arm64 = $(static) $(filter-out NO_JEVENTS=1 NO_DEMANGLE=1,$(flags_arm64)) \
	CXX='aarch64-linux-gnu-g++ --sysroot=$(arm64_root)'
lacks_portable-arm64 := SLANG
packages_portable-arm64 = $(packages_arm64) g++-aarch64-linux-gnu

.PHONY: portable portable-arm64 arm64-root test-portable test-portable-arm64

portable: ## build one static file to copy to other machines, build/perf-portable
portable-arm64: arm64-root ## cross-build it, as build/perf-portable-arm64
portable portable-arm64:
	@[ ! mk/portable.c -nt build/$(base_name)-$@/obj/perf ] || rm -f build/$(base_name)-$@/obj/perf
	@$(MAKE) FLAVOR=$@ all
	@install build/$(base_name)-$@/obj/perf build/perf-$@
	@echo "  STATIC  build/perf-$@"

cart = -O1 -static testing/portable/cart.cc -o build/$(base_name)-$(1)/cart

test-portable: portable guest-tools ## run the static perf in an empty root, here and in each guest
	$(call need,$(TEST_PACKAGES))
	@g++ $(call cart,portable)
	@testing/portable/run build/$(base_name)-portable $(PLACES)

test-portable-arm64: portable-arm64 ## the same in an arm64 guest
	@aarch64-linux-gnu-g++ $(call cart,portable-arm64)
	@testing/portable/run build/$(base_name)-portable-arm64 arm64

arm64-root: guest-tools
	@testing/qemu/fetch-arm64-root >/dev/null
