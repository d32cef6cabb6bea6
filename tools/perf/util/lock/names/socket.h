/* SPDX-License-Identifier: GPL-2.0 */
/* A socket as the object of a lock or a wait. */
#ifndef PERF_UTIL_LOCK_NAMES_SOCKET_H
#define PERF_UTIL_LOCK_NAMES_SOCKET_H

#include <stddef.h>

/*
 * Write "10.0.0.1:80->10.0.0.2:4711", or "[::]:80" for a socket without a peer.  @bytes is
 * an interned struct lock_socket of @len bytes; anything else gives "(other)".
 */
void lock_socket__name(const void *bytes, size_t len, char *buf, size_t size);

#endif /* PERF_UTIL_LOCK_NAMES_SOCKET_H */
