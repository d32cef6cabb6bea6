// SPDX-License-Identifier: GPL-2.0
/* Size, create and map the arrays of bpf_skel/profile/. */
#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <bpf/libbpf.h>
#include <linux/kernel.h>
#include <linux/log2.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include "util/debug.h"
#include "util/profile/source/bpf/internal.h"

/* Hot cells for each CPU, when each has a histogram of 1,280 bytes */
#define HOT_WITH_HIST		256
static_assert(PROFILE_OTHER_ROWS * PROFILE_MAX_CONTEXTS < HOT_WITH_HIST,
	      "(other) leaves no hot cells for the rows");
/* Stacks or names for each key that has them.  Rows share them, so only a raised -M adds more. */
#define DEFAULT_INTERNED	4096
/* A load of 80% on buckets of seven slots, at which spills are still short */
#define KEYS_PER_TEN_BUCKETS	56

/* Events between two readings of the log: on all CPUs together, but at least so many on each */
#define LOG_RECORDS		(1U << 17)
#define MIN_LOG_RECORDS		1024U

/* Maps that take more than this get a warning. */
#define LARGE_MAPS_MIB		256

struct bpf_map *profile_bpf__find_map(struct profile_bpf *bpf, const char *name)
{
	return bpf_object__find_map_by_name(*bpf->setup.skeleton->obj, name);
}

int profile_maps__configure(struct profile_bpf *bpf)
{
	const struct profile_source_opts *opts = bpf->opts;
	const struct profile_bpf_setup *setup = &bpf->setup;
	struct profile_config *config = setup->config;
	int nr_cpus = libbpf_num_possible_cpus();

	if (nr_cpus < 0) {
		pr_err("Cannot count the CPUs: is /sys mounted?\n");
		return nr_cpus;
	}

	bpf->sizes = *setup->sizes;
	bpf->lost_taken = calloc(bpf->sizes.lost_reasons, sizeof(*bpf->lost_taken));
	bpf->part_ns = calloc(bpf->sizes.parts, sizeof(*bpf->part_ns));
	if (!bpf->lost_taken || !bpf->part_ns) {
		pr_err("Out of memory.\n");
		return -ENOMEM;
	}

	bpf->nr_cpus = nr_cpus;
	bpf->interned_room = opts->max_rows > PROFILE_DEFAULT_ROWS ? opts->max_rows :
								     DEFAULT_INTERNED;
	/* Bucket 0 stays empty: a table without slots looks there. */
	bpf->nr_buckets = 1;

	config->key_words = setup->key_words;
	config->max_stack = setup->max_stack;
	config->interned_size = max((setup->max_stack + PROFILE_TRACE_LEAD) * sizeof(u64),
				    (size_t)PROFILE_INTERNED_MIN);
	config->has_hist = opts->needs_hist;
	config->buffer_mask = !!opts->interval_ms;
	config->nr_rows = opts->max_rows * (setup->rows_per_row ?: 1) + PROFILE_OTHER_ROWS;
	if (opts->log) {
		config->nr_records = opts->log_rows ?: max(LOG_RECORDS / nr_cpus, MIN_LOG_RECORDS);
		config->nr_rows = PROFILE_OTHER_ROWS;
	}
	config->nr_index = roundup_pow_of_two(3UL * config->nr_rows + 256);
	config->nr_hot = opts->needs_hist ? HOT_WITH_HIST : PROFILE_MAX_HOT;
	config->nr_cells = config->nr_rows + nr_cpus * config->nr_hot;
	config->has_cpus = !!opts->cpus.list;
	memcpy(config->cpus, opts->cpus.bits, sizeof(config->cpus));
	config->word_type = profile_bpf__word_type();
	config->pid_ns = profile_bpf__pid_ns();
#ifdef __x86_64__
	config->ordered_stores = true;
#endif
	return 0;
}

void profile_maps__exit(struct profile_bpf *bpf)
{
	for (unsigned int i = 0; i < bpf->nr_mappings; i++)
		munmap(bpf->mappings[i].base, bpf->mappings[i].size);
	zfree(&bpf->lost_taken);
	zfree(&bpf->part_ns);
}

u64 profile_bpf__slots(struct profile_bpf *bpf, struct bpf_map *values, u32 nr)
{
	u64 table = 0;

	if (nr) {
		table = (u64)bpf->nr_buckets << 32 | DIV_ROUND_UP(nr * 10ULL, KEYS_PER_TEN_BUCKETS);
		bpf->nr_buckets += (u32)table + PROFILE_MAX_SPILL;
	}
	profile_bpf__size_map(values, profile_slots__size(table));
	return table;
}

u64 profile_bpf__slot_key(struct profile_bpf *bpf, u64 table, u32 slot)
{
	return slot < profile_slots__size(table) ? *profile_bpf_slots__key(bpf, table, slot) : 0;
}

void profile_bpf__want_interned(struct profile_bpf *bpf)
{
	bpf->interned_keys++;
}

