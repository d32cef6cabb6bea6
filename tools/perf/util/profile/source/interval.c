// SPDX-License-Identifier: GPL-2.0
/* Closes an interval, in the same way for BPF and perf.data. */
#include "util/profile/source/interval.h"
#include "util/profile/table.h"

int profile_interval__close(struct profile_interval *interval, u64 end_ns, s64 clock_offset,
			    bool last)
{
	struct profile *profile = interval->profile;
	u32 parts;
	int err;

	profile->facts.clock_offset = clock_offset;
	profile->facts.start_ns = interval->start_ns + clock_offset;
	profile->facts.duration_ns = end_ns - interval->start_ns;
	err = interval->receiver->add(interval->receiver, profile, last);
	if (last)
		return err;

	/* A time part that the source has measured once counts as measured from then on. */
	parts = profile->facts.parts;
	profile__reset(profile);
	profile->facts.parts = parts;
	interval->start_ns = end_ns;
	return err;
}
