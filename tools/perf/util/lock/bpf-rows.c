// SPDX-License-Identifier: GPL-2.0
/* Move the rows of the kernel's table into the profile. */
#include <errno.h>
#include <linux/kernel.h>
#include "util/bpf_skel/lock/blocked/variable.h"
#include "util/lock/bpf.h"
#include "util/lock/work.h"
#include "util/profile/source/ksyms.h"
#include "util/profile/source/usyms.h"

struct reading {
	struct lock_bpf		*lock;
	struct profile		*profile;
	u64			unfiltered;	/* waits that lack what a filter looks at */
	u64			unnamed;	/* waits without a row, which -L cannot judge */
};

static struct lock_bpf *bpf_of(struct lock_rows *rows)
{
	return container_of(rows, struct lock_bpf, rows);
}

static unsigned int find_stack(struct lock_rows *rows, u64 id, const u64 **ips)
{
	return profile_bpf__stack(bpf_of(rows)->bpf, NULL, id, ips);
}

static const struct profile_stack *name_ustack(struct lock_rows *rows, struct profile *profile,
					       s32 pid, u64 id)
{
	const u64 *ips;
	unsigned int nr = find_stack(rows, id, &ips);

	return usyms__stack(bpf_of(rows)->usyms, profile, pid, ips, nr,
			    rows->opts->other_depth);
}

static const void *find_interned(struct lock_rows *rows, u64 id, size_t *size)
{
	return profile_bpf__interned(bpf_of(rows)->bpf, id, size);
}

static void name_cgroup(struct lock_rows *rows, u64 id, char *buf, size_t size)
{
	profile_bpf__cgroup_path(bpf_of(rows)->bpf, id, buf, size);
}

int lock_bpf__init_rows(struct lock_bpf *lock)
{
	const struct lock_opts *opts = lock->opts;
	/* A snapshot has no rows, and to follow all mappings could hang on what is stuck. */
	bool snapshot = opts->stuck && opts->profile.has_duration && !opts->profile.duration_ns;

	if (!snapshot && ((opts->keys & LOCK_USTACK_KEYS) || lock_opts__names_futexes(opts))) {
		lock->usyms = usyms__new_host();
		if (!lock->usyms)
			return -EINVAL;
	}

	lock->rows.stack = find_stack;
	lock->rows.ustack = name_ustack;
	lock->rows.interned = find_interned;
	lock->rows.futex = lock_bpf__name_futex;
	lock->rows.cgroup = name_cgroup;
	lock->rows.work = lock_work__name;
	return lock_rows__init(&lock->rows, lock->opts, lock->ksyms);
}

static void expect_ustack(struct lock_bpf *lock, s32 pid, u64 id)
{
	const u64 *words;
	unsigned int nr = find_stack(&lock->rows, id, &words);

	usyms__expect(lock->usyms, pid, words, nr);
}

/* A process and its files may be gone by the report, so tell usyms of each new user stack now. */
int lock_bpf__poll_rows(struct lock_bpf *lock)
{
	u64 futexes[BLOCKED_NEW_FUTEXES];
	u32 end = lock->nr_polled;
	int err;

	if (!lock->usyms)
		return 0;

	/* The rows are counted first, so that the mappings of each are known after the poll. */
	while (profile_bpf__open_key(lock->bpf, end))
		end++;
	lock_bpf__take_futexes(lock, futexes);
	err = usyms__poll(lock->usyms);
	if (!err)
		lock_bpf__expect_futexes(lock, futexes);

	for (; !err && lock->nr_polled < end; lock->nr_polled++) {
		const struct lock_key *key = profile_bpf__open_key(lock->bpf, lock->nr_polled);
		const struct lock_process *owner = lock_rows__owner_process(&lock->rows, key);

		lock_bpf__expect_futex(lock, key);
		expect_ustack(lock, key->pid, key->ustack);
		if (owner)
			expect_ustack(lock, owner->pid, key->owner_ustack);
	}
	return err;
}

static int learn_row(struct profile_bpf_row *row, void *arg)
{
	if (row->key)
		lock_rows__learn(arg, row->key);
	return 0;
}

static void scale_row(struct profile_bpf_row *row, unsigned int factor)
{
	row->stat.count *= factor;
	row->stat.total_ns *= factor;
	row->stat.pending *= factor;
	for (int i = 0; i < LOCK_NR_PARTS; i++)
		row->part_ns[i] *= factor;
	for (unsigned int i = 0; i < row->nr_buckets; i++)
		row->hist[i] *= factor;
}

static int add_row(struct profile_bpf_row *row, void *arg)
{
	struct reading *reading = arg;
	struct lock_rows *rows = &reading->lock->rows;
	const struct lock_opts *opts = rows->opts;
	const struct lock_key *key = row->key;
	u8 flags = key ? key->flags : row->second ? LOCK_KEY_IS_SHARE : 0;
	union profile_value values[LOCK_NR_MEMBERS];
	struct profile *tables[2];
	unsigned int nr;
	u32 keys[2];
	int err = 0;

	if (opts->sample)
		scale_row(row, opts->sample);
	lock_stat__set_parts(&row->stat, row->part_ns);

	nr = lock_rows__tables(rows, reading->profile, flags, tables, keys);
	if (opts->functions && (!key || !key->stack)) {
		if (nr && tables[0] == reading->profile)
			reading->unfiltered += row->stat.count;
		return 0;
	}
	/* BPF applies -L to kernel locks only. */
	if (!key && opts->locks && lock_type_filter__has_blocked(&opts->types)) {
		if (nr && tables[0] == reading->profile)
			reading->unnamed += row->stat.count;
		return 0;
	}

	for (unsigned int i = 0; i < nr && err >= 0; i++) {
		err = key ? lock_rows__name(rows, tables[i], keys[i], key, values) : 1;
		row->stat.inferred = err == LOCK_ROW_INFERRED;
		if (err > 0) {
			err = profile__add(tables[i], key ? values : NULL, &row->stat, row->hist,
					   row->nr_buckets);
		}
	}
	return err;
}

int lock_bpf__read_rows(struct lock_bpf *lock, struct profile *profile)
{
	struct reading reading = { .lock = lock, .profile = profile };
	int err = lock->usyms ? usyms__begin_report(lock->usyms) : 0;

	if (err)
		return err;
	if (lock_opts__names_locks(lock->opts))
		profile_bpf__drain(lock->bpf, learn_row, &lock->rows);

	err = profile_bpf__drain(lock->bpf, add_row, &reading);
	lock->nr_polled = 0;
	if (lock->usyms)
		usyms__end_report(lock->usyms);
	if (!err && reading.unfiltered) {
		err = profile__lose(profile, "no_stack", reading.unfiltered,
				    "there was no room for their stacks, which -S needs; raise -M");
	}
	if (!err && reading.unnamed) {
		err = profile__lose(profile, "no_row", reading.unnamed,
				    "there was no room for their rows, which -L needs; raise -M");
	}
	return err ?: profile_bpf__note_interned(lock->bpf, profile) ?:
	       lock_bpf__note_futexes(lock, profile) ?:
	       lock_rows__annotate(&lock->rows, profile);
}
