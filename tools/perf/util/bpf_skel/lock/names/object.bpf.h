/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/*
 * The object that a lock belongs to, such as a file or a process.  Its id is a hash of its
 * name at this wait.  Its address would not do: another object may have had that a moment
 * ago.
 */
#ifndef UTIL_BPF_SKEL_LOCK_NAMES_OBJECT_BPF_H
#define UTIL_BPF_SKEL_LOCK_NAMES_OBJECT_BPF_H

#include "../../profile/interned.bpf.h"
#include "../../profile/task.bpf.h"
#include "location.bpf.h"
#include "socket.bpf.h"

/* Keep the bytes of @word that come before its first NUL.  Returns whether there is one. */
static __always_inline bool lock_name__cut_word(__u64 *word)
{
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
	__u64 bytes = *word;
#else
	__u64 bytes = __builtin_bswap64(*word);
#endif
	__u64 nul = (bytes - 0x0101010101010101ULL) & ~bytes & 0x8080808080808080ULL;

	*word = bytes & (nul ^ (nul - 1));
	return nul;
}

/*
 * Intern the string of at most @size bytes at @text as the name of @entry's object.  If
 * @number (a pid) is not 0, it becomes the low 32 bits of the object's id.
 */
__noinline int lock_name__save(__u64 text, __u32 size, __u32 number, struct lock_name_entry *entry)
{
	__u64 id = 0x6f626a656374;

	if (!lock_name_cfg.object || !entry)
		return 0;

	for (__u32 i = 0; i < LOCK_OBJECT_LEN && i < size; i += sizeof(__u64)) {
		__u64 word = lock_name_entry__load(entry, text + i);
		bool last = lock_name__cut_word(&word);

		id = profile_mix(id, word);
		if (last)
			break;
	}
	id = profile_mix(id, number) | 1ULL << 63;
	if (number)
		id = id >> 32 << 32 | number;

	if (size > profile_config.interned_size)
		size = profile_config.interned_size;
	entry->ident.object = profile_interned__save(id, (void *)text, size) ?: LOCK_OBJECT_NO_ROOM;
	return 0;
}

/* Make the struct sock at @addr the object of @entry. */
__noinline int lock_name__socket(__u64 addr, struct lock_name_entry *entry)
{
	__u64 id = 0x736f636b6574;
	const __u64 *words;

	if (!lock_name_cfg.object || !entry)
		return 0;

	for (int i = 0; i < LOCK_SOCK_WORDS; i++)
		lock_name_entry__load(entry, addr + lock_name_cfg.sock_words[i]);
	entry->ident.object = 0;
	if (!lock_socket__read(&entry->socket, addr))
		return 0;

	barrier();
	words = (const void *)&entry->socket;
	for (int i = 0; i < sizeof(entry->socket) / sizeof(*words); i++)
		id = profile_mix(id, words[i]);
	entry->ident.object = profile_interned__save(id | 1ULL << 63, words,
						     sizeof(entry->socket)) ?: LOCK_OBJECT_NO_ROOM;
	return 0;
}

/* Set @entry's object as the rule in @slot says. */
__noinline int lock_name__object(int slot, struct lock_name_entry *entry)
{
	struct lock_name_rule *rule = lock_name__rule(slot);
	__u32 size = LOCK_OBJECT_TEXT_LEN, number = 0;
	__u64 addr;

	if (!lock_name_cfg.object || !rule || !entry)
		return 0;

	addr = lock_name__follow(entry, &rule->object);
	if (!addr)
		return 0;

	switch (rule->object_kind) {
	case LOCK_OBJECT_DENTRY:
		size = LOCK_SLAB_U32(lock_name_entry__load(entry, addr + lock_name_cfg.dentry_len));
		addr = lock_name_entry__pointer(entry, addr + lock_name_cfg.dentry_name);
		break;
	case LOCK_OBJECT_TASK:
		addr = lock_name_entry__pointer(entry, addr + lock_name_cfg.task_leader);
		/* A group leader points to itself.  Anything else may be no task, so stop. */
		if (!addr || profile_read_word(addr + lock_name_cfg.task_leader) != addr)
			return 0;
		number = LOCK_SLAB_U32(lock_name_entry__load(entry, addr + lock_name_cfg.task_pid));
		if (profile_config.pid_ns)
			number = profile_task__tid_at(addr);
		/* The idle task, like one outside the namespace, goes by its name alone. */
		number = number ?: -1;
		addr += lock_name_cfg.task_comm;
		size = sizeof(((struct task_struct *)0)->comm);
		break;
	case LOCK_OBJECT_NODE_ID:
		entry->ident.object = LOCK_SLAB_U32(lock_name_entry__load(entry, addr)) + 1ULL;
		return 0;
	case LOCK_OBJECT_SOCKET:
		return lock_name__socket(addr, entry);
	}

	if (addr && size)
		lock_name__save(addr, size, number, entry);
	return 0;
}

#endif /* UTIL_BPF_SKEL_LOCK_NAMES_OBJECT_BPF_H */
