/* SPDX-License-Identifier: GPL-2.0 */
/* util/symbol.h, with the accessor of a newer perf. */
#ifndef PERF_BACKPORT_SYMBOL_H
#define PERF_BACKPORT_SYMBOL_H

#include_next "util/symbol.h"

#ifndef HAVE_SYMBOL_TYPE
#define symbol__type(sym)	((sym)->type)
#endif

#endif /* PERF_BACKPORT_SYMBOL_H */
