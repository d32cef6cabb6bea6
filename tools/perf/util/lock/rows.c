// SPDX-License-Identifier: GPL-2.0
/* Turn the numbers in a lock_key into the names in a row, for BPF and perf.data alike. */
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "util/lock/frames.h"
#include "util/lock/names/names.h"
#include "util/lock/options.h"
#include "util/lock/rows.h"
#include "util/lock/wrappers.h"
#include "util/profile/source/frames.h"
#include "util/strlist.h"
#include "util/profile/table.h"

/* One row on its way into a table */
struct naming {
	struct lock_rows	*rows;
	struct profile		*table;
	u32			keys;
	const struct lock_key	*key;
	union profile_value	*values;
	bool			failed;
};

int lock_rows__init(struct lock_rows *rows, const struct lock_opts *opts, struct ksyms *ksyms)
{
	struct lock_names_opts names;

	lock_opts__names(opts, &names);
	/* The names of a program's locks are known only once it waits for them. */
	if (lock_type_filter__has_blocked(&opts->types))
		names.unknown = &rows->unmatched;
	rows->opts = opts;
	rows->ksyms = ksyms;
	rows->names = lock_names__new(&names, ksyms);
	if (!rows->names)
		return -EINVAL;

	return opts->functions ? lock_frames__check_words(ksyms, opts->functions) : 0;
}

void lock_rows__exit(struct lock_rows *rows)
{
	lock_names__delete(rows->names);
	rows->names = NULL;
	strlist__delete(rows->unmatched);
	rows->unmatched = NULL;
}

static void skip_frames(const u64 **ips, unsigned int *nr, unsigned int count)
{
	if (count)
		*ips += count;
	*nr -= count;
}

bool lock_rows__query(struct lock_rows *rows, const struct lock_key *key,
		      struct lock_name_query *lock)
{
	const struct lock_opts *opts = rows->opts;
	const u64 *ips = (const u64 *)&key->stack;
	unsigned int nr = !!key->stack, nr_locking = 0;
	bool selected;

	if (key->flags & LOCK_KEY_HAS_FRAMES) {
		nr = rows->stack(rows, key->stack, &ips);
		if (opts->stack_skip < 0)
			skip_frames(&ips, &nr, lock_frames__before_locking(rows->ksyms, ips, nr));
	}

	/* -S looks at the locking code too, as in "-S rwsem_down". */
	selected = !opts->functions || lock_frames__match(rows->ksyms, ips, nr, opts->functions);
	if (key->flags & LOCK_KEY_HAS_FRAMES)
		nr_locking = lock_frames__of_locking(rows->ksyms, ips, nr);
	skip_frames(&ips, &nr, nr_locking);

	*lock = (struct lock_name_query) {
		.addr		= key->addr,
		.flags		= key->type,
		.ident		= key->ident,
		.stack		= ips,
		.nr_frames	= nr,
		.nr_locking	= nr_locking,
	};
	return selected;
}

/* After --stack-skip the first frame need not be the caller, so it cannot name the lock. */
static struct lock_name_query for_naming(struct lock_rows *rows, struct lock_name_query lock)
{
	if (rows->opts->stack_skip >= 0)
		lock.nr_frames = 0;
	return lock;
}

void lock_rows__learn(struct lock_rows *rows, const struct lock_key *key)
{
	struct lock_name_query lock;

	if (lock_type__is_blocked(key->type))
		return;

	lock_rows__query(rows, key, &lock);
	lock = for_naming(rows, lock);
	lock_names__learn(rows->names, &lock);
}

bool lock_rows__resolve(struct lock_rows *rows, struct lock_name_query lock, struct lock_name *name)
{
	lock = for_naming(rows, lock);
	return lock_names__resolve(rows->names, &lock, name);
}

unsigned int lock_rows__tables(struct lock_rows *rows, struct profile *profile, u8 key_flags,
			       struct profile *tables[2], u32 keys[2])
{
	const struct lock_opts *opts = rows->opts;
	bool share = key_flags & LOCK_KEY_IS_SHARE;
	unsigned int nr = 0;

