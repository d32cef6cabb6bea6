/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* A socket's addresses and ports, as BPF interns them for the key "object". */
#ifndef UTIL_BPF_SKEL_LOCK_NAMES_SOCKET_H
#define UTIL_BPF_SKEL_LOCK_NAMES_SOCKET_H

#define LOCK_AF_INET	2
#define LOCK_AF_INET6	10

/* An IPv4 address is in the first four bytes.  The ports are in host byte order. */
struct lock_socket {
	__u8	local[16];
	__u8	remote[16];
	__u16	local_port;
	__u16	remote_port;
	__u32	family;
};

#endif /* UTIL_BPF_SKEL_LOCK_NAMES_SOCKET_H */
