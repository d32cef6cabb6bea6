// SPDX-License-Identifier: GPL-2.0
/*
 * What a recording of only some CPUs can tell.  A task that may migrate can end one run
 * on another CPU and start the next one there, and the two would look like one.
 */
#include <linux/ctype.h>
#include <linux/string.h>
#include "util/kwork/data.h"

#define LACKS_CPUS_NOTE \
	"The recording lacks some CPUs. Work that may have been queued, started or ended on one of those is left out. Record with -a, and give -C to perf kwork report or latency."
#define LACKS_CPUS_ADVICE \
	"work that is not bound to a CPU cannot be timed without all CPUs: record with -a"

void kwork_data__check_cpus(struct kwork_data *source)
{
	source->lacks_cpus = false;
	for (int event = 0; event < KWORK_NR_EVENTS; event++)
		source->lacks_cpus |= !data_reader__has_all_cpus(source->reader, event);
}

bool kwork_data__sees_cpu(struct kwork_data *source, s32 cpu)
{
	return !source->lacks_cpus || (cpu >= 0 && hashmap__find(&source->cpus, cpu, NULL));
}

/* Only the workers of a CPU's own pools are called kworker/CPU:ID. */
bool kwork_data__sees_task(struct kwork_data *source, const struct data_sample *sample)
{
	const char *comm;

	if (!source->lacks_cpus || sample->context != DATA_TASK)
		return true;
	comm = data_reader__comm(source->reader, sample->pid, sample->tid);
	return strstarts(comm, "kworker/") && isdigit(comm[strlen("kworker/")]);
}

int kwork_data__lose_unbound(struct kwork_data *source)
{
	return profile__lose(profile_run__profile(source->run), "other_cpus", 1, LACKS_CPUS_ADVICE);
}

int kwork_data__note_cpus(struct kwork_data *source)
{
	if (!source->lacks_cpus)
		return 0;
	return profile__note(profile_run__profile(source->run), LACKS_CPUS_NOTE);
}
