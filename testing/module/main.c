// SPDX-License-Identifier: GPL-2.0
/*
 * Lock waits and kernel work with a known answer, for throw-away guests only.
 *
 * Writing a command to /proc/kwait runs that load; reading the file gives, as
 * JSON, what the module's own clock has seen since "reset".
 */
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/sched/signal.h>
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/tracepoint.h>
#include "kwait.h"

static struct kwait kwait_state;
static DEFINE_MUTEX(kwait_command_lock);

struct kwait_answer *kwait_note(struct kwait *kwait, const char *name, u64 low_ns, u64 high_ns)
{
	struct kwait_answer *answer = kwait->answers, *end = answer + kwait->nr_answers;

	while (answer < end && strcmp(answer->name, name))
		answer++;
	if (answer == end) {
		if (WARN_ON(kwait->nr_answers == KWAIT_ANSWERS))
			return end - 1;
		kwait->nr_answers++;
		memset(answer, 0, sizeof(*answer));
		strscpy(answer->name, name, sizeof(answer->name));
	}
	answer->count++;
	answer->low_ns += low_ns;
	answer->high_ns += high_ns;
	return answer;
}

struct kwait_thread {
	void			(*fn)(void *arg);
	void			*arg;
	struct completion	started;
};

static int kwait_thread(void *arg)
{
	struct kwait_thread *thread = arg;
	void (*fn)(void *) = thread->fn;

	arg = thread->arg;
	allow_signal(SIGKILL);
	complete(&thread->started);
	fn(arg);
	return 0;
}

struct task_struct *kwait_spawn(void (*fn)(void *), void *arg, int cpu, const char *role,
				const char *name)
{
	struct kwait_thread thread = { .fn = fn, .arg = arg };
	struct task_struct *task;

	init_completion(&thread.started);
	task = kthread_create(kwait_thread, &thread, "%s-%s", role, name);
	if (IS_ERR(task))
		panic("kwait: cannot start %s-%s", role, name);
	get_task_struct(task);
	kthread_bind(task, cpu);
	wake_up_process(task);
	wait_for_completion(&thread.started);
	return task;
}

/* Not kthread_stop(), which would end an interruptible wait. */
void kwait_join(struct task_struct *task)
{
	while (!READ_ONCE(task->exit_state))
		schedule_timeout_uninterruptible(1);
	put_task_struct(task);
}

struct kwait_lookup {
	const char		*name;
	struct tracepoint	*found;
};

static void kwait_match_tracepoint(struct tracepoint *tracepoint, void *arg)
{
	struct kwait_lookup *lookup = arg;

	if (!strcmp(tracepoint->name, lookup->name))
		lookup->found = tracepoint;
}

struct tracepoint *kwait_tracepoint(const char *name)
{
	struct kwait_lookup lookup = { .name = name };

	for_each_kernel_tracepoint(kwait_match_tracepoint, &lookup);
	if (!lookup.found)
		panic("kwait: no tracepoint %s", name);
	return lookup.found;
}

static int kwait_reset(struct kwait *kwait)
{
	kwait->nr_answers = 0;
	return 0;
}

static const struct {
	const char	*name;
	int		(*run)(struct kwait *kwait);
	unsigned int	cpus;		/* how many it needs, from CPU 0 on */
} kwait_commands[] = {
	{ "reset",		kwait_reset,		1 },
	{ "locks",		kwait_locks,		2 },
	{ "lone-spinner",	kwait_lone_spinner,	2 },
	{ "names",		kwait_names,		2 },
	{ "globals",		kwait_globals,		2 },
	{ "core-locks",		kwait_core_locks,	1 },
	{ "nested",		kwait_nested,		2 },
	{ "idle",		kwait_idle,		3 },
	{ "cascade",		kwait_cascade,		2 },
	{ "lost",		kwait_lost,		2 },
	{ "lost-end",		kwait_lost_end,		1 },
	{ "deadlock",		kwait_deadlock,		2 },
	{ "deadlock-end",	kwait_deadlock_end,	1 },
	{ "stall",		kwait_stall,		3 },
	{ "stall-end",		kwait_stall_end,	1 },
	{ "work",		kwait_work,		2 },
	{ "requeue",		kwait_requeue,		2 },
	{ "flood",		kwait_flood,		2 },
	{ "backlog",		kwait_backlog,		1 },
	{ "backlog-end",	kwait_backlog_end,	1 },
	{ "tasklet",		kwait_tasklet,		2 },
	{ "irq",		kwait_irq,		2 },
	{ "callbacks",		kwait_callbacks,	2 },
};

static ssize_t kwait_write(struct file *file, const char __user *from, size_t len, loff_t *pos)
{
	char word[32] = "";
	int i, err;

	if (len >= sizeof(word))
		return -EINVAL;
	if (copy_from_user(word, from, len))
		return -EFAULT;

	for (i = 0; i < ARRAY_SIZE(kwait_commands); i++) {
		if (!sysfs_streq(word, kwait_commands[i].name))
			continue;
		if (cpumask_first_zero(cpu_online_mask) < kwait_commands[i].cpus)
			return -ENODEV;
		mutex_lock(&kwait_command_lock);
		err = kwait_commands[i].run(&kwait_state);
		mutex_unlock(&kwait_command_lock);
		return err ?: len;
	}
	return -EINVAL;
}

static int kwait_show(struct seq_file *out, void *unused)
{
	int i;

	mutex_lock(&kwait_command_lock);
	seq_putc(out, '{');
	for (i = 0; i < kwait_state.nr_answers; i++) {
		const struct kwait_answer *answer = &kwait_state.answers[i];

		seq_printf(out, "%s\n\"%s\": {\"addr\": \"0x%lx\", \"count\": %llu, ", i ? "," : "",
			   answer->name, (unsigned long)answer->addr, answer->count);
		seq_printf(out, "\"low_ns\": %llu, \"high_ns\": %llu, \"wake_ns\": %llu}",
			   answer->low_ns, answer->high_ns, answer->wake_ns);
	}
	seq_puts(out, "}\n");
	mutex_unlock(&kwait_command_lock);
	return 0;
}

static int kwait_open(struct inode *inode, struct file *file)
{
	return single_open(file, kwait_show, NULL);
}

static const struct proc_ops kwait_ops = {
	.proc_open	= kwait_open,
	.proc_read	= seq_read,
	.proc_write	= kwait_write,
	.proc_lseek	= seq_lseek,
	.proc_release	= single_release,
};

/* There is no exit function: the module stays until the guest ends. */
static int __init kwait_init(void)
{
	int err = kwait_object_init(&kwait_state);

	if (err)
		return err;
	return proc_create("kwait", 0600, NULL, &kwait_ops) ? 0 : -ENOMEM;
}
module_init(kwait_init);

MODULE_DESCRIPTION("Known answers for perf lock contention and perf kwork");
MODULE_LICENSE("GPL");
