// SPDX-License-Identifier: GPL-2.0
/* The structs that a function can get at from its arguments: a breadth-first search in BTF. */
#include <stdio.h>
#include <string.h>
#include <bpf/btf.h>
#include <linux/kernel.h>
#include "util/lock/names/members.h"
#include "util/lock/names/reach.h"
#include "util/profile/array.h"
#include "util/profile/idmap.h"

/* @type is what a pointer at @distance points to. */
static void add_target(struct lock_reach *reach, struct kbtf_type type, unsigned int distance)
{
	struct kbtf_type *slot;

	/* Arrays of pointers, and results by reference */
	while (type.t && btf_is_ptr(type.t))
		type = kbtf_type__of(type.btf, type.t->type);
	if (!type.t)
		return;
	if (btf_is_void(type.t))
		reach->opaque = min(reach->opaque, distance);
	if (!btf_is_composite(type.t) && !btf_is_fwd(type.t))
		return;

	type = kbtf__canonical(reach->types, type);
	if (btf_is_fwd(type.t))
		reach->opaque = min(reach->opaque, distance);
	if (btf_is_fwd(type.t) || hashmap__find(&reach->distances, type.t, NULL))
		return;

	slot = profile_array__add(reach->queue, reach->nr_queued);
	if (slot)
		*slot = type;
	if (!slot || hashmap__add(&reach->distances, type.t, distance))
		reach->failed = true;
}

/* Follow the pointers in a value of @type. */
static void add_pointers(struct lock_reach *reach, struct kbtf_type type, unsigned int distance)
{
	while (type.t && btf_is_array(type.t))
		type = kbtf_type__of(type.btf, btf_array(type.t)->type);
	if (!type.t)
		return;

	if (btf_is_ptr(type.t))
		add_target(reach, type, distance);
	for (u32 i = 0; btf_is_composite(type.t) && i < btf_vlen(type.t); i++)
		add_pointers(reach, kbtf_type__of(type.btf, btf_members(type.t)[i].type), distance);
}

void lock_reach__init(struct lock_reach *reach, struct kbtf *types, const char *function)
{
	struct kbtf_type proto;
	char name[256];
	size_t next = 0;

	*reach = (struct lock_reach){ .types = types, .opaque = LOCK_REACH_NEVER };
	idmap__init(&reach->distances);

	/* A copy such as "f.isra.0" works on the same objects as f. */
	scnprintf(name, sizeof(name), "%.*s", (int)strcspn(function, "."), function);
	proto = kbtf__function(types, name);
	if (!proto.t || !btf_is_func_proto(proto.t))
		return;
	reach->known = true;

	for (u32 i = 0; i < btf_vlen(proto.t); i++)
		add_pointers(reach, kbtf_type__of(proto.btf, btf_params(proto.t)[i].type), 0);
	for (size_t i = 0; i < reach->nr_queued; i++)
		reach->helper |= lock_members__is_part(reach->queue[i]);
	add_pointers(reach, kbtf_type__of(proto.btf, proto.t->type), 0);

	for (unsigned int distance = 1; distance <= LOCK_REACH_MAX; distance++) {
		for (size_t end = reach->nr_queued; next < end; next++)
			add_pointers(reach, reach->queue[next], distance);
	}
}

void lock_reach__exit(struct lock_reach *reach)
{
	hashmap__clear(&reach->distances);
	free(reach->queue);
}

unsigned int lock_reach__distance(struct lock_reach *reach, struct kbtf_type type)
{
	long distance;

	type = kbtf__canonical(reach->types, type);
	return hashmap__find(&reach->distances, type.t, &distance) ? distance : LOCK_REACH_NEVER;
}
