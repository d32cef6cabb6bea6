// SPDX-License-Identifier: GPL-2.0
/* A load that makes another CPU flush its TLB. */
#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include "kworkload.h"

static void pin(int cpu)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(cpu, &one);
	kworkload__must(sched_setaffinity(0, sizeof(one), &one), "sched_setaffinity");
}

struct victim {
	int	cpu;
	bool	asked;		/* to show that it is running */
	bool	done;
};

static void *victim__spin(void *arg)
{
	struct victim *victim = arg;

	pin(victim->cpu);
	while (!__atomic_load_n(&victim->done, __ATOMIC_RELAXED))
		__atomic_store_n(&victim->asked, false, __ATOMIC_RELAXED);
	return NULL;
}

/* The kernel sends no flush to a CPU that has switched to another process meanwhile. */
void kworkload__flushes(struct kworkload *load)
{
	struct victim victim = { .cpu = lockwait__cpu(1) };
	char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	pthread_t thread;
	cpu_set_t all;

	if (page == MAP_FAILED)
		err(1, "kworkload: mmap");
	kworkload__must(sched_getaffinity(0, sizeof(all), &all), "sched_getaffinity");
	pin(lockwait__cpu(0));
	errno = pthread_create(&thread, NULL, victim__spin, &victim);
	if (errno)
		err(1, "kworkload: pthread_create");

	for (long i = 0; i < load->items; i++) {
		*page = 1;
		__atomic_store_n(&victim.asked, true, __ATOMIC_RELAXED);
		while (__atomic_load_n(&victim.asked, __ATOMIC_RELAXED))
			;
		kworkload__must(madvise(page, 1, MADV_DONTNEED), "madvise");
	}

	__atomic_store_n(&victim.done, true, __ATOMIC_RELAXED);
	pthread_join(thread, NULL);
	munmap(page, 1);
	kworkload__must(sched_setaffinity(0, sizeof(all), &all), "sched_setaffinity");
}
