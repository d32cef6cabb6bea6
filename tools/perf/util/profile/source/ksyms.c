// SPDX-License-Identifier: GPL-2.0
/* Kernel symbols through perf's machine and kernel maps.  A name is right or absent. */
#include <elf.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include "util/build-id.h"
#include "util/dso.h"
#include "util/env.h"
#include "util/event.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/profile/profile.h"
#include "util/profile/source/kmodules.h"
#include "util/profile/source/ksyms.h"
#include "util/profile/source/verbose.h"
#include "util/sample.h"
#include "util/symbol.h"

#define KALLSYMS	"/proc/kallsyms"
#define MODULES		"/proc/modules"

#define KSYMS_HIDDEN \
	"kernel addresses are hidden, so functions have no names: run with CAP_SYSLOG, and with the sysctl kernel.kptr_restrict below 2"
#define KSYMS_MISSING \
	"the kernel's symbols cannot be read, so functions have no names: check /proc/kallsyms, or the file given with --vmlinux or --kallsyms"
#define KSYMS_FOREIGN \
	"the recorded kernel is not the running one, so functions have no names: give its symbols with --vmlinux or --kallsyms"
#define KSYMS_UNMAPPED \
	"the recording does not say where the kernel was, so functions have no names: record with CAP_SYSLOG, and with the sysctl kernel.kptr_restrict below 2"

struct ksyms {
	struct machine	*machine;
	bool		on_host;
	bool		tried;
	bool		asked_for;
	bool		has_reader;
	pthread_t	reader;
	const char	*problem;
	const char	*missing_bound;	/* of the locking code */
	const char	*bound_missed;	/* the same, once a caller has needed it */
	u64		text_end;	/* of the image; 0 if not known */
	struct kmodules	modules;
	unsigned int	generation;
	struct perf_env	env;
	char		cached_kallsyms[PATH_MAX];
};

struct ksyms_search {
	struct ksyms	*ksyms;
	const char	*name;
	u64		addr;
	u64		offset;
};

struct ksyms_range {
	const char	*name;
	u64		*range;
};

struct ksyms_walk {
	struct ksyms		*ksyms;
	ksyms_function_fn	fn;
	void			*arg;
};

static int ksyms__check_file(const char *option, const char *path)
{
	char buf[STRERR_BUFSIZE];

	if (!path || !access(path, R_OK))
		return 0;
	pr_err("%s: cannot read %s: %s\n", option, path, str_error_r(errno, buf, sizeof(buf)));
	return -EINVAL;
}

int ksyms__check_files(void)
{
	return ksyms__check_file("--vmlinux", symbol_conf.vmlinux_name) ?:
	       ksyms__check_file("--kallsyms", symbol_conf.kallsyms_name);
}

struct ksyms *ksyms__new(struct machine *machine)
{
	struct ksyms *ksyms = zalloc(sizeof(*ksyms));

	if (!ksyms)
		return NULL;
	ksyms->machine = machine;
	ksyms->on_host = !machine;
	if (ksyms->on_host)
		kmodules__init(&ksyms->modules);
	perf_env__init(&ksyms->env);
	return ksyms;
}

void ksyms__delete(struct ksyms *ksyms)
{
	if (!ksyms)
		return;
	ksyms__await(ksyms);
	if (ksyms->on_host)
		machine__delete(ksyms->machine);
	if (symbol_conf.kallsyms_name == ksyms->cached_kallsyms)
		symbol_conf.kallsyms_name = NULL;
	kmodules__exit(&ksyms->modules);
	perf_env__exit(&ksyms->env);
	free(ksyms);
}

/* Tell @machine of a map, as a recording would. */
static int ksyms__add_map(void *machine, const char *name, u64 start, u64 size)
{
	struct perf_sample sample = { .cpumode = PERF_RECORD_MISC_KERNEL };
	union perf_event event = { .mmap = { .start = start, .len = size } };

	scnprintf(event.mmap.filename, sizeof(event.mmap.filename), "%s", name);
	return machine__process_mmap_event(machine, &event, &sample);
}

/*
 * machine__new_host() reads kallsyms twice to find the kernel's end, and walks
 * /lib/modules.  Describing the maps by hand leaves one reading, for the symbols.
 */
