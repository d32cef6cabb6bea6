/* SPDX-License-Identifier: GPL-2.0 */
/* The table of output formats, and printing a profile in one of them. */
#ifndef PERF_UTIL_PROFILE_FORMAT_FORMATS_H
#define PERF_UTIL_PROFILE_FORMAT_FORMATS_H

#include "util/profile/format/format.h"

/* The first is the default, text. */
extern const struct profile_format profile_formats[];
extern const size_t profile_nr_formats;

/*
 * Print @profile into *@data, which the caller frees even after a failure.  @base is NULL, or
 * the profile to compare with, regrouped to the keys of @profile with PROFILE_BY_FUNCTION.
 */
int profile__render(const struct profile_print_opts *opts, struct profile *profile,
		    const struct profile *base, char **data, size_t *len);

#endif /* PERF_UTIL_PROFILE_FORMAT_FORMATS_H */
