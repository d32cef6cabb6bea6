/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PERF_TESTS_PROFILE_FUZZ_H
#define PERF_TESTS_PROFILE_FUZZ_H

#include <stddef.h>
#include <linux/types.h>

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

#endif /* PERF_TESTS_PROFILE_FUZZ_H */
