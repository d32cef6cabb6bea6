/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * One step of a stack walk by x86's ORC tables.
 *
 * The kernel's unwinder searches these tables for every frame.  This one caches the rule
 * of each return address, so that a step is one read of the stack.  It knows only ordinary
 * frames of the core kernel: at a module, a BPF trampoline or an interrupt frame the step
 * fails, and the caller uses the kernel's unwinder.
 */
#ifndef UTIL_BPF_SKEL_LOCK_ORC_BPF_H
#define UTIL_BPF_SKEL_LOCK_ORC_BPF_H

#include "frame.bpf.h"

#define ORC_CACHE_SIZE		8192
#define ORC_SEARCH_STEPS	24
/* Kernels number ORC's registers differently, except for these two; see orc_decode(). */
#define ORC_NO_REGISTER		0
#define ORC_BP_REGISTER		4
#define ORC_PT_REGS_CS		(17 * 8)

struct orc_raw {
	__s16	sp_offset;
	__s16	bp_offset;
	__u8	registers;	/* base of the stack pointer in bits 0-3, of bp in bits 4-7 */
	__u8	type;
};

/*
 * A cached rule is one word, so that CPUs can share it without a lock.  From the top: the
 * low 32 bits of the return address; 16 bits for the offset of the saved frame pointer (0
 * if the function does not save it); 13 bits for the frame's size in words; and 3 bits for
 * one of these types.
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

PROFILE_ARRAY(lock_orc_cache, struct orc_cache);

/* The index of the ORC entry that covers @ip: a binary search in .orc_unwind_ip. */
__noinline int orc_search(__u64 ip)
{
	__u64 index = 0;

	for (int bit = ORC_SEARCH_STEPS - 1; bit >= 0; bit--) {
		__u64 next = index | 1ULL << bit;
		__u64 at = lock_config.orc.ips + next * sizeof(__s32);
		__s32 distance;

		/* A read far beyond the table would fault, which is slow. */
		if (1ULL << bit >= lock_config.orc.nr)
			continue;

		distance = profile_read_u32(at);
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

/* Turn the ORC entry for the return address @ip into the low 32 bits of a cached rule. */
__noinline __u32 orc_decode(__u64 ip)
{
	struct orc_raw raw, plain;
	__u32 sp_register, bp_register, rule;

	/*
	 * At a function's first instruction, the frame is just the return address.  So the
	 * ORC entry there shows this kernel's numbers for the stack pointer and for an
	 * ordinary call.
	 */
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

/* Like lock_frame__follow_pointer() */
static __always_inline enum lock_step orc_step(struct orc_cache *cache,
					       const struct lock_range *stack,
					       struct lock_frame *frame)
{
	__u64 rule, base;

	if (!lock_range__has(&lock_config.orc.text, frame->ip))
		return LOCK_STEP_FAILED;

	rule = orc_rule(cache, frame->ip);
	base = frame->sp;

	switch (orc_rule__type(rule)) {
	case ORC_FROM_SP:
		break;
	case ORC_FROM_BP:
		if (!lock_range__has(stack, frame->bp_at))
			return LOCK_STEP_FAILED;
		base = profile_read_word(frame->bp_at);
		frame->bp = base;
		break;
	case ORC_REGISTERS:
		/*
		 * A pt_regs from user mode ends the stack; one from the kernel is an
		 * interrupt frame.
		 */
		base += orc_rule__size(rule) + ORC_PT_REGS_CS;
		if (!lock_range__has(stack, base))
			return LOCK_STEP_FAILED;
		frame->sp = base + sizeof(__u64);
		frame->ip = profile_read_word(base);
		return frame->ip & 3 ? LOCK_STEP_END : LOCK_STEP_FAILED;
	case ORC_LAST:
		frame->ip = 0;
		return LOCK_STEP_END;
	default:
		return LOCK_STEP_FAILED;
	}

	frame->sp = base + orc_rule__size(rule);
	if (!lock_range__has(stack, frame->sp - sizeof(__u64)))
		return LOCK_STEP_FAILED;

	if (orc_rule__bp_offset(rule))
		frame->bp_at = frame->sp + orc_rule__bp_offset(rule);
	frame->ip = profile_read_word(frame->sp - sizeof(__u64));
	return lock_frame__in_trampoline(frame) ? LOCK_STEP_FAILED : LOCK_STEP_MORE;
}

#endif /* UTIL_BPF_SKEL_LOCK_ORC_BPF_H */
