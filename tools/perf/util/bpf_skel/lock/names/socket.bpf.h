/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* Reading and interning a socket's addresses and ports. */
#ifndef UTIL_BPF_SKEL_LOCK_NAMES_SOCKET_BPF_H
#define UTIL_BPF_SKEL_LOCK_NAMES_SOCKET_BPF_H

#include <bpf/bpf_endian.h>
#include "../../profile/interned.bpf.h"
#include "../../profile/kernel.bpf.h"
#include "maps.h"
#include "socket.h"

struct in6_addr___lock {
	__u8	bytes[16];
} __core;

struct sock_common___lock {
	__u32			skc_daddr;
	__u32			skc_rcv_saddr;
	__u16			skc_dport;
	__u16			skc_num;
	unsigned short		skc_family;
	struct in6_addr___lock	skc_v6_daddr;
	struct in6_addr___lock	skc_v6_rcv_saddr;
} __core;

/* The object for the struct sock at @addr, or 0 unless it is IPv4 or IPv6.  @socket is scratch. */
static __always_inline __u64 lock_socket__save(struct lock_socket *socket, __u64 addr)
{
	struct sock_common___lock *sk = (void *)addr;
	const __u64 *words = (const void *)socket;
	__u64 id = 0x736f636b6574;

	__builtin_memset(socket, 0, sizeof(*socket));
	socket->family = BPF_CORE_READ(sk, skc_family);
	if (socket->family == LOCK_AF_INET) {
		bpf_core_read(socket->local, sizeof(__u32), &sk->skc_rcv_saddr);
		bpf_core_read(socket->remote, sizeof(__u32), &sk->skc_daddr);
	} else if (socket->family == LOCK_AF_INET6 && bpf_core_field_exists(sk->skc_v6_daddr)) {
		bpf_core_read(socket->local, sizeof(socket->local), &sk->skc_v6_rcv_saddr);
		bpf_core_read(socket->remote, sizeof(socket->remote), &sk->skc_v6_daddr);
	} else {
		return 0;
	}
	bpf_core_read(&socket->local_port, sizeof(__u16), &sk->skc_num);
	bpf_core_read(&socket->remote_port, sizeof(__u16), &sk->skc_dport);
	socket->remote_port = bpf_ntohs(socket->remote_port);

	barrier();
	for (int i = 0; i < sizeof(*socket) / sizeof(*words); i++)
		id = profile_mix(id, words[i]);
	return profile_interned__save(id | 1ULL << 63, socket, sizeof(*socket)) ?:
	       LOCK_OBJECT_NO_ROOM;
}

#endif /* UTIL_BPF_SKEL_LOCK_NAMES_SOCKET_BPF_H */