static const char *ksyms__load_kallsyms(struct ksyms *ksyms)
{
	u64 start;

	if (kallsyms__get_function_start(KALLSYMS, "_stext", &start))
		return KSYMS_MISSING;
	if (!start)
		return KSYMS_HIDDEN;

	ksyms->machine = zalloc(sizeof(*ksyms->machine));
	if (!ksyms->machine || machine__init(ksyms->machine, "", HOST_KERNEL_ID)) {
		zfree(&ksyms->machine);
		return KSYMS_MISSING;
	}
	ksyms->machine->env = &ksyms->env;

	ksyms__add_map(ksyms->machine, "[kernel.kallsyms]_stext", start, ~0ULL - start);
	if (!machine__kernel_map(ksyms->machine))
		return KSYMS_MISSING;
	/* This fails on a kernel without modules. */
	modules__parse(MODULES, ksyms->machine, ksyms__add_map);

	return machine__load_kallsyms(ksyms->machine, KALLSYMS) > 0 ? NULL : KSYMS_MISSING;
}

void ksyms__poll(struct ksyms *ksyms)
{
	kmodules__poll(&ksyms->modules);
}

void ksyms__refresh(struct ksyms *ksyms)
{
	if (!ksyms->on_host || !kmodules__cut(&ksyms->modules))
		return;
	ksyms->generation++;
	if (ksyms->problem)
		return;
	machine__delete(ksyms->machine);
	ksyms->machine = NULL;
	ksyms->tried = false;
}

unsigned int ksyms__generation(const struct ksyms *ksyms)
{
	return ksyms->generation;
}

bool ksyms__doubts_module(const struct ksyms *ksyms, const char *module)
{
	return kmodules__is_successor(&ksyms->modules, module);
}

static const char *ksyms__load_host(struct ksyms *ksyms)
{
	if (symbol_conf.kptr_restrict)
		return KSYMS_HIDDEN;
	if (!symbol_conf.vmlinux_name && !symbol_conf.kallsyms_name)
		return ksyms__load_kallsyms(ksyms);

	ksyms->machine = machine__new_host(&ksyms->env);
	if (!ksyms->machine || map__load(machine__kernel_map(ksyms->machine)) < 0)
		return KSYMS_MISSING;
	return NULL;
}

static bool ksyms__is_foreign(struct ksyms *ksyms, struct dso *kernel)
{
	const struct perf_env *env = ksyms->machine->env;
	struct build_id running = {};
	struct utsname uts;

	if (dso__has_build_id(kernel) && !sysfs__read_build_id("/sys/kernel/notes", &running))
		return !dso__build_id_equal(kernel, &running);
	return env && env->os_release && !uname(&uts) && strcmp(env->os_release, uts.release);
}

/* Use the copy of kallsyms that perf record left in the build-id cache, if there is one. */
static void ksyms__use_cache(struct ksyms *ksyms, struct dso *kernel)
{
	const struct build_id *bid = dso__bid(kernel);
	char hex[SBUILD_ID_SIZE] = "";

	for (size_t i = 0; i < bid->size && i < BUILD_ID_SIZE; i++)
		snprintf(hex + 2 * i, 3, "%02x", bid->data[i]);
	if (*hex && build_id_cache__kallsyms_path(hex, ksyms->cached_kallsyms, PATH_MAX))
		symbol_conf.kallsyms_name = ksyms->cached_kallsyms;
}

static const char *ksyms__load_data(struct ksyms *ksyms)
{
	struct map *map = machine__kernel_map(ksyms->machine);
	bool guess = !symbol_conf.vmlinux_name && !symbol_conf.kallsyms_name;
	bool foreign;

	if (!map || !map__start(map))
		return KSYMS_UNMAPPED;

	foreign = guess && ksyms__is_foreign(ksyms, map__dso(map));
	if (foreign || (guess && symbol_conf.kptr_restrict))
		ksyms__use_cache(ksyms, map__dso(map));
	foreign = foreign && !symbol_conf.kallsyms_name;

	if (map__load(map) < 0) {
		if (foreign)
			return KSYMS_FOREIGN;
		return guess && symbol_conf.kptr_restrict ? KSYMS_HIDDEN : KSYMS_MISSING;
	}
	/* For want of anything better, perf falls back on the running kernel's symbols. */
	map = machine__kernel_map(ksyms->machine);
	if (foreign && dso__symtab_type(map__dso(map)) == DSO_BINARY_TYPE__KALLSYMS)
		return KSYMS_FOREIGN;
	return NULL;
}

