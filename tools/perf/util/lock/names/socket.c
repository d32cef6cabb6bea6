// SPDX-License-Identifier: GPL-2.0
/* A socket as the object of a lock or a wait: its addresses and ports as text. */
#include <arpa/inet.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/types.h>
#include "util/bpf_skel/lock/names/socket.h"
#include "util/lock/names/socket.h"

static size_t print_end(const char *prefix, u32 family, const u8 *addr, u16 port, char *buf,
			size_t size)
{
	char text[INET6_ADDRSTRLEN] = "";

	inet_ntop(family == LOCK_AF_INET ? AF_INET : AF_INET6, addr, text, sizeof(text));
	return scnprintf(buf, size, family == LOCK_AF_INET ? "%s%s:%u" : "%s[%s]:%u", prefix, text,
			 port);
}

void lock_socket__name(const void *bytes, size_t len, char *buf, size_t size)
{
	struct lock_socket socket;
	size_t used;

	if (!bytes || len != sizeof(socket)) {
		scnprintf(buf, size, "%s", "(other)");
		return;
	}

	memcpy(&socket, bytes, sizeof(socket));
	used = print_end("", socket.family, socket.local, socket.local_port, buf, size);
	if (socket.remote_port)
		print_end("->", socket.family, socket.remote, socket.remote_port, buf + used,
			  size - used);
}
