// SPDX-License-Identifier: GPL-2.0
/* Choose the programs and maps that follow the holders of locks. */
#include <errno.h>
#include <unistd.h>
#include <bpf/bpf.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "util/debug.h"
#include "util/lock/tracer.h"

/* Locks that can have waiters at one time; a raised -M raises it too. */
#define HISTORIES		1024U
#define ROWS_PER_HISTORY	16

void lock_tracer__configure_owners(struct lock_tracer *lock)
{
	struct lock_contention_bpf *skel = lock->skel;
	bool stacks = lock->config->by_owner_stack;
	bool owners = lock->opts->owners;
	u32 histories = max(HISTORIES, lock->opts->profile.max_rows / ROWS_PER_HISTORY);

	lock->config->history_slots = collect_bpf__slots(lock->bpf, skel->maps.lock_histories,
							 owners ? histories : 0);
	lock_tracer__size_map(skel->maps.lock_wait_marks,
			      owners ? profile_slots__size(lock->config->wait_slots) : 0);
	lock_tracer__size_map(skel->maps.lock_guards, owners ? LOCK_NR_GUARDS : 0);
	lock_tracer__size_map(skel->maps.lock_hints, stacks ? LOCK_NR_HINTS : 0);

	bpf_program__set_autoload(skel->progs.lock_release,
				  owners && collect_bpf__has_tracepoint("contended_release"));
	bpf_program__set_autoload(skel->progs.lock_switch, stacks);
	bpf_program__set_autoload(skel->progs.lock_sleepers, stacks);
}

int lock_tracer__visit_sleepers(struct lock_tracer *lock)
{
	char buf[STRERR_BUFSIZE];
	int fd, err = 0;

	if (!lock->config->by_owner_stack)
		return 0;

	/* The iterator prints nothing, so one read visits all tasks, or a million of them. */
	fd = bpf_iter_create(bpf_link__fd(lock->skel->links.lock_sleepers));
	while (fd >= 0 && (err = read(fd, buf, sizeof(buf))) < 0 &&
	       (errno == EAGAIN || errno == EINTR))
		;

	if (fd < 0 || err < 0) {
		err = -errno;
		pr_err("Cannot look for sleeping lock owners: %s.\n",
		       str_error_r(-err, buf, sizeof(buf)));
	}
	if (fd >= 0)
		close(fd);
	return err;
}
