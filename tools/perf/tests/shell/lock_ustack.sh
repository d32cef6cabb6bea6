#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock contention names user frames from the file that ran (exclusive)
# shellcheck disable=SC2016 # jq and sh expand these

# shellcheck source=lib/kwait_lock.sh
. "$(dirname "$0")/lib/kwait_lock.sh"
need_tracefs
cd "$tmp" || exit

# PROGRAM MS [COMMAND...]: two threads named NAME fight over a file position in the
# function NAME.  After a line of input it runs COMMAND.  Builds have the same addresses.
cat > program.c <<-'EOF'
	#define _GNU_SOURCE
	#include <pthread.h>
	#include <stdlib.h>
	#include <sys/mman.h>
	#include <sys/prctl.h>
	#include <sys/syscall.h>
	#include <unistd.h>
	#define TEXT(word) #word
	#define TEXT_OF(macro) TEXT(macro)
	static char buffer[1 << 20];
	static volatile int fd, stop;
	void *NAME(void *cpu)
	{
		cpu_set_t all, one = {};
		int skip = (long)cpu;

		sched_getaffinity(0, sizeof(all), &all);
		for (int i = 0; i < CPU_SETSIZE; i++)
			if (CPU_ISSET(i, &all) && !skip--)
				CPU_SET(i, &one);
		sched_setaffinity(0, sizeof(one), &one);
		prctl(PR_SET_NAME, TEXT_OF(NAME));
		while (!stop)
			if (CALL(SYS_lseek, fd, 0, SEEK_SET) ||
			    CALL(SYS_read, fd, buffer, sizeof(buffer)) < 0)
				abort();
		return NULL;
	}
	int main(int argc, char **argv)
	{
		pthread_t threads[2];

		fd = memfd_create("file", 0);
		if (ftruncate(fd, sizeof(buffer)))
			abort();
		for (long i = 0; i < 2; i++)
			pthread_create(&threads[i], NULL, NAME, (void *)i);
		usleep(atoi(argv[1]) * 1000);
		stop = 1;
		for (int i = 0; i < 2; i++)
			pthread_join(threads[i], NULL);
		return argc > 2 && read(0, buffer, 1) >= 0 ? execv(argv[2], argv + 2) : 0;
	}
EOF

# NAME makes the system calls itself, since the C library keeps no frame pointer.
case $HOSTTYPE in
x86_64)
	call='({ long r = nr; asm volatile("syscall" : "+a"(r) : "D"((long)x), "S"(y), "d"((long)z)
		: "rcx", "r11", "memory"); r; })' ;;
aarch64)
	call='({ register long n asm("x8") = nr, r asm("x0") = x, s asm("x1") = (long)y,
		t asm("x2") = z;
		asm volatile("svc 0" : "+r"(r) : "r"(n), "r"(s), "r"(t) : "memory"); r; })' ;;
*)
	skip "a system call convention that this test knows" ;;
esac

# build NAME [OPTION...]
build()
{
	cc -O1 -pthread -no-pie "-DNAME=$1" "-DCALL(nr,x,y,z)=${call//$'\n'/}" "${@:2}" \
		-o "$1" program.c || die "cannot compile the program"
}
for name in on_host inside old_build new_build; do
	build "$name"
done
build no_id -static -Wl,--build-id=none

mkdir bin
cat > load <<-'EOF'
	set -e
	cp on_host bin/app
	# A container that is gone before the report has another file at that path.
	unshare -m sh -c 'mount -t tmpfs none bin; cp inside bin/app; exec bin/app 700'
	# A process calls exec(), and its first program is deleted.
	cp old_build bin/first
	bin/first 500 ./on_host 300 < /dev/null
	rm bin/first
	# A new build is written into the inode of the old.
	cp old_build bin/server
	bin/server 500
	cp new_build bin/server
	bin/server 300
	./no_id 300
EOF

# The first frames of each thread's waits, without offsets
frames='rows(at("(__)?fdget_pos") and (.key.thread | test("_|inside"))) | group_by(.key.thread) |
	map("\(.[0].key.thread)=\(map(.key.ustack[0] | fn) | unique | join("+"))") | join(" ")'
keys=(--group-by "thread,type,caller,ustack" --format json --output "$profile")

check_ok "trace" perf lock contention -b "${keys[@]}" -- sh load
check_profile "each frame is named from its own file" "$frames" \
	"inside=inside new_build=new_build no_id=no_id old_build=old_build on_host=on_host"

# Neither the container's file nor the old build exists any more.
check_ok "record with build ids" perf lock record --buildid-mmap -o ids.data -- sh load
check_ok "read it" perf lock contention -i ids.data "${keys[@]}"
check_profile "a file that is gone gives no names" "$frames" \
	"inside=app new_build=new_build no_id=no_id old_build=first+server on_host=on_host"
check_match "and a note" "$err" 'user frames lack names'

check_ok "record with inodes" perf lock record --no-buildid-mmap -o inodes.data -- \
	unshare -m sh -c 'mount -t tmpfs none bin; cp inside bin/app; exec bin/app 100'
check_ok "read it" perf lock contention -i inodes.data "${keys[@]}"
check_profile "the header's build id is not taken for the container's" "$frames" inside=app

# While perf is stopped, its ring buffers overflow and the records of an exec are lost.
deep=$tmp$(printf '/%0250d' {1..14})
mkdir -p "$deep" && cp /bin/true "$deep"
mkfifo go
exec 3<> go
start_tracer -a "${keys[@]}"
kill -STOP "$tracer"
spawn ./old_build 0 ./new_build 300 <&3
wait_for "the first program" test "/proc/$pid/exe" -ef old_build
for cpu in $(lscpu -p=cpu --online | grep -v '^#'); do
	taskset -c "$cpu" sh -c 'for i in $(seq 150); do "$0"; done' "$deep/true"
done 2>/dev/null
echo >&3
reap "$pid"
kill -CONT "$tracer"
stop_tracer
check_profile "lost records give no wrong name" \
	'rows(at("(__)?fdget_pos") and .key.thread == "new_build") |
	map(.key.ustack[0] | startswith("0x")) | unique' '[true]'
check_profile "but a note" '.notes | any(test("faster than perf could follow"))' true

# Without a build id, each copy has a symbol table of its own, of about 200 kB.
run_copies()
{
	for ((i = 0; i < $1; i++)); do
		cp no_id "bin/copy$i" && "bin/copy$i" 10
	done
	sleep 2.5
	rm bin/copy*
	awk '/^RssAnon/ { print $2 }' "/proc/$tracer/status"
}
start_tracer -a -Y mutex,rt-mutex -I 200 "${keys[@]}"
files=("/proc/$tracer/fd/"*)
first=$(run_copies 100)
run_copies 100 > /dev/null
last=$(run_copies 100)
now=("/proc/$tracer/fd/"*)
stop_tracer
check_range "300 programs leave no descriptor" $((${#now[@]} - ${#files[@]})) -9 3
check_range "nor the last 200 their 40,000 kB" $((last - first)) -40000 20000
check_range "though they were named" "$(jq -s '[.[].rows[] | select(.key.thread == "no_id" and
	(.key.ustack[0] | startswith("no_id+"))) | .key.tid] | unique | length' "$profile")" 200 ""

finish
