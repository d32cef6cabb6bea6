// SPDX-License-Identifier: GPL-2.0
/* From a process, a time and an address to a mapping (umaps.c), a file (usymtabs.c) and a name. */
#include <elf.h>
#include <errno.h>
#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include "util/debug.h"
#include "util/map.h"
#include "util/profile/profile.h"
#include "util/profile/source/ksyms.h"
#include "util/profile/source/umaps-host.h"
#include "util/profile/source/umaps.h"
#include "util/profile/source/usyms.h"
#include "util/profile/source/usymtabs.h"
#include "util/profile/source/verbose.h"
#include "util/symbol.h"

#define USYMS_NAME_LEN		1024

#define USYMS_LOST_NOTE \
	"Processes made mappings faster than perf could follow: some user frames may lack names."
#define USYMS_FULL_NOTE \
	"Processes have more mappings than perf has room for: some user frames may lack names."
#define USYMS_GONE_NOTE \
	"Some user frames lack names: their files were replaced, or out of reach, when perf looked."
#define USYMS_RECORDED_NOTE \
	"Some user frames lack names: their files are stripped, or not on this host. 'perf buildid-cache -a FILE' adds one, if the recording has its build id (--buildid-mmap)."

struct usyms {
	struct umaps		umaps;
	struct usymtabs		symtabs;
	struct umaps_host	*host;		/* NULL for a recording */
	bool			lost;
	u64			reports;	/* how many have begun */
	u64			tick_ns;	/* a recording's time at the last tick */
};

static struct usyms *usyms__new(struct machine *machine, u64 recorded_ns)
{
	struct usyms *usyms = zalloc(sizeof(*usyms));

	if (!usyms) {
		pr_err("Not enough memory for user symbols\n");
		return NULL;
	}
	umaps__init(&usyms->umaps, /*on_host=*/!machine);
	usymtabs__init(&usyms->symtabs, machine, recorded_ns);
	return usyms;
}

struct usyms *usyms__new_data(struct machine *machine, u64 recorded_ns)
{
	return usyms__new(machine, recorded_ns);
}

static struct usyms *usyms__new_live(bool follow)
{
	struct usyms *usyms = usyms__new(NULL, 0);
	int level;

	if (!usyms)
		return NULL;

	level = verbose__lower();
	if (symbol__init(NULL))
		pr_err("Cannot set up perf's symbol tables\n");
	else
		usyms->host = umaps_host__new(&usyms->umaps, follow);
	verbose__restore(level);

	if (usyms->host)
		return usyms;
	usyms__delete(usyms);
	return NULL;
}

struct usyms *usyms__new_host(void)
{
	return usyms__new_live(/*follow=*/true);
}

struct usyms *usyms__new_snapshot(void)
{
	return usyms__new_live(/*follow=*/false);
}

void usyms__read_process(struct usyms *usyms, s32 pid, s32 tid)
{
	int level = verbose__lower();

	if (!umaps__find_below(&usyms->umaps, pid, 0, ~0ULL))
		umaps_host__read(usyms->host, pid, tid);
	verbose__restore(level);
}

void usyms__delete(struct usyms *usyms)
{
	if (!usyms)
		return;
	umaps_host__delete(usyms->host);
	umaps__exit(&usyms->umaps);
	usymtabs__exit(&usyms->symtabs);
	free(usyms);
}

static int usyms__result(int err)
{
	char buf[STRERR_BUFSIZE];

	if (err >= 0)
		return 0;
	pr_err("Cannot follow the mappings of processes: %s\n",
	       str_error_r(-err, buf, sizeof(buf)));
	return err;
}

static int usyms__update(struct usyms *usyms, bool recover)
{
	int level = verbose__lower();
	int ret = umaps_host__poll(usyms->host);

	if (!ret && recover)
		ret = umaps_host__recover(usyms->host);
	verbose__restore(level);
	usyms->lost |= ret > 0;
	return usyms__result(ret);
}

int usyms__poll(struct usyms *usyms)
{
	/* To read /proc takes long enough to lose more records, so it is not done each time. */
	bool is_due = usyms->umaps.ticks % UMAPS_GRACE_TICKS == 0;
	int err = usyms__update(usyms, /*recover=*/is_due);

	umaps__tick(&usyms->umaps);
#ifdef __GLIBC__
	/* A symbol table is many small blocks, whose pages free() does not give back. */
	if (is_due)
		malloc_trim(0);
#endif
	return err;
}

int usyms__begin_report(struct usyms *usyms)
{
	usyms->reports++;
	return usyms__update(usyms, /*recover=*/true);
}

void usyms__end_report(struct usyms *usyms)
{
	umaps__reported(&usyms->umaps);
	usymtabs__trim(&usyms->symtabs);
}

int usyms__process(struct usyms *usyms, const union perf_event *event, u64 time)
{
	/* A record that perf has made from /proc has no time. */
	if (time == ~0ULL)
		time = 0;
	if (time >= usyms->tick_ns + NSEC_PER_SEC) {
		usyms->tick_ns = time;
		umaps__tick(&usyms->umaps);
	}
	return usyms__result(umaps__process(&usyms->umaps, event, time, /*wall_ns=*/0));
}

