/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
/* The addresses and ports of a socket. */
#ifndef UTIL_BPF_SKEL_LOCK_BLOCKED_SOCKET_BPF_H
#define UTIL_BPF_SKEL_LOCK_BLOCKED_SOCKET_BPF_H

#include "kernel.bpf.h"
#include <bpf/bpf_endian.h>

#define BLOCKED_AF_INET		2
#define BLOCKED_AF_INET6	10

/* Fill in @socket from the struct sock at @addr.  False if it is of a family without ports. */
static __always_inline bool blocked_socket__read(struct blocked_socket *socket, __u64 addr)
{
	struct sock_common___blocked *sk = (void *)addr;

	__builtin_memset(socket, 0, sizeof(*socket));
	socket->family = BPF_CORE_READ(sk, skc_family);
	if (socket->family == BLOCKED_AF_INET) {
		bpf_core_read(socket->local, sizeof(__u32), &sk->skc_rcv_saddr);
		bpf_core_read(socket->remote, sizeof(__u32), &sk->skc_daddr);
	} else if (socket->family == BLOCKED_AF_INET6 && bpf_core_field_exists(sk->skc_v6_daddr)) {
		bpf_core_read(socket->local, sizeof(socket->local), &sk->skc_v6_rcv_saddr);
		bpf_core_read(socket->remote, sizeof(socket->remote), &sk->skc_v6_daddr);
	} else {
		return false;
	}
	socket->local_port = BPF_CORE_READ(sk, skc_num);
	socket->remote_port = bpf_ntohs(BPF_CORE_READ(sk, skc_dport));
	return true;
}

#endif /* UTIL_BPF_SKEL_LOCK_BLOCKED_SOCKET_BPF_H */