	if (share != opts->whole_rows) {
		tables[nr] = profile;
		keys[nr++] = opts->profile.keys;
	}
	if (share && profile__second(profile)) {
		tables[nr] = profile__second(profile);
		keys[nr++] = opts->profile.second_keys;
	}
	return nr;
}

static void set_text(struct naming *naming, enum lock_member member, const char *text)
{
	naming->values[member].text = profile__text(naming->table, text);
	naming->failed |= !naming->values[member].text;
}

static void set_stack(struct naming *naming, enum lock_member member,
		      const struct profile_stack *stack)
{
	naming->values[member].stack = stack;
	naming->failed |= !stack;
}

static void set_task(struct naming *naming, enum lock_member name, const __u64 *comm,
		     enum lock_member id, s32 number)
{
	char text[PROFILE_COMM_LEN] = {};

	memcpy(text, comm, sizeof(text) - 1);
	set_text(naming, name, text);
	naming->values[id].number = number;
}

static const char *caller_name(struct naming *naming, const struct lock_name_query *lock, char *buf)
{
	struct lock_rows *rows = naming->rows;
	unsigned int caller = 0;

	if (!lock->nr_frames)
		return PROFILE_NO_STACK;

	/* Without symbols, nothing tells the caller's frame from those before it. */
	if ((naming->key->flags & LOCK_KEY_HAS_FRAMES) && rows->opts->stack_skip < 0 &&
	    !ksyms__knows_locking(rows->ksyms))
		return PROFILE_UNKNOWN;
	if (rows->opts->stack_skip < 0)
		caller = lock_wrappers__skip(rows->ksyms, lock->stack, lock->nr_frames);
	return ksyms__name(rows->ksyms, lock->stack[caller], buf, KSYMS_NAME_LEN);
}

static void name_stack(struct naming *naming, const struct lock_name_query *lock)
{
	struct lock_rows *rows = naming->rows;
	char name[KSYMS_NAME_LEN];

	if (naming->keys & LOCK_KEY(CALLER))
		set_text(naming, LOCK_M_CALLER, caller_name(naming, lock, name));
	if (naming->keys & LOCK_KEY(STACK)) {
		set_stack(naming, LOCK_M_STACK,
			  ksyms__stack(rows->ksyms, naming->table, lock->stack,
				       min(lock->nr_frames, rows->opts->shown_depth)));
	}
	if (naming->keys & LOCK_KEY(USTACK)) {
		set_stack(naming, LOCK_M_USTACK,
			  rows->ustack(rows, naming->table, naming->key->pid, naming->key->ustack));
	}
}

static const struct profile_stack *one_frame(struct naming *naming, const char *text)
{
	struct profile_frame frame = { .name = profile__text(naming->table, text) };

	return frame.name ? profile__stack(naming->table, &frame, 1) : NULL;
}

static void name_lock(struct naming *naming, u32 type, const struct lock_name *name)
{
	if (naming->keys & LOCK_KEY(TYPE))
		set_text(naming, LOCK_M_TYPE, lock_wait_type__name(type));
	if (naming->keys & LOCK_KEY(ADDR)) {
		naming->values[LOCK_M_ADDR].address = naming->key->addr;
		if (!naming->key->addr && lock_type__is_futex(naming->key->type))
			naming->values[LOCK_M_ADDR].address = naming->key->ident.loc;
		set_text(naming, LOCK_M_SYMBOL, name->symbol);
		set_text(naming, LOCK_M_KIND, lock_wait_type__kind(type));
	}
	if (naming->keys & LOCK_KEY(LOCK))
		set_text(naming, LOCK_M_LOCK, name->name);
	if (naming->keys & LOCK_KEY(OBJECT))
		set_text(naming, LOCK_M_OBJECT, name->object);
}

