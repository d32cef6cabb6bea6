// SPDX-License-Identifier: GPL-2.0
/* The life of a command's skeleton: open, load, attach, read each interval, free. */
#include <errno.h>
#include <stdlib.h>
#include <bpf/libbpf.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "util/debug.h"
#include "util/profile/source/bpf/internal.h"
#include "util/profile/source/ksyms.h"
#include "util/profile/source/target.h"

static struct profile_bpf *bpf_of(struct profile_bpf_source *source)
{
	return container_of(source, struct profile_bpf, source);
}

static int open_skeleton(struct profile_bpf *bpf)
{
	int err = ksyms__check_files() ?: profile_bpf__check(bpf->ops->record);

	if (err)
		return err;

	bpf->ksyms = ksyms__new(NULL);
	if (!bpf->ksyms) {
		pr_err("Out of memory.\n");
		return -ENOMEM;
	}
	return bpf->ops->open(bpf->priv, bpf->ksyms, &bpf->setup);
}

const struct bpf_object_open_opts *profile_bpf__open_opts(struct profile_bpf *bpf)
{
	return profile_core__open(&bpf->core);
}

void profile_bpf__want_symbols(struct profile_bpf *bpf)
{
	bpf->wants_symbols = true;
}

static int load_skeleton(struct profile_bpf *bpf)
{
	int err;

	if (bpf->wants_symbols)
		ksyms__read_ahead(bpf->ksyms);
	err = profile_core__fill(&bpf->core, *bpf->setup.skeleton->obj, bpf->setup.module) ?:
	      profile_maps__load(bpf);
	profile_core__close(&bpf->core);
	ksyms__await(bpf->ksyms);
	return err;
}

static int start(struct profile_bpf_source *source, pid_t workload)
{
	struct profile_bpf *bpf = bpf_of(source);
	int err = bpf->target ? profile_target__watch(bpf->target) : 0;

	err = err ?: open_skeleton(bpf) ?:
	      profile_maps__configure(bpf) ?:
	      bpf->ops->configure(bpf->priv) ?:
	      load_skeleton(bpf) ?:
	      bpf->ops->prepare(bpf->priv, workload) ?:
	      profile_table__attach(bpf, &source->boundary_ns);
	bpf->start_ns = source->boundary_ns;
	/* Forks are followed only from here on, so look again for the ones since prepare(). */
	return err ?: profile_bpf__add_children(bpf);
}

static int poll_source(struct profile_bpf_source *source)
{
	struct profile_bpf *bpf = bpf_of(source);

	ksyms__poll(bpf->ksyms);
	return bpf->ops->poll(bpf->priv) ?: bpf->target ? profile_target__gone(bpf->target) : 0;
}

static u64 count(struct profile_bpf_source *source)
{
	return profile_bpf__count(bpf_of(source));
}

static u64 take_skipped(struct profile_bpf *bpf)
{
	u64 before = bpf->skipped;
	struct bpf_program *prog;

	bpf->skipped = 0;
	bpf_object__for_each_program(prog, *bpf->setup.skeleton->obj)
		bpf->skipped += profile_bpf__skipped(prog);
	return bpf->skipped - before;
}

static int read_interval(struct profile_bpf_source *source, struct profile *profile, bool last)
{
	struct profile_bpf *bpf = bpf_of(source);
	u64 skipped = take_skipped(bpf);
	int err = profile_table__cut(bpf, last, &source->boundary_ns);
	const struct profile_bpf_interval interval = {
		.trace_start_ns	= bpf->start_ns,
		.end_ns		= source->boundary_ns,
		.skipped	= skipped,
		.generation	= bpf->ended,
		.last		= last,
	};

	ksyms__refresh(bpf->ksyms);
	err = err ?: bpf->ops->read(bpf->priv, profile, &interval);
	if (!err && bpf->log)
		err = profile_log__recycle(bpf, profile);
	if (err || last)
		return err;

	profile_table__recycle(bpf);
	return profile_interned__recycle(bpf);
}

struct profile_bpf *profile_bpf__new(const struct profile_bpf_ops *ops, void *priv,
				     const struct profile_source_opts *opts,
				     struct profile_target *target)
{
	struct profile_bpf *bpf = zalloc(sizeof(*bpf));

	if (!bpf)
		return NULL;

	bpf->source.start = start;
	bpf->source.poll = poll_source;
	bpf->source.count = count;
	bpf->source.read = read_interval;
	bpf->ops = ops;
	bpf->priv = priv;
	bpf->opts = opts;
	bpf->target = target;
	bpf->grace = (struct profile_grace) { .inner = -1, .outer = -1 };
	idmap__init(&bpf->evicted);
	return bpf;
}

void profile_bpf__delete(struct profile_bpf *bpf)
{
	if (!bpf)
		return;

	profile_maps__exit(bpf);
	profile_core__close(&bpf->core);
	profile_bpf__drop_btf();
	profile_grace__exit(&bpf->grace);
	idmap__purge(&bpf->evicted);
	ksyms__delete(bpf->ksyms);
	free(bpf);
}

struct profile_bpf_source *profile_bpf__source(struct profile_bpf *bpf)
{
	return bpf ? &bpf->source : NULL;
}

void *profile_bpf__priv(struct profile_bpf_source *source)
{
	return source ? bpf_of(source)->priv : NULL;
}
