# SPDX-License-Identifier: GPL-2.0
#
# Tests on other kernels, in QEMU; see docs/testing.md.

## KERNEL=6.1|6.12|6.12-rt|mainline    the kernel of "make guest-shell" (default: 6.12)
## GUESTS='NAME...'      the rows of testing/plan that "make test-guests" runs
## GUEST_KVM=1           use KVM for guests instead of emulation
## GUEST_CACHE=DIR       where guests' kernels are kept (default: build/guests)
KERNEL ?= 6.12
GUESTS ?= 6.1 6.12 6.12-rt mainline virt
GUEST_CACHE ?= $(CURDIR)/build/guests
export GUEST_CACHE GUEST_KVM

GUEST_PACKAGES := cpio debian-archive-keyring e2fsprogs jq kmod pahole xz-utils zstd

arm64_root := $(abspath $(GUEST_CACHE))/root-arm64
packages_arm64 := gcc-aarch64-linux-gnu libc6-dev-arm64-cross
flags_arm64 := ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu- NO_JEVENTS=1 NO_LIBPYTHON=1 NO_DEMANGLE=1 \
	PKG_CONFIG=pkg-config PKG_CONFIG_LIBDIR=$(arm64_root)/usr/lib/aarch64-linux-gnu/pkgconfig \
	CC='aarch64-linux-gnu-gcc --sysroot=$(arm64_root)'

TEST_STEPS += test-guests

.PHONY: guest-tools guest-shell test-guests test-64-cpus arm64 test-arm64

guest-tools:
	$(call need,$(GUEST_PACKAGES))

guest-shell: all guest-tools ## open a shell in a guest, with perf and the test module
	@testing/guest --perf $(TREE)/perf --module --cpus 3 $(KERNEL)

test-guests: all guest-tools ## run tests on Debian's 6.1, 6.12, 6.12-rt and mainline kernels
	@testing/run-plan $(TREE)/perf $(GUESTS)

test-64-cpus: all guest-tools ## check names and memory in a guest with 64 CPUs and two nodes
	@testing/run-plan $(TREE)/perf 64-cpus

arm64: guest-tools ## cross-build perf, as build/BASE-arm64/perf
	@testing/qemu/fetch-arm64-root >/dev/null
	@$(MAKE) FLAVOR=arm64 all

test-arm64: arm64 ## run tests in an arm64 guest
	@testing/run-plan build/$(base_name)-arm64/perf arm64
