// SPDX-License-Identifier: GPL-2.0
/* --group-by work with BPF: the user space side of bpf_skel/lock/work.bpf.h. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <api/fs/fs.h>
#include <bpf/libbpf.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "util/bpf_skel/lock/work.h"
#include "util/lock/rows.h"
#include "util/lock/skel.h"
#include "util/lock/work.h"
#include "util/profile/source/work-name.h"

int lock_work__configure(struct lock_contention_bpf *skel, bool wanted)
{
	struct bpf_program *prog;
	int err = 0;

	skel->rodata->lock_work_wanted = wanted;
	bpf_object__for_each_program(prog, skel->obj) {
		if (!err && strstarts(bpf_program__name(prog), "lock_work_"))
			err = bpf_program__set_autoload(prog, wanted);
	}
	err = err ?: bpf_map__set_autocreate(skel->maps.lock_work_cpus, wanted);
	return err ?: bpf_map__set_autocreate(skel->maps.lock_work_resting, wanted);
}

/* BPF gives only the irq number, so a shared line is named after all its handlers. */
static void lock_work__name_irq(u32 irq, char *buf, size_t size)
{
	char path[64], *actions = NULL;
	size_t len = 0;

	snprintf(path, sizeof(path), "kernel/irq/%u/actions", irq);
	if (sysfs__read_str(path, &actions, &len) || !actions)
		len = 0;
	if (len)
		actions[len - 1] = '\0';
	work_name__irq(len ? actions : "", irq, /*unhandled=*/false, buf, size);
	free(actions);
}

void lock_work__name(struct lock_rows *rows, u64 work, char *buf, size_t size)
{
	u64 class = work >> 32 << 32;

	if (!work)
		*buf = '\0';
	else if (class == LOCK_WORK_SOFTIRQ)
		work_name__softirq(work, buf, size);
	else if (class == LOCK_WORK_IRQ)
		lock_work__name_irq(work, buf, size);
	else
		work_name__function(rows->ksyms, work, buf, size);
}
