// SPDX-License-Identifier: GPL-2.0
/* --why: picks the target's rows out of those of all tasks, and adds up where its time went. */
#include <stdlib.h>
#include <linux/kernel.h>
#include "util/lock/why/causes.h"
#include "util/lock/why/command.h"
#include "util/lock/why/list.h"
#include "util/lock/why/why.h"

struct target {
	const struct profile	*profile;
	lock_why_select_t	selects;
	void			*arg;
	struct why_blames	rows;		/* all of the target's */
	struct why_blames	waits;		/* those in which it is neither running nor idle */
	union profile_value	sums[TARGET_NR_MEMBERS];
};

static bool has_row(const struct target *target, const struct profile_row *row)
{
	return !profile__is_other(target->profile, row) && target->selects(row->key, target->arg);
}

static enum lock_target_member sum_of(const struct profile_row *row)
{
	if (why_row__is(row, "cpu"))
		return TARGET_CPU;
	if (why_row__is(row, "runqueue") || why_row__is(row, "quota"))
		return TARGET_RUNNABLE;
	return why_row__is_idle(row) ? TARGET_IDLE : TARGET_BLOCKED;
}

static int add_row(struct target *target, const struct profile_row *row)
{
	enum lock_target_member sum = sum_of(row);
	u64 ns = row->stat.total_ns;

	target->sums[sum].number += ns - why_row__spin_ns(row);
	target->sums[TARGET_SPIN].number += why_row__spin_ns(row);
	if (why_row__is(row, "futex:wait"))
		target->sums[TARGET_FUTEX_WAIT].number += ns;

	if (sum != TARGET_CPU && sum != TARGET_IDLE && why_blames__add(&target->waits, row, ns, ns))
		return profile__no_memory();
	return why_blames__add(&target->rows, row, ns, ns);
}

static int add_budget(struct target *target, struct profile *profile,
		      const struct lock_why_opts *opts)
{
	union profile_value *sums = target->sums;
	char command[WHY_COMMAND_LEN];

	sums[TARGET_THREADS].number = why_blames__count(target->rows, why_blame__by_tid);
	sums[TARGET_COMMAND].text =
		profile__text(profile, why_command__futex_waits(command, opts->target));
	profile__set_budget(profile, sums[TARGET_CPU].number,
			    sums[TARGET_RUNNABLE].number + sums[TARGET_BLOCKED].number,
			    sums[TARGET_IDLE].number);
	return profile__add_item(profile, &lock_target_list, sums);
}

/* "(other)" may have waits of the target. */
static bool is_kept(const struct profile_row *row, void *arg)
{
	struct target *target = arg;

	return profile__is_other(target->profile, row) ||
	       (has_row(target, row) && !why_row__is(row, "cpu"));
}

int lock_why__explain(struct profile *profile, const struct lock_why_opts *opts,
		      lock_why_select_t selects, void *arg)
{
	struct target target = { .profile = profile, .selects = selects, .arg = arg };
	int err = 0;

	for (size_t i = 0; !err && i < profile->nr_rows; i++) {
		if (has_row(&target, profile->rows[i]))
			err = add_row(&target, profile->rows[i]);
	}
	err = err ?: add_budget(&target, profile, opts) ?:
	      why_causes__find(profile, opts, target.waits);
	free(target.rows.at);
	free(target.waits.at);
	profile__keep_rows(profile, is_kept, &target);
	return err;
}
