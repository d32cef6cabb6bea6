// SPDX-License-Identifier: GPL-2.0
/* The classes of work that perf kwork's -k and -n select. */
#include "util/kwork/filter.h"
#include "rig.h"

#define CLASS(name)	KWORK_CLASS(KWORK_##name)

static const struct choice {
	const char	*list, *name;
	bool		latency;
	u32		classes, untimed;
} choices[] = {
	{ "irq,softirq", NULL, false, CLASS(IRQ) | CLASS(SOFTIRQ), 0 },
	/* An interrupt has no latency, and scripts name it all the same. */
	{ "irq,softirq", NULL, true, CLASS(SOFTIRQ), 0 },
	{ "irq", NULL, true, 0, CLASS(IRQ) },
	{ "timer,napi", NULL, true, CLASS(TIMER), CLASS(NAPI) },
	{ "all", NULL, false, KWORK_ALL_CLASSES, 0 },
	{ "all", "(w)vmstat_update", false, CLASS(WORKQUEUE), 0 },
	{ "workqueue", "(s)NET_RX", false, 0, 0 },
};

int test__profile_classes(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct kwork_filter filter;
	struct rig rig = {};

	for (size_t i = 0; i < ARRAY_SIZE(choices); i++) {
		const struct choice *choice = &choices[i];

		filter = (struct kwork_filter){};
		CHECK(&rig, !kwork_filter__set_classes(&filter, choice->list, choice->latency));
		CHECK(&rig, !kwork_filter__set_name(&filter, choice->name));
		CHECK(&rig, filter.classes == choice->classes && filter.untimed == choice->untimed);
	}
	CHECK(&rig, kwork_filter__set_classes(&filter, "irq,timers", false) < 0);
	CHECK(&rig, kwork_filter__set_name(&filter, "(w)") < 0);
	return rig__result(&rig);
}