static size_t values_size(const struct bpf_map *map)
{
	return (size_t)bpf_map__max_entries(map) * roundup(bpf_map__value_size(map), 8);
}

void *profile_bpf__map(struct profile_bpf *bpf, struct bpf_map *map)
{
	struct profile_bpf_mapping *mapping = bpf->mappings;
	char buf[STRERR_BUFSIZE];

	for (; mapping < bpf->mappings + bpf->nr_mappings; mapping++) {
		if (mapping->map == map)
			return mapping->base;
	}
	if (bpf->nr_mappings == PROFILE_BPF_MAX_MAPPINGS) {
		pr_err("Cannot map %s: PROFILE_BPF_MAX_MAPPINGS is too low.\n", bpf_map__name(map));
		return NULL;
	}

	mapping->map = map;
	mapping->size = values_size(map);
	mapping->base = mmap(NULL, mapping->size, PROT_READ | PROT_WRITE, MAP_SHARED,
			     bpf_map__fd(map), 0);
	if (mapping->base == MAP_FAILED) {
		pr_err("Cannot map %s: %s. Lower -M.\n", bpf_map__name(map),
		       str_error_r(errno, buf, sizeof(buf)));
		return NULL;
	}
	bpf->nr_mappings++;
	return mapping->base;
}

void *profile_bpf__map_optional(struct profile_bpf *bpf, struct bpf_map *map, int *err)
{
	void *base;

	if (*err || !bpf_map__autocreate(map))
		return NULL;

	base = profile_bpf__map(bpf, map);
	if (!base)
		*err = -ENOMEM;
	return base;
}

static void *map_by_name(struct profile_bpf *bpf, const char *name, int *err)
{
	return profile_bpf__map_optional(bpf, profile_bpf__find_map(bpf, name), err);
}

static void size_by_name(struct profile_bpf *bpf, const char *name, u32 entries)
{
	profile_bpf__size_map(profile_bpf__find_map(bpf, name), entries);
}

static void size_maps(struct profile_bpf *bpf)
{
	struct profile_config *config = bpf->setup.config;
	struct bpf_map *interned = profile_bpf__find_map(bpf, "profile_interned");
	u32 buffers = config->buffer_mask + 1;

	bpf_map__set_value_size(interned, sizeof(struct profile_interned) + config->interned_size);
	config->interned_slots = profile_bpf__slots(bpf, interned,
						    bpf->interned_keys * bpf->interned_room);

	size_by_name(bpf, "profile_buckets", bpf->nr_buckets);
	size_by_name(bpf, "profile_traces", config->max_stack ? bpf->sizes.contexts : 0);
	size_by_name(bpf, "profile_losses", bpf->nr_cpus);
	size_by_name(bpf, "profile_log_ends", config->nr_records ? 2 * bpf->nr_cpus : 0);
	size_by_name(bpf, "profile_log", config->nr_records * 2 * bpf->nr_cpus);
	size_by_name(bpf, "profile_buffers", buffers);
	size_by_name(bpf, "profile_index", buffers * config->nr_index);
	size_by_name(bpf, "profile_rows", buffers * config->nr_rows);
	size_by_name(bpf, "profile_cells", buffers * config->nr_cells);
	size_by_name(bpf, "profile_hists", config->has_hist * buffers * config->nr_cells);
}

/* The large maps are all arrays, whose memory the kernel allocates when it creates them. */
static void warn_if_large(struct profile_bpf *bpf)
{
	struct bpf_map *map;
	u64 size = 0;

	bpf_object__for_each_map(map, *bpf->setup.skeleton->obj) {
		bool percpu = bpf_map__type(map) == BPF_MAP_TYPE_PERCPU_ARRAY;

		if (bpf_map__autocreate(map))
			size += values_size(map) * (percpu ? bpf->nr_cpus : 1);
	}
	if (size > LARGE_MAPS_MIB << 20)
		pr_warning("%sWarning: this trace takes %u MiB of kernel memory. A lower -M takes less.\n",
			   bpf->opts->comment, (unsigned int)DIV_ROUND_UP(size, 1 << 20));
}

int profile_maps__load(struct profile_bpf *bpf)
{
	int err;

	size_maps(bpf);
	warn_if_large(bpf);
	err = profile_bpf__load_skeleton(bpf->setup.skeleton) ?: profile_grace__init(&bpf->grace);

	bpf->buffers = map_by_name(bpf, "profile_buffers", &err);
	bpf->index = map_by_name(bpf, "profile_index", &err);
	bpf->rows = map_by_name(bpf, "profile_rows", &err);
	bpf->cells = map_by_name(bpf, "profile_cells", &err);
	bpf->hists = map_by_name(bpf, "profile_hists", &err);
	bpf->losses = map_by_name(bpf, "profile_losses", &err);
	bpf->log_ends = map_by_name(bpf, "profile_log_ends", &err);
	bpf->log = map_by_name(bpf, "profile_log", &err);
	bpf->buckets = map_by_name(bpf, "profile_buckets", &err);
	bpf->interned = map_by_name(bpf, "profile_interned", &err);
	return err;
}
