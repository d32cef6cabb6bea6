// SPDX-License-Identifier: GPL-2.0
/* Finding the locks inside a struct in BTF, and naming each as "struct.member". */
#include <stdio.h>
#include <string.h>
#include <bpf/btf.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "util/lock/names/filter.h"
#include "util/lock/names/members.h"

struct lock_struct {
	const char	*name;
	u32		kinds;		/* 0: its first member fires the events */
};

static const struct lock_struct lock_structs[] = {
	{ "mutex",			LOCK_KIND_MUTEX },
	{ "percpu_rw_semaphore",	LOCK_KIND_PERCPU },
	{ "qrwlock",			LOCK_KIND_RWLOCK },
	{ "qspinlock",			LOCK_KIND_SPIN },
	{ "raw_spinlock",		0 },
	{ "rt_mutex",			0 },
	{ "rt_mutex_base",		LOCK_KIND_RT },
	{ "rw_semaphore",		LOCK_KIND_RWSEM },
	{ "rwbase_rt",			LOCK_KIND_RWLOCK | LOCK_KIND_RWSEM },
	{ "rwlock",			0 },
	{ "semaphore",			LOCK_KIND_SEMAPHORE },
	{ "spinlock",			0 },
	{ "ww_mutex",			0 },
};

/* Generic structs that never begin a name: "xarray.xa_lock" would not say whose xarray it is. */
static const char * const part_structs[] = {
	"atomic_notifier_head", "blocking_notifier_head", "completion", "ida", "idr", "klist",
	"lockref", "maple_tree", "percpu_counter", "ptr_ring", "ratelimit_state", "rb_list",
	"rcu_sync", "rhashtable", "rhltable", "sbitmap_queue", "sbq_wait_state", "seqlock",
	"sk_buff_head", "srcu_notifier_head", "srcu_struct", "swait_queue_head",
	"wait_queue_head", "xarray",
};

/* Pieces of one other struct, by whose name people know them.  -L takes their own name too. */
static const char * const piece_structs[] = {
	"cgroup_file", "dev_pm_info", "fanotify_group_private_data", "fastopen_queue", "fmeter",
	"fprop_local_percpu", "futex_mm_phash", "futex_sched_data", "inotify_group_private_data",
	"ipc_ids", "ld_semaphore", "mm_mm_cid", "mptcp_pm_data", "netns_ipv4", "netns_ipv6",
	"netns_packet", "netns_xdp", "netns_xfrm", "perf_addr_filters_head",
	"posix_cputimers_work", "prev_cputime", "qdisc_skb_head", "quota_info", "sb_writers",
	"shared_policy", "slock_owned", "tpacket_kbdq_core", "tty_bufhead", "xlog_grant_head",
	"zspage_lock",
};

/* The members that wrap the real lock in its public type. */
static const char * const wrapper_members[] = {
	"base", "raw_lock", "rlock", "rtmutex", "rwbase",
};

/* Where the search stands; each level has its own copy. */
struct position {
	u32		offset;
	unsigned int	depth;
	size_t		len;		/* of lock_field.members */
	const char	*first;		/* the struct or variable that begins the name */
	size_t		begin;		/* where its members start */
	bool		in_lock;
	bool		inner;
};

struct walker {
	struct kbtf			*types;
	const struct lock_search	*search;
	struct lock_field		field;
};

static bool is_among(const char *name, const char * const *list, size_t nr)
{
	while (nr--) {
		if (!strcmp(name, list[nr]))
			return true;
	}
	return false;
}

static const struct lock_struct *find_lock_struct(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(lock_structs); i++) {
		if (!strcmp(name, lock_structs[i].name))
			return &lock_structs[i];
	}
	return NULL;
}

bool lock_members__is_part(struct kbtf_type type)
{
	const char *name = kbtf_type__name(type);

	return find_lock_struct(name) || is_among(name, part_structs, ARRAY_SIZE(part_structs));
}

bool lock_members__is_flexible(struct kbtf_type type)
{
	while (type.t && btf_is_struct(type.t) && btf_vlen(type.t))
		type = kbtf_type__of(type.btf, btf_members(type.t)[btf_vlen(type.t) - 1].type);
	return type.t && btf_is_array(type.t) && !btf_array(type.t)->nelems;
}

bool lock_members__any(struct kbtf *types, struct kbtf_type type)
{
	long holds;

	while (type.t && btf_is_array(type.t))
		type = kbtf_type__of(type.btf, btf_array(type.t)->type);
	if (!type.t || !btf_is_composite(type.t))
		return false;
	if (hashmap__find(&types->holds_lock, type.t, &holds))
		return holds;

	holds = !!find_lock_struct(kbtf_type__name(type));
	for (u32 i = 0; !holds && i < btf_vlen(type.t); i++)
		holds = lock_members__any(types,
					  kbtf_type__of(type.btf, btf_members(type.t)[i].type));
	hashmap__add(&types->holds_lock, type.t, holds);
	return holds;
}

