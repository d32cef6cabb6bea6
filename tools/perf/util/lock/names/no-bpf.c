// SPDX-License-Identifier: GPL-2.0
/* Without BPF skeletons there is no struct lock_kernel, so only the first of these is called. */
#include <linux/compiler.h>
#include "util/debug.h"
#include "util/lock/names/names.h"
#include "util/lock/names/state.h"

int lock_kernel__open(struct lock_names *names)
{
	if (!names->opts.bpf)
		return 0;

	pr_err("Naming the running kernel's locks needs a perf built with BUILD_BPF_SKEL=1.\n");
	return -EINVAL;
}

int lock_kernel__refresh(struct lock_kernel *kernel __maybe_unused,
			 struct ksyms *ksyms __maybe_unused)
{
	return -EOPNOTSUPP;
}

void lock_kernel__delete(struct lock_kernel *kernel __maybe_unused)
{
}

const char *lock_kernel__note(struct lock_kernel *kernel __maybe_unused,
			      bool names_shown __maybe_unused)
{
	return NULL;
}

int lock_kernel__add_globals(struct lock_kernel *kernel __maybe_unused,
			     struct ksyms *ksyms __maybe_unused,
			     struct lock_globals *globals __maybe_unused)
{
	return -EOPNOTSUPP;
}

int lock_select__word(struct lock_names *names __maybe_unused,
		      const struct lock_word *word __maybe_unused, bool last_resort __maybe_unused)
{
	return -EOPNOTSUPP;
}

int lock_select__addresses(struct lock_names *names __maybe_unused,
			   const struct lock_word *word __maybe_unused,
			   struct lock_filter *filter __maybe_unused)
{
	return -EOPNOTSUPP;
}

void lock_select__offer(struct lock_names *names __maybe_unused,
			const struct lock_word *word __maybe_unused,
			struct profile_near *near __maybe_unused)
{
}

void lock_names__learn(struct lock_names *names __maybe_unused,
		       const struct lock_name_query *lock __maybe_unused)
{
}

bool lock_resolve__row(struct lock_names *names __maybe_unused,
		       const struct lock_name_query *lock __maybe_unused,
		       struct lock_name *name __maybe_unused)
{
	return true;
}
