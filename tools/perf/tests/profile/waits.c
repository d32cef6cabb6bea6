// SPDX-License-Identifier: GPL-2.0
/* Lock waits to fill a table with, for the unit tests of util/profile. */
#include <stdarg.h>
#include <linux/kernel.h>
#include "waits.h"

struct rig_wait rig__random_wait(struct rig *rig)
{
	struct rig_wait wait;

	wait.site = rig__random(rig, 5);
	wait.lock = rig__random(rig, 4);
	wait.thread = rig__random(rig, 6);
	wait.start_ns = 1 + rig__random(rig, 1ULL << 40);
	/* Long enough for the longest of a row to be unique, whatever the order of adding. */
	wait.ns = 1 + rig__random(rig, 1ULL << (24 + rig__random(rig, 12)));
	return wait;
}

__printf(2, 3)
static const char *text_of(struct profile *profile, const char *fmt, ...)
{
	char text[64];
	va_list args;

	va_start(args, fmt);
	vscnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	return profile__text(profile, text);
}

int rig__add_wait(struct profile *profile, const struct rig_wait *wait)
{
	const struct profile_frame frames[] = {
		{ 0xffffffff81000010 + wait->site, text_of(profile, "site%u+0x10", wait->site) },
		{ 0xffffffff81002020, profile__text(profile, "entry+0x20") },
	};
	const union profile_value key[LOCK_NR_MEMBERS] = {
		[LOCK_M_TYPE].text	= profile__text(profile,
							wait->lock % 2 ? "rwsem:W" : "mutex"),
		[LOCK_M_CALLER].text	= frames[0].name,
		[LOCK_M_STACK].stack	= profile__stack(profile, frames, ARRAY_SIZE(frames)),
		[LOCK_M_ADDR].address	= 0xffff888000001000 + 64ULL * wait->lock,
		[LOCK_M_SYMBOL].text	= profile__text(profile, wait->lock % 2 ? "" : "&filp"),
		[LOCK_M_KIND].text	= profile__text(profile,
							wait->lock % 2 ? "rwsem" : "mutex"),
		[LOCK_M_LOCK].text	= text_of(profile, "thing.lock%u", wait->lock),
		[LOCK_M_OBJECT].text	= wait->lock % 2 ? NULL : profile__text(profile, "hot.log"),
		[LOCK_M_THREAD].text	= text_of(profile, "worker%u", wait->thread),
		[LOCK_M_TID].number	= 100 + wait->thread,
		[LOCK_M_CGROUP].text	= text_of(profile, "/jobs/%u", wait->thread / 2),
		[LOCK_M_CPU].number	= wait->thread % 2,
		[LOCK_M_OWNER].text	= text_of(profile, "holder%u", wait->lock),
		[LOCK_M_OWNER_TID].number = 200 + wait->lock,
		[LOCK_M_OWNER_STACK].stack = profile__stack(profile, &frames[1], 1),
	};
	struct profile_stat stat = {
		.count = 1, .total_ns = wait->ns, .min_ns = wait->ns, .max_ns = wait->ns,
		.part_ns[LOCK_TIME_SPIN] = wait->ns / 4,
		.worst = { .start_ns = wait->start_ns, .tid = 100 + wait->thread },
	};

	scnprintf(stat.worst.comm, sizeof(stat.worst.comm), "worker%u", wait->thread);
	profile__measure(profile, LOCK_TIME_SPIN);
	return profile__add_event(profile, key, &stat);
}