static void name_waiter(struct naming *naming)
{
	const struct lock_key *key = naming->key;
	char text[PATH_MAX];

	naming->values[LOCK_M_CPU].number = key->cpu;
	if (naming->keys & LOCK_KEY(THREAD))
		set_task(naming, LOCK_M_THREAD, key->thread, LOCK_M_TID, key->tid);
	if (naming->keys & LOCK_KEY(PROCESS))
		set_task(naming, LOCK_M_PROCESS, key->process, LOCK_M_PID, key->pid);
	if (naming->keys & LOCK_KEY(CGROUP)) {
		naming->rows->cgroup(naming->rows, key->cgroup, text, sizeof(text));
		set_text(naming, LOCK_M_CGROUP, text);
	}
	if (naming->keys & LOCK_KEY(WORK)) {
		naming->rows->work(naming->rows, key->work, text, sizeof(text));
		set_text(naming, LOCK_M_WORK, text);
	}
}

const struct lock_process *lock_rows__owner_process(struct lock_rows *rows,
						    const struct lock_key *key)
{
	const u64 *words;

	if (rows->stack(rows, key->owner_process, &words) * sizeof(*words) !=
	    sizeof(struct lock_process))
		return NULL;
	return (const struct lock_process *)words;
}

static void name_owner_process(struct naming *naming)
{
	struct lock_rows *rows = naming->rows;
	const struct lock_process *process = lock_rows__owner_process(rows, naming->key);
	char path[PATH_MAX];

	if (!process) {
		const char *text = naming->key->owner_process == LOCK_PROCESS_INTERRUPT ?
				   "(interrupt)" : PROFILE_UNKNOWN;

		set_text(naming, LOCK_M_OWNER_PROCESS, text);
		naming->values[LOCK_M_OWNER_PID].number = -1;
		set_text(naming, LOCK_M_OWNER_CGROUP, text);
		set_stack(naming, LOCK_M_OWNER_USTACK, one_frame(naming, text));
		return;
	}

	set_task(naming, LOCK_M_OWNER_PROCESS, process->comm, LOCK_M_OWNER_PID, process->pid);
	if (naming->keys & LOCK_KEY(OWNER_CGROUP)) {
		rows->cgroup(rows, process->cgroup, path, sizeof(path));
		set_text(naming, LOCK_M_OWNER_CGROUP, path);
	}
	if (naming->keys & LOCK_KEY(OWNER_USTACK)) {
		set_stack(naming, LOCK_M_OWNER_USTACK,
			  rows->ustack(rows, naming->table, process->pid,
				       naming->key->owner_ustack));
	}
}

static const struct profile_stack *owner_stack(struct naming *naming, bool known)
{
	struct lock_rows *rows = naming->rows;
	const u64 *ips;
	unsigned int nr;

	if (!known)
		return one_frame(naming, PROFILE_UNKNOWN);

	nr = rows->stack(rows, naming->key->owner_stack, &ips);
	skip_frames(&ips, &nr, profile_frames__of_tracer(rows->ksyms, ips, nr));
	skip_frames(&ips, &nr, lock_frames__of_locking(rows->ksyms, ips, nr));
	return ksyms__stack(rows->ksyms, naming->table, ips, min(nr, rows->opts->other_depth));
}

static void name_owner(struct naming *naming)
{
	const struct lock_key *key = naming->key;
	/* An owner outside perf's PID namespace has no tid either, but a name. */
	bool known = key->owner_tid != -1 || key->owner[0];

	if (naming->keys & LOCK_KEY(OWNER)) {
		set_task(naming, LOCK_M_OWNER, key->owner, LOCK_M_OWNER_TID, key->owner_tid);
		if (!known)
			set_text(naming, LOCK_M_OWNER, PROFILE_UNKNOWN);
	}
	if (naming->keys & LOCK_KEY(OWNER_STACK))
		set_stack(naming, LOCK_M_OWNER_STACK, owner_stack(naming, known));
	if (naming->keys & LOCK_OWNER_KEYS & ~(LOCK_KEY(OWNER) | LOCK_KEY(OWNER_STACK)))
		name_owner_process(naming);
}