u64 usyms__time(struct usyms *usyms, s32 pid)
{
	return umaps__changed(&usyms->umaps, pid);
}

static bool umap__is_anonymous(const struct umap *map)
{
	return is_anon_memory(map->path) || is_no_dso_memory(map->path);
}

static bool umap__has_file(const struct umap *map)
{
	return map->path[0] == '/' && !umap__is_anonymous(map);
}

static struct dso *usyms__file(struct usyms *usyms, struct umap *map, s32 pid)
{
	return usymtabs__of_file(&usyms->symtabs, map, pid, umaps__parent(&usyms->umaps, pid));
}

static struct symbol *usyms__jit(struct usyms *usyms, s32 pid, u64 addr)
{
	return usymtabs__find_jit(&usyms->symtabs, pid, addr, usyms->umaps.ticks + usyms->reports);
}

void usyms__expect(struct usyms *usyms, s32 pid, const u64 *words, unsigned int nr)
{
	int level = verbose__lower();

	umaps__keep(&usyms->umaps, pid);
	for (unsigned int i = 0; i + 1 < nr; i++) {
		struct umap *map = umaps__find(&usyms->umaps, pid, words[nr - 1],
					       words[i] - (i > 0));

		if (map && umap__has_file(map))
			usyms__file(usyms, map, pid);
		else if (map && umap__is_anonymous(map))
			usyms__jit(usyms, pid, words[i] - (i > 0));
	}
	verbose__restore(level);
}

struct usyms_variable usyms__variable(struct usyms *usyms, s32 pid, u64 time, u64 addr)
{
	struct umap *map = umaps__find_below(&usyms->umaps, pid, time ?: usyms__time(usyms, pid),
					     addr);
	struct usyms_variable variable = {};
	struct symbol *sym;
	struct dso *dso;
	int level;

	umaps__keep(&usyms->umaps, pid);
	if (!map || !umap__has_file(map))
		return variable;

	level = verbose__lower();
	dso = usyms__file(usyms, map, pid);
	verbose__restore(level);
	variable.unreachable = !dso;
	if (!dso || addr < map->data_start || addr >= map->data_end)
		return variable;

	/* perf gives the symbols of .bss the offsets that they would have in the file. */
	addr = addr - map->data_start + map->data_pgoff;
	sym = dso__find_symbol(dso, addr);
	if (sym && symbol__type(sym) == STT_OBJECT) {
		variable.name = sym->name;
		variable.offset = addr - sym->start;
		variable.size = sym->end - sym->start;
	}
	return variable;
}

/*
 * @back is 1 for a return address, which may lie just past the end of its
 * function.  Returns a note for the profile if the name is missing, or NULL.
 */
static const char *usyms__name(struct usyms *usyms, s32 pid, u64 time, u64 ip, u64 back, char *buf)
{
	struct umap *map = umaps__find(&usyms->umaps, pid, time, ip - back);
	const char *note = NULL;
	struct symbol *sym = NULL;
	u64 addr = ip;

	scnprintf(buf, USYMS_NAME_LEN, "%#" PRIx64, ip);
	if (!map)
		return usyms->umaps.full ? USYMS_FULL_NOTE : usyms->lost ? USYMS_LOST_NOTE : NULL;

	if (umap__is_anonymous(map)) {
		sym = usyms__jit(usyms, pid, ip - back);
	} else {
		const char *slash = strrchr(map->path, '/');

		addr = ip - map->start + map->pgoff;
		scnprintf(buf, USYMS_NAME_LEN, "%s+%#" PRIx64, slash ? slash + 1 : map->path, addr);
	}
	if (umap__has_file(map)) {
		struct dso *dso = usyms__file(usyms, map, pid);

		if (dso)
			sym = dso__find_symbol(dso, addr - back);
		else
			note = usyms->host ? USYMS_GONE_NOTE : USYMS_RECORDED_NOTE;
	}

	if (sym)
		scnprintf(buf, USYMS_NAME_LEN, "%s+%#" PRIx64, sym->name, addr - sym->start);
	return note;
}

const struct profile_stack *usyms__stack(struct usyms *usyms, struct profile *profile, s32 pid,
					 const u64 *words, unsigned int nr, unsigned int depth)
{
	const struct profile_stack *stack = NULL;
	struct profile_frame *frames;
	char name[USYMS_NAME_LEN];
	int level, err = 0;

	depth = nr ? min(depth, nr - 1) : 0;
	if (!depth)
		return ksyms__stack(NULL, profile, NULL, 0);

	frames = calloc(depth, sizeof(*frames));
	if (!frames)
		return NULL;

	level = verbose__lower();
	for (unsigned int i = 0; i < depth && !err; i++) {
		const char *note = usyms__name(usyms, pid, words[nr - 1], words[i], i > 0, name);

		frames[i] = (struct profile_frame){ words[i], profile__text(profile, name) };
		if (note)
			err = profile__note(profile, "%s", note);
	}
	verbose__restore(level);

	if (!err)
		stack = profile__stack(profile, frames, depth);
	free(frames);
	return stack;
}