static int report(struct walker *w, const struct position *pos, u32 kinds)
{
	if (!(kinds & w->search->kinds) || pos->offset < w->search->start ||
	    pos->len >= LOCK_PATH_LEN - 1 ||
	    strlen(pos->first) + pos->len - pos->begin >= sizeof(w->field.name))
		return 0;

	w->field.members[pos->len] = '\0';
	memcpy(stpcpy(w->field.name, pos->first), w->field.members + pos->begin,
	       pos->len - pos->begin + 1);
	w->field.offset = pos->offset;
	w->field.kinds = kinds;
	w->field.inner = pos->inner;
	w->field.depth = pos->depth;
	return w->search->fn(&w->field, w->search->arg);
}

static int visit(struct walker *w, struct kbtf_type type, struct position pos);

static int visit_array(struct walker *w, struct kbtf_type type, struct position pos)
{
	const struct btf_array *array = btf_array(type.t);
	struct kbtf_type element = kbtf_type__of(type.btf, array->type);
	s64 size = btf__resolve_size(type.btf, array->type);
	u32 i = 0;
	int err = 0;

	if (size <= 0)
		return 0;
	if (w->search->start > pos.offset)
		i = (w->search->start - pos.offset) / size;
	pos.offset += i * size;

	for (; !err && (i < array->nelems || !array->nelems) && pos.offset < w->search->end; i++) {
		err = visit(w, element, pos);
		pos.offset += size;
	}
	return err;
}

static int visit_member(struct walker *w, struct kbtf_type type, int i, struct position pos)
{
	const struct btf_member *m = &btf_members(type.t)[i];
	const char *name = btf__name_by_offset(type.btf, m->name_off);
	struct kbtf_type member = kbtf_type__of(type.btf, m->type);
	bool wrapper;

	if (!lock_members__any(w->types, member))
		return 0;

	/* In older kernels rwlock_t has no struct name, but it has one of these members. */
	wrapper = (pos.in_lock || !type.t->name_off) && lock_members__is_part(member) &&
		  is_among(name, wrapper_members, ARRAY_SIZE(wrapper_members));
	/* PREEMPT_RT's spinlock_t */
	wrapper |= pos.in_lock && !strcmp(kbtf_type__name(member), "rt_mutex_base");

	if (*name && !wrapper) {
		pos.len += scnprintf(w->field.members + pos.len, LOCK_PATH_LEN - pos.len, ".%s",
				     name);
		pos.inner = pos.in_lock;
	}
	pos.offset += btf_member_bit_offset(type.t, i) / 8;
	return visit(w, member, pos);
}

static int visit(struct walker *w, struct kbtf_type type, struct position pos)
{
	const struct lock_struct *lock;
	const char *name;
	int err = 0;

	if (pos.offset >= w->search->end)
		return 0;
	if (btf_is_array(type.t))
		return visit_array(w, type, pos);
	if (pos.offset + type.t->size <= w->search->start && !lock_members__is_flexible(type))
		return 0;

	name = kbtf_type__name(type);
	lock = find_lock_struct(name);
	if (lock) {
		pos.in_lock = true;
		err = report(w, &pos, lock->kinds);
	} else if (*name && btf_is_struct(type.t) && !pos.in_lock && !lock_members__is_part(type)) {
		if (pos.depth == LOCK_FIELD_DEPTH)
			return 0;
		w->field.path[pos.depth].type = type;
		w->field.path[pos.depth].members_at = pos.len;
		w->field.path[pos.depth++].offset = pos.offset;
		if (!w->search->whole_path &&
		    (pos.depth == 1 || !is_among(name, piece_structs, ARRAY_SIZE(piece_structs)))) {
			pos.first = name;
			pos.begin = pos.len;
		}
	}

	for (u32 i = 0; !err && i < btf_vlen(type.t); i++)
		err = visit_member(w, type, i, pos);
	return err;
}

int lock_members__search(struct kbtf *types, struct kbtf_type type,
			 const struct lock_search *search)
{
	struct position pos = {};
	struct walker w;

	if (!lock_members__any(types, type))
		return 0;

	w.types = types;
	w.search = search;
	pos.first = search->variable ?: kbtf_type__name(type);
	return visit(&w, type, pos);
}

static int keep_only(const struct lock_field *field, void *arg)
{
	struct lock_field *only = arg;

	if (only->kinds)
		return strcmp(only->name, field->name) != 0;
	*only = *field;
	return 0;
}

bool lock_members__at(struct kbtf *types, struct kbtf_type type, u32 offset, u32 kinds,
		      const char *variable, struct lock_field *field)
{
	struct lock_search search = {
		.start		= offset,
		.end		= offset + 1,
		.kinds		= kinds,
		.variable	= variable,
		.fn		= keep_only,
		.arg		= field,
	};

	field->kinds = 0;
	return !lock_members__search(types, type, &search) && field->kinds;
}

static bool is_path(const char *first, const char *members, const char *word)
{
	size_t len = strcspn(word, ".");

	return word[len] && !strncmp(first, word, len) && !first[len] &&
	       lock_name__matches(members, word + len);
}

bool lock_field__has_path(const struct lock_field *field, const char *variable, const char *word)
{
	for (unsigned int i = 0; i < field->depth; i++) {
		if (is_path(kbtf_type__name(field->path[i].type),
			    field->members + field->path[i].members_at, word))
			return true;
	}
	return variable && is_path(variable, field->members, word);
}
