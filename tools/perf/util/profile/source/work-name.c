// SPDX-License-Identifier: GPL-2.0
/* The names of interrupt handlers, softirqs and work functions. */
#include <stdio.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/profile/source/ksyms.h"
#include "util/profile/source/work-name.h"

/* The kernel keeps these numbers fixed, because tools rely on them. */
static const char *const softirq_names[] = {
	"HI", "TIMER", "NET_TX", "NET_RX", "BLOCK", "IRQ_POLL",
	"TASKLET", "SCHED", "HRTIMER", "RCU",
};

const char *work_name__softirq(u32 vector, char *buf, size_t size)
{
	if (vector < ARRAY_SIZE(softirq_names))
		snprintf(buf, size, "%s", softirq_names[vector]);
	else
		snprintf(buf, size, "%u", vector);
	return buf;
}

const char *work_name__function(struct ksyms *ksyms, u64 func, char *buf, size_t size)
{
	u64 offset = 0;

	/* An address inside a symbol is that of a function which perf does not know. */
	if (ksyms__symbol(ksyms, func, &offset) && !offset)
		return ksyms__name(ksyms, func, buf, size);
	snprintf(buf, size, "%#llx", (unsigned long long)func);
	return buf;
}

const char *work_name__irq(const char *handler, u32 irq, bool unhandled, char *buf, size_t size)
{
	snprintf(buf, size, "%s%s%u%s", handler, *handler ? ":" : "", irq,
		 unhandled ? " (IRQ_NONE)" : "");
	return buf;
}

int work_name__vector(const char *name)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(softirq_names); i++) {
		if (!strcmp(name, softirq_names[i]))
			return i;
	}
	return -1;
}
