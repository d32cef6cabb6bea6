/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Seeing ASan, perf's headers would lay out counted structs differently from the
 * base's objects, which are built without it.  GCC 14 added the second way to see it.
 */
#pragma GCC system_header

#undef __SANITIZE_ADDRESS__
#undef __has_feature
