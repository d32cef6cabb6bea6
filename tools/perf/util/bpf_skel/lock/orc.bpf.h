/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * One step of a stack walk by x86's ORC tables.  The kernel's unwinder searches
 * them for every frame; this remembers what each return address has yielded,
 * which makes a step one read of the stack.  It knows ordinary frames of the
 * core kernel, and leaves modules, BPF trampolines, interrupt frames and all
 * else to the kernel.
 */
#ifndef UTIL_BPF_SKEL_LOCK_ORC_BPF_H
#define UTIL_BPF_SKEL_LOCK_ORC_BPF_H

#include "base.bpf.h"

#define ORC_CACHE_SIZE		8192
#define ORC_SEARCH_STEPS	24
/* The two register numbers that all kernels agree on; the others are learnt. */
#define ORC_NO_REGISTER		0
#define ORC_BP_REGISTER		4
#define ORC_PT_REGS_CS		(17 * 8)

struct orc_raw {
	__s16	sp_offset;
	__s16	bp_offset;
	__u8	registers;	/* that of the stack pointer in the low half */
	__u8	type;
};

/*
 * A remembered rule: the low half of its address, the place of the saved frame
 * pointer (0 if the frame leaves it alone), the frame's size, and its kind.
 */
enum orc_rule_type {
	ORC_UNSUPPORTED,
	ORC_FROM_SP,
	ORC_FROM_BP,
	ORC_REGISTERS,
	ORC_LAST,
};

#define orc_rule__type(rule)		((rule) & 7)
#define orc_rule__size(rule)		((rule) & 0xfff8)
#define orc_rule__bp_offset(rule)	((__s16)((rule) >> 16))

struct orc_cache {
	__u64	rule[ORC_CACHE_SIZE];
};

struct orc_frame {
	__u64	ip;
	__u64	sp;		/* just above the return address @ip */
	__u64	bp_at;		/* where the frame pointer was saved */
	__u64	bp;		/* the last frame pointer that a step has followed */
};

enum orc_step {
	ORC_STEP_MORE,
	ORC_STEP_END,
	ORC_STEP_FAILED,
};

PROFILE_ARRAY(lock_orc_cache, struct orc_cache);

/* The index of the entry that covers @ip. */
__noinline int orc_search(__u64 ip)
{
	__u64 index = 0;

	for (int bit = ORC_SEARCH_STEPS - 1; bit >= 0; bit--) {
		__u64 next = index | 1ULL << bit;
		__u64 at = lock_config.orc.ips + next * sizeof(__s32);
		__s32 distance;

		bpf_probe_read_kernel(&distance, sizeof(distance), (void *)at);
		/* Set the bit if the entry exists and starts at or below @ip; no branch. */
		index |= ((next - lock_config.orc.nr) & ~(ip - at - distance)) >> 63 << bit;
	}
	return index;
}

static __always_inline void orc_read(__u64 ip, struct orc_raw *raw)
{
	bpf_probe_read_kernel(raw, sizeof(*raw),
			      (void *)lock_config.orc.entries + orc_search(ip) * sizeof(*raw));
}

/* The lower half of the rule for the return address @ip. */
__noinline __u32 orc_decode(__u64 ip)
{
	struct orc_raw raw, plain;
	__u32 sp_register, bp_register, rule;

	/* On entry to a function the frame is the return address alone: that is our dictionary. */
	orc_read(lock_config.orc.function, &plain);
	orc_read(ip - 1, &raw);
	if (plain.sp_offset != sizeof(__u64) || !lock_range__has(&lock_config.orc.text, ip))
		return ORC_UNSUPPORTED;

	sp_register = raw.registers & 15;
	bp_register = raw.registers >> 4;
	if (sp_register == ORC_NO_REGISTER)
		return ORC_LAST;
	if (raw.sp_offset < 0 || (raw.sp_offset & 7) || bp_register == ORC_BP_REGISTER)
		return ORC_UNSUPPORTED;

	rule = (bp_register ? (__u16)raw.bp_offset << 16 : 0) | raw.sp_offset;
	if (sp_register == ORC_BP_REGISTER)
		return raw.type == plain.type ? rule | ORC_FROM_BP : ORC_UNSUPPORTED;
	if (sp_register != (plain.registers & 15))
		return ORC_UNSUPPORTED;
	if (raw.type == plain.type)
		return rule | ORC_FROM_SP;
	return (raw.type & 7) == plain.type + 1 ? rule | ORC_REGISTERS : ORC_UNSUPPORTED;
}

static __always_inline struct orc_cache *orc_cache(void)
{
	return lock_config.orc.nr ? profile_at(&lock_orc_cache, 0) : NULL;
}

static __always_inline __u64 orc_rule(struct orc_cache *cache, __u64 ip)
{
	__u64 *pair = &cache->rule[(profile_mix(0, ip) >> 32) & (ORC_CACHE_SIZE - 2)];
	__u64 rule = PEEK(pair[0]);

	if (rule >> 32 == (__u32)ip)
		return rule;

	rule = PEEK(pair[1]);
	if (rule >> 32 == (__u32)ip)
		return rule;

	rule = ip << 32 | orc_decode(ip);
	POKE(pair[1], PEEK(pair[0]));
	POKE(pair[0], rule);
	return rule;
}

/*
 * kretprobes, fprobes and the function_graph tracer replace a return address with
 * their trampoline's.  Only the kernel's unwinder can look the real one up.
 */
static __always_inline bool orc_is_trampoline(__u64 ip)
{
	return ip == lock_config.orc.trampolines[0] || ip == lock_config.orc.trampolines[1];
}

/* Go from @frame to its caller's.  No word outside @stack is read. */
static __always_inline enum orc_step orc_step(struct orc_cache *cache,
					      const struct lock_range *stack,
					      struct orc_frame *frame)
{
	__u64 rule, base;

	if (!lock_range__has(&lock_config.orc.text, frame->ip))
		return ORC_STEP_FAILED;

	rule = orc_rule(cache, frame->ip);
	base = frame->sp;

	switch (orc_rule__type(rule)) {
	case ORC_FROM_SP:
		break;
	case ORC_FROM_BP:
		if (!lock_range__has(stack, frame->bp_at))
			return ORC_STEP_FAILED;
		base = profile_read_word(frame->bp_at);
		frame->bp = base;
		break;
	case ORC_REGISTERS:
		/* The way in from user space ends the stack; an interrupted kernel goes on. */
		base += orc_rule__size(rule) + ORC_PT_REGS_CS;
		if (!lock_range__has(stack, base))
			return ORC_STEP_FAILED;
		return profile_read_word(base) & 3 ? ORC_STEP_END : ORC_STEP_FAILED;
	case ORC_LAST:
		return ORC_STEP_END;
	default:
		return ORC_STEP_FAILED;
	}

	frame->sp = base + orc_rule__size(rule);
	if (!lock_range__has(stack, frame->sp - sizeof(__u64)))
		return ORC_STEP_FAILED;

	if (orc_rule__bp_offset(rule))
		frame->bp_at = frame->sp + orc_rule__bp_offset(rule);
	frame->ip = profile_read_word(frame->sp - sizeof(__u64));
	return orc_is_trampoline(frame->ip) ? ORC_STEP_FAILED : ORC_STEP_MORE;
}

#endif /* UTIL_BPF_SKEL_LOCK_ORC_BPF_H */
