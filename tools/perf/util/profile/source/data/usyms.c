// SPDX-License-Identifier: GPL-2.0
/* Sets up the symbols of a recording's user programs. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <linux/time64.h>
#include "util/profile/source/data/file.h"
#include "util/profile/source/usyms.h"

/* When @path was last written, by the wall clock; 0 for a pipe. */
static u64 written_ns(const char *path)
{
	struct stat st;

	if (!strcmp(path, "-") || stat(path, &st) || !S_ISREG(st.st_mode))
		return 0;
	return st.st_mtim.tv_sec * NSEC_PER_SEC + st.st_mtim.tv_nsec;
}

int data_usyms__open(struct usyms **usyms, struct machine *machine, const char *path)
{
	*usyms = usyms__new_data(machine, written_ns(path));
	return *usyms ? 0 : -ENOMEM;
}
