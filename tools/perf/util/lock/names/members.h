/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the locks inside a struct in BTF, and naming each as "struct.member". */
#ifndef PERF_UTIL_LOCK_NAMES_MEMBERS_H
#define PERF_UTIL_LOCK_NAMES_MEMBERS_H

#include "util/lock/names/types.h"

#define LOCK_FIELD_LEN		128
#define LOCK_PATH_LEN		256
#define LOCK_FIELD_DEPTH	8

/* One lock inside a type. */
struct lock_field {
	char		name[LOCK_FIELD_LEN];	/* "sock.sk_receive_queue.lock" */
	u32		offset;
	u32		kinds;			/* LOCK_KIND_* */
	bool		inner;			/* part of another lock, as wait_lock is */
	char		members[LOCK_PATH_LEN];	/* from the searched type: ".sk.sk_lock.slock" */
	/* The structs around it from the outside in. */
	unsigned int	depth;
	struct {
		struct kbtf_type	type;
		u32			offset;
		u32			members_at;	/* where its part of @members begins */
	} path[LOCK_FIELD_DEPTH];
};

/* Returns other than 0 to stop. */
typedef int (*lock_field_fn)(const struct lock_field *field, void *arg);

struct lock_search {
	u32		start;		/* the offsets to look at */
	u32		end;		/* flexible arrays go on up to here */
	u32		kinds;
	const char	*variable;	/* begins a name that no struct begins */
	bool		whole_path;	/* begin every name with @variable */
	lock_field_fn	fn;
	void		*arg;
};

int lock_members__search(struct kbtf *types, struct kbtf_type type,
			 const struct lock_search *search);

/* The lock of @kinds at @offset.  False if there is none, or a union leaves it open. */
bool lock_members__at(struct kbtf *types, struct kbtf_type type, u32 offset, u32 kinds,
		      const char *variable, struct lock_field *field);

bool lock_members__any(struct kbtf *types, struct kbtf_type type);
/* Is @type a lock, or something like a wait queue that is named after what holds it? */
bool lock_members__is_part(struct kbtf_type type);
bool lock_members__is_flexible(struct kbtf_type type);

/* Does @word match the path to @field from any struct around it, or from @variable if not NULL? */
bool lock_field__has_path(const struct lock_field *field, const char *variable, const char *word);

#endif /* PERF_UTIL_LOCK_NAMES_MEMBERS_H */
