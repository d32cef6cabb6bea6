// SPDX-License-Identifier: GPL-2.0
/* Tell the BPF programs where the locking code is and how to unwind; report fallbacks. */
#include <stdio.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "util/lock/bpf.h"
#include "util/lock/wrappers.h"
#include "util/profile/source/ksyms.h"

#define ORC_IP_SIZE	4
#define ORC_ENTRY_SIZE	6

enum stack_symbol {
	SCHED_START,
	SCHED_END,
	LOCK_START,
	LOCK_END,
	DEBUG_SPINLOCK,
	TEXT_START,
	TEXT_END,
	ORC_IPS_START,
	ORC_IPS_END,
	ORC_START,
	ORC_END,
	SOME_FUNCTION,
	RETPROBE_TRAMPOLINE,
	GRAPH_TRAMPOLINE,
	NR_SYMBOLS,
};

static const char *const symbol_names[NR_SYMBOLS] = {
	[SCHED_START]		= "__sched_text_start",
	[SCHED_END]		= "__sched_text_end",
	[LOCK_START]		= "__lock_text_start",
	[LOCK_END]		= "__lock_text_end",
	[DEBUG_SPINLOCK]	= "do_raw_spin_lock",
	[TEXT_START]		= "_stext",
	[TEXT_END]		= "_etext",
	[ORC_IPS_START]		= "__start_orc_unwind_ip",
	[ORC_IPS_END]		= "__stop_orc_unwind_ip",
	[ORC_START]		= "__start_orc_unwind",
	[ORC_END]		= "__stop_orc_unwind",
	[SOME_FUNCTION]		= "schedule",
#ifdef __aarch64__
	[RETPROBE_TRAMPOLINE]	= "__kretprobe_trampoline",
#else
	[RETPROBE_TRAMPOLINE]	= "arch_rethook_trampoline",
#endif
	[GRAPH_TRAMPOLINE]	= "return_to_handler",
};

/* From the symbol @start to the next one; empty if either is missing. */
static struct lock_range range_at(const u64 *addrs, enum stack_symbol start)
{
	u64 from = addrs[start], to = addrs[start + 1];

	return (struct lock_range) { from, from && to > from ? to - from : 0 };
}

static void configure_orc(struct lock_orc *orc, const u64 *addrs)
{
	u64 nr = range_at(addrs, ORC_IPS_START).size / ORC_IP_SIZE;

#ifndef __x86_64__
	/* LoongArch's tables have the same names and another format. */
	nr = 0;
#endif
	if (!nr || range_at(addrs, ORC_START).size != nr * ORC_ENTRY_SIZE || !addrs[SOME_FUNCTION])
		return;

	orc->text = range_at(addrs, TEXT_START);
	orc->ips = addrs[ORC_IPS_START];
	orc->entries = addrs[ORC_START];
	orc->function = addrs[SOME_FUNCTION];
	orc->nr = nr;
}

static void configure_unwinder(struct lock_config *config, const u64 *addrs)
{
	configure_orc(&config->orc, addrs);
	if (config->orc.nr)
		config->unwinder = LOCK_UNWINDER_ORC;
#ifdef __aarch64__
	/* Without symbols the trampolines are unknown.  Bit 55 marks a kernel address. */
	if (addrs[SOME_FUNCTION]) {
		config->unwinder = LOCK_UNWINDER_FRAME_POINTERS;
		config->pac_mask = ksyms__strip_pac(1ULL << 55);
	}
#endif
	config->trampolines[0] = addrs[RETPROBE_TRAMPOLINE];
	config->trampolines[1] = addrs[GRAPH_TRAMPOLINE];
}

struct wrappers {
	struct lock_range	*all;
	size_t			nr;
};

static int add_wrapper(const char *name, u64 start, u64 size, void *arg)
{
	struct wrappers *wrappers = arg;

	if (lock_wrappers__has(name))
		wrappers->all[wrappers->nr++] = (struct lock_range) { start, size };
	return wrappers->nr == LOCK_MAX_WRAPPERS;
}

