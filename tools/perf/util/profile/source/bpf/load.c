// SPDX-License-Identifier: GPL-2.0
/* Call libbpf, and turn its failures into messages that name a cause and a remedy. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <linux/filter.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "util/profile/source/bpf/load.h"

#define KERNEL_BTF	"/sys/kernel/btf/vmlinux"
#define INIT_PID_NS	0xEFFFFFFCU

static int print_libbpf(enum libbpf_print_level level, const char *fmt, va_list args)
{
	return veprintf(level == LIBBPF_WARN ? 1 : 3, verbose, fmt, args);
}

static const char *error_text(int err, char *buf)
{
	libbpf_strerror(err, buf, STRERR_BUFSIZE);
	return buf;
}

/* Ask the kernel itself: a user namespace or a security module can void a capability. */
static int try_program(void)
{
	const struct bpf_insn insns[] = { BPF_MOV64_IMM(BPF_REG_0, 0), BPF_EXIT_INSN() };
	int fd = bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, NULL, "GPL", insns,
			       ARRAY_SIZE(insns), NULL);

	if (fd < 0)
		return fd;
	close(fd);
	return 0;
}

int profile_bpf__check(const char *record)
{
	char buf[STRERR_BUFSIZE];
	int err;

	libbpf_set_print(print_libbpf);

	err = try_program();
	if (err == -EPERM || err == -EACCES) {
		pr_err("Tracing with BPF needs root, or the capabilities CAP_BPF and CAP_PERFMON\n"
		       "(and CAP_SYSLOG for function names).\n");
		return err;
	}
	if (err == -ENOMEM || err == -EMFILE || err == -ENFILE) {
		pr_err("Cannot load a BPF program: %s.\n", error_text(err, buf));
		return err;
	}
	if (err) {
		pr_err("This kernel runs no BPF tracing programs (CONFIG_BPF_EVENTS): %s.\n"
		       "Use '%s' and read its file instead of -b.\n", error_text(err, buf), record);
		return err;
	}

	if (access(KERNEL_BTF, R_OK) == 0) {
		struct stat st;

		if (!stat(KERNEL_BTF, &st) && st.st_size)
			return 0;
	}
	if (access("/sys/kernel", F_OK)) {
		pr_err("-b needs the kernel's BTF, %s. Mount sysfs on /sys.\n", KERNEL_BTF);
		return -ENOENT;
	}
	pr_err("This kernel has no BTF (%s, CONFIG_DEBUG_INFO_BTF), which -b needs.\n"
	       "Use '%s' and read its file instead.\n", KERNEL_BTF, record);
	return -ENOENT;
}

int profile_bpf__cannot_open(void)
{
	int err = errno ? -errno : -EINVAL;
	char buf[STRERR_BUFSIZE];

	pr_err("Cannot open the BPF programs: %s. Run with -v for libbpf's reason.\n",
	       error_text(err, buf));
	return err;
}

static const char *load_advice(int err)
{
	switch (err) {
	case -ENOMEM:
		return "Lower -M, or raise the memory limit of perf's cgroup.";
	case -EMFILE:
		return "Raise the limit with 'ulimit -n'.";
	case -ESRCH:
		return "The kernel lacks a tracepoint; -v tells which.";
	default:
		return "Run with -v for the kernel's reason.";
	}
}

void profile_bpf__size_map(struct bpf_map *map, u32 entries)
{
	bpf_map__set_autocreate(map, entries);
	bpf_map__set_max_entries(map, entries ?: 1);
}

int profile_bpf__load_skeleton(struct bpf_object_skeleton *skeleton)
{
	int err = bpf_object__load_skeleton(skeleton);
	char buf[STRERR_BUFSIZE];

	if (err) {
		pr_err("Cannot load the BPF programs: %s. %s\n", error_text(err, buf),
		       load_advice(err));
	}
	return err;
}

int profile_bpf__attach_skeleton(struct bpf_object_skeleton *skeleton)
{
	int err = bpf_object__attach_skeleton(skeleton);
	char buf[STRERR_BUFSIZE];

	if (err) {
		pr_err("Cannot attach the BPF programs: %s. Run with -v to see which.\n",
		       error_text(err, buf));
	}
	return err;
}

int profile_bpf__run(struct bpf_program *prog, const u64 *args, unsigned int nr)
{
	LIBBPF_OPTS(bpf_test_run_opts, opts, .ctx_in = args, .ctx_size_in = nr * sizeof(*args));
	int err = bpf_prog_test_run_opts(bpf_program__fd(prog), &opts);
	char buf[STRERR_BUFSIZE];

	if (err) {
		pr_err("Cannot run the BPF program %s: %s.\n", bpf_program__name(prog),
		       error_text(err, buf));
		return err;
	}
	return opts.retval;
}

int profile_bpf__iterate(struct bpf_link *iterator, const char *what)
{
	int fd = bpf_iter_create(bpf_link__fd(iterator)), err = 0;
	char buf[STRERR_BUFSIZE];

	/* The program prints nothing, so one read visits all objects, or a million of them. */
	while (fd >= 0 && (err = read(fd, buf, sizeof(buf))) < 0 &&
	       (errno == EAGAIN || errno == EINTR))
		;

	if (fd < 0 || err < 0) {
		err = -errno;
		pr_err("Cannot look for %s: %s.\n", what, error_text(err, buf));
	}
	if (fd >= 0)
		close(fd);
	return err;
}

int profile_bpf__update(struct bpf_map *map, u64 key, const void *value, size_t size)
{
	int err = bpf_map__update_elem(map, &key, sizeof(key), value, size, BPF_ANY);
	char buf[STRERR_BUFSIZE];

	if (err)
		pr_err("Cannot fill %s: %s.\n", bpf_map__name(map), error_text(err, buf));
	return err;
}

u64 profile_bpf__skipped(struct bpf_program *prog)
{
	struct bpf_prog_info info = {};
	u32 size = sizeof(info);

	if (!bpf_program__autoload(prog) ||
	    bpf_prog_get_info_by_fd(bpf_program__fd(prog), &info, &size))
		return 0;
	return info.recursion_misses;
}

/* /proc/loadavg ignores PID namespaces. */
u32 profile_bpf__nr_tasks(void)
{
	FILE *file = fopen("/proc/loadavg", "re");
	const char *slash = NULL;
	char line[128];

	if (file) {
		if (fgets(line, sizeof(line), file))
			slash = strchr(line, '/');
		fclose(file);
	}
	return slash ? strtoul(slash + 1, NULL, 10) : 0;
}

u32 profile_bpf__pid_ns(void)
{
	struct stat st;

	return stat("/proc/self/ns/pid", &st) || st.st_ino == INIT_PID_NS ? 0 : st.st_ino;
}
