// SPDX-License-Identifier: GPL-2.0
/*
 * Look up a few kernel symbols by name.  Reading /proc/kallsyms takes a tenth
 * of a second, which tracing should not have to wait for.  The program is no
 * part of a skeleton because its results go into one's constants.
 */
#include <string.h>
#include <unistd.h>
#include <bpf/bpf.h>
#include <linux/filter.h>
#include <linux/kernel.h>
#include <symbol/kallsyms.h>
#include "util/profile/source/bpf/load.h"

struct question {
	char	name[120];
	u64	addr;
};

struct search {
	const char *const	*names;
	u64			*addrs;
	unsigned int		nr;
};

static int load_lookup(void)
{
	const int size = sizeof(struct question), addr = offsetof(struct question, addr);
	const struct bpf_insn lookup[] = {
		BPF_MOV64_REG(BPF_REG_6, BPF_REG_1),
		BPF_MOV64_REG(BPF_REG_1, BPF_REG_10),
		BPF_ALU64_IMM(BPF_ADD, BPF_REG_1, -size),
		BPF_MOV64_IMM(BPF_REG_2, addr),
		BPF_MOV64_IMM(BPF_REG_3, 0),
		BPF_MOV64_REG(BPF_REG_4, BPF_REG_10),
		BPF_ALU64_IMM(BPF_ADD, BPF_REG_4, addr - size),
		BPF_RAW_INSN(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_kallsyms_lookup_name),
		BPF_LDX_MEM(BPF_DW, BPF_REG_1, BPF_REG_10, addr - size),
		BPF_STX_MEM(BPF_DW, BPF_REG_6, BPF_REG_1, addr),
		BPF_EXIT_INSN(),
	};
	struct bpf_insn insns[2 * sizeof(struct question) / sizeof(u64) + ARRAY_SIZE(lookup)];
	struct bpf_insn *next = insns;

	LIBBPF_OPTS(bpf_prog_load_opts, opts, .prog_flags = BPF_F_SLEEPABLE);

	/* Copy the question to the stack: Linux 6.12 lets no helper read the context. */
	for (int at = 0; at < size; at += sizeof(u64)) {
		*next++ = BPF_LDX_MEM(BPF_DW, BPF_REG_2, BPF_REG_1, at);
		*next++ = BPF_STX_MEM(BPF_DW, BPF_REG_10, BPF_REG_2, at - size);
	}
	memcpy(next, lookup, sizeof(lookup));

	return bpf_prog_load(BPF_PROG_TYPE_SYSCALL, "perf_kallsyms", "GPL", insns,
			     ARRAY_SIZE(insns), &opts);
}

static int ask(int prog, const char *name, u64 *addr)
{
	struct question question = {};
	struct bpf_test_run_opts opts = {
		.sz		= sizeof(opts),
		.ctx_in		= &question,
		.ctx_size_in	= sizeof(question),
	};
	int err;

	scnprintf(question.name, sizeof(question.name), "%s", name);
	err = bpf_prog_test_run_opts(prog, &opts);
	*addr = question.addr;
	return err;
}

static int match_symbol(void *arg, const char *name, char type __maybe_unused, u64 addr)
{
	struct search *search = arg;

	for (unsigned int i = 0; i < search->nr; i++) {
		if (!search->addrs[i] && !strcmp(name, search->names[i]))
			search->addrs[i] = addr;
	}
	return 0;
}

void profile_bpf__kallsyms(const char *const *names, u64 *addrs, unsigned int nr)
{
	struct search search = { names, addrs, nr };
	int prog = load_lookup();
	int err = prog < 0;

	memset(addrs, 0, nr * sizeof(*addrs));
	for (unsigned int i = 0; i < nr && !err; i++)
		err = ask(prog, names[i], &addrs[i]);

	if (prog >= 0)
		close(prog);
	if (err)
		kallsyms__parse("/proc/kallsyms", &search, match_symbol);
}