static int by_start(const void *a, const void *b)
{
	const struct lock_range *x = a, *y = b;

	return (x->start > y->start) - (x->start < y->start);
}

void lock_bpf__fill_wrappers(struct lock_bpf *lock)
{
	struct wrappers wrappers = { .all = lock->skel->bss->lock_wrappers };

	if (!lock->opts->depth || !lock->config->lock_text[0].size)
		return;

	if (ksyms__visit_functions(lock->ksyms, add_wrapper, &wrappers))
		pr_warning("The kernel has over %d lock wrappers: some will show as callers.\n",
			   LOCK_MAX_WRAPPERS - 1);

	qsort(wrappers.all, wrappers.nr, sizeof(*wrappers.all), by_start);
	for (size_t i = wrappers.nr; i && i < LOCK_MAX_WRAPPERS; i++)
		wrappers.all[i] = wrappers.all[i - 1];
}

void lock_bpf__configure_stacks(struct lock_bpf *lock)
{
	const struct lock_opts *opts = lock->opts;
	struct lock_config *config = lock->config;
	u64 addrs[NR_SYMBOLS] = {};

	if (opts->depth || lock_opts__names_locks(opts))
		profile_bpf__want_symbols(lock->bpf);
	if (opts->stack_skip < 0 && (opts->depth || lock_opts__names_locks(opts)))
		profile_bpf__kallsyms(symbol_names, addrs, NR_SYMBOLS);

	/* With spinlock debugging, the sections do not tell where the locking code ends. */
	if (range_at(addrs, SCHED_START).size && range_at(addrs, LOCK_START).size &&
	    !addrs[DEBUG_SPINLOCK]) {
		config->lock_text[0] = range_at(addrs, SCHED_START);
		config->lock_text[1] = range_at(addrs, LOCK_START);
	}

	configure_unwinder(config, addrs);
	bpf_map__set_autocreate(lock->skel->maps.lock_orc_cache, config->orc.nr);
	bpf_map__set_autocreate(lock->skel->maps.lock_stack_cache, config->unwinder);
	if (getenv("PERF_LOCK_CHECK_UNWIND"))
		config->check_unwind = LOCK_UNWIND_COUNT | LOCK_UNWIND_CHECK_ALL;
	else if (verbose > 1)
		config->check_unwind = LOCK_UNWIND_COUNT;
}

/* Why stacks have come from the kernel's unwinder, or NULL if there is nothing to say. */
static const char *why_slow(struct lock_bpf *lock)
{
	const struct lock_unwind_check *check = &lock->skel->bss->lock_unwind_check;
	const struct lock_calib *calibs = lock->skel->bss->lock_calibs;

	if (!lock->opts->depth && !lock_opts__names_locks(lock->opts))
		return NULL;
	if (lock->opts->stack_skip >= 0)
		return "--stack-skip counts the frames of the kernel's unwinder";
	if (!lock->config->unwinder)
		return "it needs kernel addresses, and arm64 or the ORC tables of x86";
	if (check->different)
		return "a stack differed from that of the kernel's unwinder";
	if (lock_calib__failed(&calibs[0]) || lock_calib__failed(&calibs[1]))
		return "it never agreed with the kernel's; check kernel.perf_event_max_stack";
	return NULL;
}

void lock_bpf__print_unwind_check(struct lock_bpf *lock)
{
	const struct lock_unwind_check *check = &lock->skel->bss->lock_unwind_check;
	const char *reason = why_slow(lock);

	if (reason) {
		pr_debug("The fast unwinder is off, so waits cost more: %s\n", reason);
	} else if (check->fallback > check->fast) {
		pr_debug("The fast unwinder gave up on %llu of %llu sampled stacks: %s\n",
			 check->fallback, check->fallback + check->fast,
			 "they pass through a module, an interrupt or a return probe");
	}

	if (lock->config->check_unwind) {
		fprintf(stderr,
			"unwind check: %llu fast, %llu recalled, %llu fallback, %llu different, ",
			check->fast, check->recalled, check->fallback, check->different);
		fprintf(stderr, "%llu unwound by the kernel\n", check->kernel);
	}
}
