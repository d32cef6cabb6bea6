// SPDX-License-Identifier: GPL-2.0
/*
 * Linked into the static perf, so that it loads no code from the machine that it runs on.
 *
 * A static glibc can load shared objects, but they bring that machine's libc.so, and crash
 * unless it is the same version.
 */
#include <dlfcn.h>
#include <nss.h>
#include <stddef.h>
#include <linux/compiler.h>

__typeof__(dlopen) __wrap_dlopen;
__typeof__(dlerror) __wrap_dlerror;

/* libtraceevent looks for its plugins, and libdw for libdebuginfod.  Both do without. */
void *__wrap_dlopen(const char *file __maybe_unused, int mode __maybe_unused)
{
	return NULL;
}

char *__wrap_dlerror(void)
{
	return (char *)"a statically linked perf loads no shared objects";
}

/* Of the services in /etc/nsswitch.conf, only this one is part of libc.a. */
static void __attribute__((constructor)) use_passwd_file(void)
{
	__nss_configure_lookup("passwd", "files");
}
