// SPDX-License-Identifier: GPL-2.0
/* The saved profiles that a plan names: the base of --diff, and those of -i. */
#include <errno.h>
#include "util/debug.h"
#include "util/profile/cmd/plan.h"
#include "util/profile/source/saved/saved.h"

/* Unless the user has chosen keys, --diff goes by the keys of its base. */
int profile_plan__load_base(struct profile_plan *plan)
{
	const struct profile_schema *schema = plan->schema;
	char missing[256], present[256];
	u32 keys;

	plan->base = profile_saved__load(&plan->where, plan->diff);
	if (!plan->base)
		return -EINVAL;
	if (!plan->keys_chosen) {
		plan->source.keys = plan->base->keys;
		plan->key_order = plan->base->order;
	}
	keys = profile_schema__implied_keys(schema, plan->base->keys);
	plan->source.keys &= keys | ~plan->optional_keys;
	if (!(plan->source.keys & ~keys))
		return 0;
	profile_schema__key_names(schema, plan->source.keys & ~keys, missing, sizeof(missing));
	profile_schema__key_names(schema, keys, present, sizeof(present));
	pr_err("--diff: %s is not grouped by %s. Choose from its keys with --group-by: %s\n",
	       plan->diff, missing, present);
	return -EINVAL;
}

int profile_plan__read_saved(const struct profile_plan *plan, struct profile_receiver *receiver)
{
	const struct profile_saved_opts saved = {
		.schema		= plan->schema,
		.where		= &plan->where,
		.inputs		= plan->inputs,
		.nr_inputs	= plan->nr_inputs,
		.order		= plan->source.group_by ? &plan->key_order : NULL,
		.base		= plan->base,
		.optional_keys	= plan->optional_keys,
		.keys_chosen	= plan->keys_chosen,
	};

	return profile_saved__read(&plan->source, &saved, receiver);
}