/* A module that got its symbols from kallsyms needs no file. */
static int ksyms__mark_loaded(struct map *map, void *data __maybe_unused)
{
	if (dso__has_symbols(map__dso(map)))
		dso__set_loaded(map__dso(map));
	return 0;
}

static void ksyms__find_bounds(struct ksyms *ksyms)
{
	static const char * const bounds[] = {
		"__sched_text_start", "__sched_text_end", "__lock_text_start", "__lock_text_end",
	};
	struct map *map = machine__kernel_map(ksyms->machine);
	unsigned int found = 0;
	struct rb_node *node;
	struct symbol *sym;

	dso__for_each_symbol(map__dso(map), sym, node) {
		if (sym->name[0] != '_')
			continue;
		if (!strcmp(sym->name, "_etext"))
			ksyms->text_end = map__unmap_ip(map, sym->start);
		for (size_t i = 0; i < ARRAY_SIZE(bounds); i++)
			found |= !strcmp(sym->name, bounds[i]) << i;
	}

	ksyms->missing_bound = NULL;
	for (size_t i = 0; i < ARRAY_SIZE(bounds); i++) {
		if (!(found & 1U << i))
			ksyms->missing_bound = bounds[i];
	}
	/* machine__is_lock_function() takes the others for granted, unless it has given up. */
	if (ksyms->missing_bound)
		ksyms->machine->sched.text_start = 1;
}

static const char *ksyms__load(struct ksyms *ksyms)
{
	const char *problem;

	/* Section bounds such as __lock_text_start share their address with a function. */
	symbol_conf.allow_aliases = true;
	if (symbol__init(ksyms->on_host ? NULL : ksyms->machine->env) < 0)
		return KSYMS_MISSING;

	problem = ksyms->on_host ? ksyms__load_host(ksyms) : ksyms__load_data(ksyms);
	if (problem)
		return problem;
	maps__for_each_map(machine__kernel_maps(ksyms->machine), ksyms__mark_loaded, NULL);
	ksyms__find_bounds(ksyms);
	return NULL;
}

static void *ksyms__read(void *arg)
{
	struct ksyms *ksyms = arg;

	ksyms->tried = true;
	ksyms->problem = ksyms__load(ksyms);
	return NULL;
}

void ksyms__read_ahead(struct ksyms *ksyms)
{
	/* verbose__lower() would silence the other thread too. */
	if (ksyms->tried || verbose > 0)
		return;
#ifdef M_ARENA_MAX
	/* glibc would grow an arena of the thread's own with an mprotect() for each page. */
	mallopt(M_ARENA_MAX, 1);
#endif
	ksyms->has_reader = !pthread_create(&ksyms->reader, NULL, ksyms__read, ksyms);
}

void ksyms__await(struct ksyms *ksyms)
{
	if (ksyms->has_reader)
		pthread_join(ksyms->reader, NULL);
	ksyms->has_reader = false;
}

struct machine *ksyms__machine(struct ksyms *ksyms)
{
	ksyms__await(ksyms);
	ksyms->asked_for = true;
	if (!ksyms->tried) {
		int level = verbose__lower();

		ksyms__read(ksyms);
		verbose__restore(level);
	}
	return ksyms->problem ? NULL : ksyms->machine;
}

/* Some kernels' kallsyms calls all that is in .data a function. */
static bool ksyms__is_code(struct ksyms *ksyms, struct map *map, struct symbol *sym)
{
	return symbol__type(sym) == STT_FUNC &&
	       (!ksyms->text_end || map__unmap_ip(map, sym->start) < ksyms->text_end ||
		map__dso(map) != map__dso(machine__kernel_map(ksyms->machine)));
}