int lock_rows__name(struct lock_rows *rows, struct profile *table, u32 keys,
		    const struct lock_key *key, union profile_value *values)
{
	struct naming naming = { rows, table, keys, key, values, false };
	struct lock_name_query lock;
	struct lock_name name;
	bool selected = false;

	if (!lock_rows__query(rows, key, &lock))
		return 0;
	if (!lock_type__is_blocked(key->type))
		selected = lock_rows__resolve(rows, lock, &name);
	else
		selected = lock_rows__resolve_blocked(rows, key, &lock, &name);
	if (!selected)
		return 0;

	memset(values, 0, LOCK_NR_MEMBERS * sizeof(*values));
	name_stack(&naming, &lock);
	name_lock(&naming, lock.flags, &name);
	name_waiter(&naming);
	name_owner(&naming);
	if (lock_type__is_blocked(key->type))
		naming.failed |= !lock_rows__name_blocked(rows, table, keys, key, values);
	if (naming.failed)
		return lock_out_of_memory();
	return name.inferred ? LOCK_ROW_INFERRED : LOCK_ROW_NAMED;
}

void lock_stat__set_parts(struct profile_stat *stat, const u64 *part_ns)
{
	stat->part_ns[LOCK_TIME_SPIN] = part_ns[LOCK_PART_SPIN];
	stat->part_ns[LOCK_TIME_SLEEP] = stat->total_ns - part_ns[LOCK_PART_SPIN];
	stat->part_ns[LOCK_TIME_HIDDEN_SPIN] = part_ns[LOCK_PART_HIDDEN];
	stat->part_ns[LOCK_TIME_HOLD] = part_ns[LOCK_PART_HOLD];
}

int lock_rows__lose(struct profile *profile, enum lock_lost reason, u64 count)
{
	static const struct {
		const char *name, *advice;
	} reasons[LOCK_NR_LOST] = {
		[LOCK_LOST_RECURSION] = { "recursion",
			"they interrupted the tracer itself; fewer keys make that rarer" },
		[LOCK_LOST_NO_END] = { "no_end",
			"their end was skipped or not recorded; record with -a and a larger -m" },
		[LOCK_LOST_NO_SLOT] = { "no_slot", "too many waits were open at once; raise -M" },
		[LOCK_LOST_TOO_DEEP] = { "too_deep", "they were nested in six other waits" },
	};
	const char *advice = reasons[reason].advice;

	if (reason == LOCK_LOST_NO_END && !strcmp(profile->source, "bpf"))
		advice = "the kernel skipped the program at their end";
	return profile__lose(profile, reasons[reason].name, count, advice);
}

static int note_unmatched(struct lock_rows *rows, struct profile *profile)
{
	struct str_node *word;
	int err = 0;

	if (!rows->unmatched)
		return 0;

	strlist__for_each_entry(word, rows->unmatched) {
		err = err ?: profile__note(profile,
					   "-L: '%s' is no kernel lock, and no wait has had that name. '--group-by lock' lists the names.",
					   word->s);
	}
	return err;
}

int lock_rows__annotate(struct lock_rows *rows, struct profile *profile)
{
	struct profile *tables[] = { profile, profile__second(profile) };
	const char *note;

	for (size_t i = 0; i < ARRAY_SIZE(tables) && tables[i]; i++) {
		profile__measure(tables[i], LOCK_TIME_SPIN);
		profile__measure(tables[i], LOCK_TIME_SLEEP);
		if (rows->opts->hidden_spin)
			profile__measure(tables[i], LOCK_TIME_HIDDEN_SPIN);
		if (rows->opts->owners)
			profile__measure(tables[i], LOCK_TIME_HOLD);
		if (rows->opts->sample)
			profile__set_sampled(tables[i], rows->opts->sample);
	}

	note = lock_names__note(rows->names);
	return lock_opts__explain_empty(rows->opts, profile) ?:
	       (note ? profile__note(profile, "%s", note) : 0) ?:
	       ksyms__note(rows->ksyms, profile) ?: note_unmatched(rows, profile);
}
