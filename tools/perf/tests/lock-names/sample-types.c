// SPDX-License-Identifier: GPL-2.0
/*
 * A small kernel and a module, as BTF.  A line is one of
 *
 *	struct NAME SIZE MEMBER:TYPE@OFFSET...		union NAME SIZE MEMBER:TYPE@0...
 *	typedef NAME TYPE				func NAME TYPE...
 *
 * A TYPE is an earlier NAME, "*TYPE" or "TYPE[N]".  A NAME that starts with '_' is
 * left out of the BTF, and so is the MEMBER "_".
 */
#include <stdio.h>
#include <stdlib.h>
#include <bpf/btf.h>
#include <linux/kernel.h>
#include "util/lock/names/types.h"
#include "lock-names.h"

#define MAX_TYPES	96
#define MAX_WORDS	12

static const char * const raw_locks[] = {
	"struct qspinlock 4 val:int@0",
	"struct raw_spinlock 4 raw_lock:qspinlock@0",
	NULL
};

static const char * const plain_locks[] = {
	"union _spin 4 rlock:raw_spinlock@0",
	"struct spinlock 4 _:_spin@0",
	"struct qrwlock 8 cnts:int@0 wait_lock:qspinlock@4",
	"struct _rwlock 8 raw_lock:qrwlock@0",
	"struct mutex 32 owner:long@0 wait_lock:raw_spinlock@8",
	"struct rw_semaphore 40 count:long@0 wait_lock:raw_spinlock@20",
	NULL
};

static const char * const rt_locks[] = {
	"struct rt_mutex_base 32 wait_lock:raw_spinlock@0",
	"struct rwbase_rt 40 readers:int@0 rtmutex:rt_mutex_base@8",
	"struct spinlock 32 lock:rt_mutex_base@0",
	"struct _rwlock 40 rwbase:rwbase_rt@0",
	"struct mutex 32 rtmutex:rt_mutex_base@0",
	"struct rw_semaphore 40 rwbase:rwbase_rt@0",
	NULL
};

static const char * const kernel_types[] = {
	"typedef spinlock_t spinlock",
	"typedef rwlock_t _rwlock",
	"struct wait_queue_head 48 lock:spinlock_t@0",
	"struct pipe_inode_info 168 mutex:mutex@0 rd_wait:wait_queue_head@32",
	"struct inode 200 i_lock:spinlock_t@8 i_rwsem:rw_semaphore@48 i_pipe:*pipe_inode_info@96",
	"struct myfs_inode_info 304 my_lock:rwlock_t@16 vfs_inode:inode@104",
	"union _pos 32 f_pos_lock:mutex@0 f_pipe:long@0",
	"struct file 184 private_data:*void@0 f_inode:*inode@8 _:_pos@64",
	"struct zone 128 lock:spinlock_t@64",
	"struct pglist_data 1024 node_zones:zone[4]@128 hashed:mutex[3]@640",
	"union _either 32 one:mutex@0 other:mutex@0 spin:spinlock_t@0",
	"struct either 40 u:_either@8",
	"struct bucket 64 lock:spinlock_t@8",
	"struct table 64 queues:bucket[0]@64",
	"struct slock_owned 8 slock:spinlock_t@4",
	"struct _socket_lock 56 _:slock_owned@0 wq:wait_queue_head@8",
	"struct sock 2100 sk_lock:_socket_lock@1000",
	"struct my_sock 2200 sk:sock@0",

	/* Look-alikes of pipe_inode_info, of file, and of each other */
	"struct gadget 176 lock:mutex@0",
	"struct decoy 192 lock:mutex@64",
	"struct left 300 lock:mutex@40",
	"struct right 300 lock:mutex@40 left:*left@0",
	"struct holder 16 left:*left@0",
	"struct ticket 60 wqh:wait_queue_head@8",

	"func pipe_ioctl *file int",
	"func sound_ioctl *file int",
	"func gadget_ioctl *file int",
	"func use_gadget *gadget",
	"func use_left *left",
	"func use_right *right",
	"func use_holder *holder",
	"func use_either *void",
	"func use_file *file",
	"func no_arguments int",
	"func wake_up *wait_queue_head",
	"func signal_it *ticket",

	/* What the way to a slab cache and the export table need */
	"struct page 64 flags:long@0 compound_head:long@8 page_type:int@48",
	"struct kmem_cache 64 size:int@8 red_left_pad:int@12 name:*void@16",
	"struct slab 64 slab_cache:*kmem_cache@8 counters:long@40",
	"struct task_struct 512 sighand:*void@16",
	"struct kernel_symbol 12 value_offset:int@0 name_offset:int@4",
	NULL
};

