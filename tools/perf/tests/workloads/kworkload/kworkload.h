/* SPDX-License-Identifier: GPL-2.0 */
/* Loads that make the kernel run work whose count or time they know. */
#ifndef PERF_TESTS_WORKLOADS_KWORKLOAD_H
#define PERF_TESTS_WORKLOADS_KWORKLOAD_H

#include <linux/aio_abi.h>
#include <linux/types.h>
#include <sys/syscall.h>
#include "../lockwait/lockwait.h"

/* The tools' copy of the x86 headers lacks these. */
#if defined(__x86_64__) && !defined(__NR_io_setup)
#define __NR_io_setup		206
#define __NR_io_destroy		207
#define __NR_io_getevents	208
#define __NR_io_submit		209
#define __NR_io_cancel		210
#elif defined(__i386__) && !defined(__NR_io_setup)
#define __NR_io_setup		245
#define __NR_io_destroy		246
#define __NR_io_getevents	247
#define __NR_io_submit		248
#define __NR_io_cancel		249
#endif

struct kworkload {
	long		items;
	long		hold_ms;
	const char	*ready;		/* a file to create once the work is held up, or NULL */
	const char	*until;		/* a file to wait for before the hold time, or NULL */
	pid_t		pid;		/* of the process that queues the work */
	/* The answer of a timed load: each item took at least, and at most, this long. */
	u64		min_ns;
	u64		max_ns;
};

long kworkload__must(long result, const char *what);
/* Wait until a worker sleeps in a function that matches this pattern; until no worker runs. */
void kworkload__await_asleep(const char *wchan);
void kworkload__settle(void);

aio_context_t kworkload__aio_new(long depth);
void kworkload__aio_submit(aio_context_t aio, struct iocb *request);
/* Take up to @max completions, waiting for @min of them. */
long kworkload__aio_reap(aio_context_t aio, long min, long max);

void kworkload__aio(struct kworkload *load);
void kworkload__maps(struct kworkload *load);
void kworkload__bigmaps(struct kworkload *load);
void kworkload__pty(struct kworkload *load);
void kworkload__flood(struct kworkload *load);
void kworkload__udp(struct kworkload *load);
void kworkload__killed(struct kworkload *load);
void kworkload__timerfds(struct kworkload *load);
void kworkload__timeouts(struct kworkload *load);
void kworkload__calls(struct kworkload *load);
void kworkload__flushes(struct kworkload *load);
void kworkload__tap(struct kworkload *load);
void kworkload__late(struct kworkload *load);
void kworkload__blocked(struct kworkload *load);

#endif /* PERF_TESTS_WORKLOADS_KWORKLOAD_H */
