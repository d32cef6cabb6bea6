/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* Reading a socket's addresses and ports. */
#ifndef UTIL_BPF_SKEL_LOCK_NAMES_SOCKET_BPF_H
#define UTIL_BPF_SKEL_LOCK_NAMES_SOCKET_BPF_H

#include "../../profile/base.bpf.h"
#include <bpf/bpf_endian.h>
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

/* Fill in @socket from the struct sock at @addr.  False unless it is IPv4 or IPv6. */
static __always_inline bool lock_socket__read(struct lock_socket *socket, __u64 addr)
{
	struct sock_common___lock *sk = (void *)addr;

	__builtin_memset(socket, 0, sizeof(*socket));
	socket->family = BPF_CORE_READ(sk, skc_family);
	if (socket->family == LOCK_AF_INET) {
		bpf_core_read(socket->local, sizeof(__u32), &sk->skc_rcv_saddr);
		bpf_core_read(socket->remote, sizeof(__u32), &sk->skc_daddr);
	} else if (socket->family == LOCK_AF_INET6 && bpf_core_field_exists(sk->skc_v6_daddr)) {
		bpf_core_read(socket->local, sizeof(socket->local), &sk->skc_v6_rcv_saddr);
		bpf_core_read(socket->remote, sizeof(socket->remote), &sk->skc_v6_daddr);
	} else {
		return false;
	}
	socket->local_port = BPF_CORE_READ(sk, skc_num);
	socket->remote_port = bpf_ntohs(BPF_CORE_READ(sk, skc_dport));
	return true;
}

#endif /* UTIL_BPF_SKEL_LOCK_NAMES_SOCKET_BPF_H */
