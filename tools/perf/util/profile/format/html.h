/* SPDX-License-Identifier: GPL-2.0 */
/* The files in html/, as strings. */
#ifndef PERF_UTIL_PROFILE_FORMAT_HTML_H
#define PERF_UTIL_PROFILE_FORMAT_HTML_H

extern const char profile_html_page[];
extern const char profile_html_style[];
extern const char profile_html_script[];

#endif /* PERF_UTIL_PROFILE_FORMAT_HTML_H */