/*
 * Section bounds.  Without CONFIG_KALLSYMS_ALL, perf extends them over all the data that
 * follows.
 */
static bool ksyms__is_bound(const char *name, bool is_code)
{
	if (!strcmp(name, "_etext") || !strcmp(name, "_einittext") || !strcmp(name, "_end"))
		return true;
	/* __start_renaming() and __stop_tty() are functions. */
	return !is_code && (strstarts(name, "__start_") || strstarts(name, "__stop_") ||
			    strstarts(name, "__end_"));
}

static int ksyms__search_addr(struct map *map, void *data)
{
	struct ksyms_search *search = data;
	u64 addr = map__map_ip(map, search->addr);
	struct symbol *sym = dso__find_symbol(map__dso(map), addr);
	const char *module = dso__short_name(map__dso(map));
	struct ksyms *ksyms = search->ksyms;
	struct rb_node *prev;
	bool is_code;

	if (!sym)
		return 0;
	/* Of several names for one address, the kernel lists the best first. */
	while ((prev = rb_prev(&sym->rb_node)) &&
	       rb_entry(prev, struct symbol, rb_node)->start == sym->start)
		sym = rb_entry(prev, struct symbol, rb_node);

	is_code = ksyms__is_code(ksyms, map, sym);
	if (ksyms__is_bound(sym->name, is_code) ||
	    (!is_code && ksyms__doubts_module(ksyms, module)) ||
	    kmodules__was_other_code(&ksyms->modules, module, map__unmap_ip(map, sym->start),
				     search->addr))
		return 0;

	search->name = sym->name;
	search->offset = addr - sym->start;
	return 1;
}

const char *ksyms__symbol(struct ksyms *ksyms, u64 ip, u64 *offset)
{
	struct machine *machine = ksyms__machine(ksyms);
	struct ksyms_search search = { .ksyms = ksyms, .addr = ip };
	struct map *map;
	int level;

	if (!machine || !ip)
		return NULL;

	map = maps__find(machine__kernel_maps(machine), ip);
	level = verbose__lower();
	if (map && map__load(map) >= 0)
		ksyms__search_addr(map, &search);
	verbose__restore(level);
	map__put(map);
	/* A module's data lies apart from its text, which is all that its map covers. */
	if (!search.name && ksyms->on_host && !symbol_conf.vmlinux_name)
		maps__for_each_map(machine__kernel_maps(machine), ksyms__search_addr, &search);

	*offset = search.offset;
	return search.name;
}

const char *ksyms__function(struct ksyms *ksyms, u64 ip)
{
	u64 offset;

	return ksyms__symbol(ksyms, ip, &offset);
}

const char *ksyms__name(struct ksyms *ksyms, u64 ip, char *buf, size_t size)
{
	u64 offset = 0;
	const char *name = ksyms__symbol(ksyms, ip, &offset);

	/* A call that never returns leaves the address of the next function's padding. */
	if (name && !offset && strstarts(name, "__pfx_")) {
		name = ksyms__symbol(ksyms, ip - 1, &offset);
		offset++;
	}

	if (!name)
		snprintf(buf, size, "%#" PRIx64, ip);
	else if (offset)
		snprintf(buf, size, "%s+%#" PRIx64, name, offset);
	else
		snprintf(buf, size, "%s", name);
	return buf;
}

/* perf's own search by name first sorts all symbols, which takes as long as thirty walks. */
static int ksyms__search_name(struct map *map, void *data)
{
	struct ksyms_search *search = data;
	struct rb_node *node;
	struct symbol *sym;

	dso__for_each_symbol(map__dso(map), sym, node) {
		if (!strcmp(sym->name, search->name)) {
			search->addr = map__unmap_ip(map, sym->start);
			return 1;
		}
	}
	return 0;
}

u64 ksyms__address(struct ksyms *ksyms, const char *name)
{
	struct machine *machine = ksyms__machine(ksyms);
	struct ksyms_search search = { .name = name };

	if (machine && !ksyms__search_name(machine__kernel_map(machine), &search))
		maps__for_each_map(machine__kernel_maps(machine), ksyms__search_name, &search);
	return search.addr;
}