static const char * const module_types[] = {
	"struct widget 400 node:inode@8 busy:mutex@360",
	"func poke *widget",
	NULL
};

struct builder {
	struct btf	*btf;
	size_t		nr;
	struct {
		char	name[32];
		int	id;
	} known[MAX_TYPES];
};

static int remember(struct builder *b, const char *name, int id)
{
	if (id < 0 || b->nr == MAX_TYPES)
		return -1;
	scnprintf(b->known[b->nr].name, sizeof(b->known[b->nr].name), "%s", name);
	b->known[b->nr++].id = id;
	return 0;
}

static int type_id(struct builder *b, const char *text)
{
	size_t len = strcspn(text, "[@");

	if (*text == '*')
		return btf__add_ptr(b->btf, type_id(b, text + 1));

	for (size_t i = 0; i < b->nr; i++) {
		if (strncmp(b->known[i].name, text, len) || b->known[i].name[len])
			continue;
		if (text[len] != '[')
			return b->known[i].id;
		return btf__add_array(b->btf, type_id(b, "int"), b->known[i].id,
				      strtoul(text + len + 1, NULL, 10));
	}
	return -1;
}

static const char *shown(const char *name)
{
	return *name == '_' ? NULL : name;
}

static int add_composite(struct builder *b, char **words, int nr)
{
	u32 size = strtoul(words[2], NULL, 10);
	int ids[MAX_WORDS], id;

	for (int i = 3; i < nr; i++)
		ids[i] = type_id(b, strchr(words[i], ':') + 1);

	id = (*words[0] == 's' ? btf__add_struct : btf__add_union)(b->btf, shown(words[1]), size);
	for (int i = 3; i < nr; i++) {
		u32 offset = strtoul(strchr(words[i], '@') + 1, NULL, 10);

		*strchr(words[i], ':') = '\0';
		if (btf__add_field(b->btf, shown(words[i]), ids[i], 8 * offset, 0))
			return -1;
	}
	return remember(b, words[1], id);
}

static int add_function(struct builder *b, char **words, int nr)
{
	int ids[MAX_WORDS], proto;

	for (int i = 2; i < nr; i++)
		ids[i] = type_id(b, words[i]);

	proto = btf__add_func_proto(b->btf, 0);
	for (int i = 2; i < nr; i++) {
		if (btf__add_func_param(b->btf, "arg", ids[i]))
			return -1;
	}
	return btf__add_func(b->btf, words[1], BTF_FUNC_GLOBAL, proto) < 0;
}

static int add_lines(struct builder *b, const char * const *lines)
{
	int err = 0;

	for (; *lines && !err; lines++) {
		char line[160], *words[MAX_WORDS], *rest = line;
		int nr = 0;

		scnprintf(line, sizeof(line), "%s", *lines);
		while (rest && nr < MAX_WORDS)
			words[nr++] = strsep(&rest, " ");

		if (nr < 3)
			err = -1;
		else if (!strcmp(words[0], "func"))
			err = add_function(b, words, nr);
		else if (!strcmp(words[0], "typedef"))
			err = remember(b, words[1],
				       btf__add_typedef(b->btf, words[1], type_id(b, words[2])));
		else
			err = add_composite(b, words, nr);
		if (err)
			pr_debug("Cannot make BTF of '%s'\n", *lines);
	}
	return err;
}

struct kbtf *sample_types__new(bool rt)
{
	struct kbtf_object *btfs = calloc(2, sizeof(*btfs));
	struct builder b = { .btf = btf__new_empty() };
	struct btf *kernel = b.btf, *module = NULL;

	if (btfs && kernel && !remember(&b, "void", 0) &&
	    !remember(&b, "int", btf__add_int(kernel, "int", 4, 0)) &&
	    !remember(&b, "long", btf__add_int(kernel, "long", 8, 0)) &&
	    !add_lines(&b, raw_locks) && !add_lines(&b, rt ? rt_locks : plain_locks) &&
	    !add_lines(&b, kernel_types))
		module = btf__new_empty_split(kernel);

	b.btf = module;
	if (!module || add_lines(&b, module_types)) {
		btf__free(module);
		btf__free(kernel);
		free(btfs);
		return NULL;
	}

	btfs[0].btf = kernel;
	btfs[1].btf = module;
	return kbtf__new(btfs, 2);
}
