// SPDX-License-Identifier: GPL-2.0
/* Loads that know how many items or softirqs they cause. */
#include <err.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>
#include <linux/bpf.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "kworkload.h"

#if defined(__x86_64__) && !defined(__NR_bpf)
#define __NR_bpf	321
#elif defined(__i386__) && !defined(__NR_bpf)
#define __NR_bpf	357
#endif

#define AIO_BATCH	500
#define FLOOD_BATCH	1000
#define BIG_MAP_ENTRIES	(8 << 20)

aio_context_t kworkload__aio_new(long depth)
{
	aio_context_t aio = 0;

	kworkload__must(syscall(__NR_io_setup, depth, &aio), "io_setup");
	return aio;
}

void kworkload__aio_submit(aio_context_t aio, struct iocb *request)
{
	kworkload__must(syscall(__NR_io_submit, aio, 1L, &request), "io_submit");
}

long kworkload__aio_reap(aio_context_t aio, long min, long max)
{
	struct io_event events[AIO_BATCH];

	return kworkload__must(syscall(__NR_io_getevents, aio, min, min_t(long, max, AIO_BATCH),
				       events, NULL), "io_getevents");
}

void kworkload__aio(struct kworkload *load)
{
	int fd = kworkload__must(memfd_create("kworkload", 0), "memfd_create");
	struct iocb request = { .aio_lio_opcode = IOCB_CMD_FSYNC, .aio_fildes = fd };
	aio_context_t aio = kworkload__aio_new(AIO_BATCH);

	for (long sent = 0, done = 0; done < load->items;) {
		for (; sent < load->items && sent - done < AIO_BATCH; sent++)
			kworkload__aio_submit(aio, &request);
		done += kworkload__aio_reap(aio, sent - done, sent - done);
	}
	syscall(__NR_io_destroy, aio);
	close(fd);
}

static void free_maps(long items, u32 entries)
{
	union bpf_attr map = {
		.map_type = BPF_MAP_TYPE_ARRAY, .key_size = 4, .value_size = 8,
		.max_entries = entries,
	};

	/* The size ends after max_entries, so that any kernel accepts it. */
	for (long i = 0; i < items; i++)
		close(kworkload__must(syscall(__NR_bpf, BPF_MAP_CREATE, &map,
					      offsetof(union bpf_attr, map_flags)),
				      "BPF_MAP_CREATE"));
}

void kworkload__maps(struct kworkload *load)
{
	free_maps(load->items, 1);
}

void kworkload__bigmaps(struct kworkload *load)
{
	free_maps(load->items, BIG_MAP_ENTRIES);
}

/* Send @items bytes through a new pty, reading them back after each @batch. */
static void pty_send(long items, long batch)
{
	int master = kworkload__must(posix_openpt(O_RDWR | O_NOCTTY), "/dev/ptmx");
	struct pollfd slave = { .events = POLLIN };
	char bytes[FLOOD_BATCH];
	struct termios raw;

	kworkload__must(unlockpt(master), "unlockpt");
	slave.fd = kworkload__must(open(ptsname(master), O_RDWR | O_NOCTTY), "/dev/pts");
	kworkload__must(tcgetattr(slave.fd, &raw), "tcgetattr");
	cfmakeraw(&raw);
	kworkload__must(tcsetattr(slave.fd, TCSANOW, &raw), "tcsetattr");

	for (long sent = 0, done = 0; done < items;) {
		for (; sent < items && sent - done < batch; sent++)
			kworkload__must(write(master, "x", 1), "write");
		while (done < sent)
			done += kworkload__must(read(slave.fd, bytes, sizeof(bytes)), "read");
		/* This waits for the item to end, so that it cannot take the next byte too. */
		kworkload__must(poll(&slave, 1, 0), "poll");
	}
	close(slave.fd);
	close(master);
}

void kworkload__pty(struct kworkload *load)
{
	pty_send(load->items, 1);
}

void kworkload__flood(struct kworkload *load)
{
	pty_send(load->items, FLOOD_BATCH);
}

void kworkload__udp(struct kworkload *load)
{
	struct sockaddr_in self = { .sin_family = AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
	int fd = kworkload__must(socket(AF_INET, SOCK_DGRAM, 0), "socket");
	socklen_t len = sizeof(self);
	char byte = 0;

	kworkload__must(bind(fd, (struct sockaddr *)&self, len), "bind to the loopback address");
	kworkload__must(getsockname(fd, (struct sockaddr *)&self, &len), "getsockname");
	kworkload__must(connect(fd, (struct sockaddr *)&self, len), "connect");

	for (long i = 0; i < load->items; i++) {
		kworkload__must(send(fd, &byte, 1, 0), "send");
		kworkload__must(recv(fd, &byte, 1, 0), "recv");
	}
	close(fd);
}

/* The tick that sends the signal interrupts user mode, and never returns there. */
static void __noreturn open_ptys_and_spin(long nr, long ms)
{
	struct itimerval timer = {
		.it_value = { ms / MSEC_PER_SEC, ms % MSEC_PER_SEC * USEC_PER_MSEC },
	};

	prctl(PR_SET_NAME, "kw-killed");
	while (nr--)
		kworkload__must(posix_openpt(O_RDWR | O_NOCTTY), "/dev/ptmx");
	kworkload__must(setitimer(ITIMER_VIRTUAL, &timer, NULL), "setitimer");
	for (;;)
		;
}

/* Each end of a pty is freed by an item. */
void kworkload__killed(struct kworkload *load)
{
	int status;

	load->pid = kworkload__must(fork(), "fork");
	if (!load->pid)
		open_ptys_and_spin(load->items / 2, load->hold_ms);
	kworkload__must(waitpid(load->pid, &status, 0), "waitpid");
	if (!WIFSIGNALED(status) || WTERMSIG(status) != SIGVTALRM)
		errx(1, "kworkload: the process did not live until its signal");
}