static int ksyms__widen_range(struct map *map, void *data)
{
	struct ksyms_range *search = data;
	u64 *range = search->range;
	struct rb_node *node;
	struct symbol *sym;

	dso__for_each_symbol(map__dso(map), sym, node) {
		if (!strcmp(sym->name, search->name)) {
			range[0] = min(range[0], map__unmap_ip(map, sym->start));
			range[1] = max(range[1], map__unmap_ip(map, sym->start));
		}
	}
	return 0;
}

bool ksyms__range(struct ksyms *ksyms, const char *name, u64 range[2])
{
	struct ksyms_range search = { .name = name, .range = range };
	struct machine *machine = ksyms__machine(ksyms);

	range[0] = ~0ULL;
	range[1] = 0;
	if (machine)
		maps__for_each_map(machine__kernel_maps(machine), ksyms__widen_range, &search);
	return range[1];
}

static int ksyms__walk_map(struct map *map, void *data)
{
	struct ksyms_walk *walk = data;
	struct rb_node *node;
	struct symbol *sym;

	dso__for_each_symbol(map__dso(map), sym, node) {
		struct rb_node *next = node;
		u64 end = sym->end;
		int ret;

		if (!ksyms__is_code(walk->ksyms, map, sym))
			continue;
		/* Of several names for one address in kallsyms, only the last has a size. */
		while (end == sym->start && (next = rb_next(next)) &&
		       rb_entry(next, struct symbol, rb_node)->start == sym->start)
			end = rb_entry(next, struct symbol, rb_node)->end;

		ret = walk->fn(sym->name, map__unmap_ip(map, sym->start), end - sym->start,
			       walk->arg);
		if (ret)
			return ret;
	}
	return 0;
}

int ksyms__visit_functions(struct ksyms *ksyms, ksyms_function_fn fn, void *arg)
{
	struct machine *machine = ksyms__machine(ksyms);
	struct ksyms_walk walk = { ksyms, fn, arg };

	return machine ? maps__for_each_map(machine__kernel_maps(machine), ksyms__walk_map, &walk) :
			 0;
}

const struct profile_stack *ksyms__stack(struct ksyms *ksyms, struct profile *profile,
					 const u64 *ips, unsigned int nr)
{
	struct profile_frame *frames = calloc(nr ?: 1, sizeof(*frames));
	const struct profile_stack *stack = NULL;
	char buf[KSYMS_NAME_LEN] = PROFILE_NO_STACK;

	if (!frames)
		return NULL;

	for (unsigned int i = 0; i < (nr ?: 1); i++) {
		if (nr) {
			frames[i].ip = ips[i];
			ksyms__name(ksyms, ips[i], buf, sizeof(buf));
		}
		frames[i].name = profile__text(profile, buf);
		if (!frames[i].name)
			goto out;
	}
	stack = profile__stack(profile, frames, nr ?: 1);
out:
	free(frames);
	return stack;
}

const char *ksyms__problem(struct ksyms *ksyms)
{
	ksyms__machine(ksyms);
	return ksyms->problem;
}

bool ksyms__knows_locking(struct ksyms *ksyms)
{
	if (!ksyms__machine(ksyms))
		return false;
	ksyms->bound_missed = ksyms->missing_bound;
	return !ksyms->missing_bound;
}

int ksyms__note(struct ksyms *ksyms, struct profile *profile)
{
	int err = 0;

	ksyms__await(ksyms);
	if (ksyms->asked_for && ksyms->problem)
		err = profile__note(profile, "%s", ksyms->problem);
	if (!err && ksyms->bound_missed)
		err = profile__note(profile,
				    "the kernel's symbols lack %s, so the locking code cannot be told from its callers: give whole ones with --vmlinux or --kallsyms",
				    ksyms->bound_missed);
	if (!err && ksyms->modules.failed)
		err = profile__note(profile, "out of memory, so names in modules may be stale");
	if (!err && *ksyms->modules.unloaded)
		err = profile__note(profile,
				    "the module %s was unloaded, so what lay in it or took its place may have no name, and a filter for a name in it keeps the old address",
				    ksyms->modules.unloaded);
	return err;
}
