#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# kwait: lock contention names futexes, JIT frames and what owners did (exclusive)
# shellcheck disable=SC2016 # jq and sh expand these

# shellcheck source=lib/kwait_lock.sh
. "$(dirname "$0")/lib/kwait_lock.sh"
need_root
cd "$tmp" || exit

# PROGRAM all MS: two threads wait for each mutex in turn, and the process lives MS longer.
# PROGRAM one MS: they wait MS for one mutex, and the process exits at once.
cat > program.c <<-'EOF'
	#define _GNU_SOURCE
	#include <pthread.h>
	#include <stdio.h>
	#include <stdlib.h>
	#include <string.h>
	#include <sys/mman.h>
	#include <unistd.h>
	pthread_mutex_t in_data = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
	static pthread_mutex_t NAME;
	/* Its mutex is in the part of .bss that no file backs. */
	static struct { char filler[0x10000]; pthread_mutex_t mutex; } table;
	extern pthread_mutex_t *library_mutex(void);
	extern char __start_jit[], __stop_jit[];
	static pthread_mutex_t *mutex;
	static _Atomic int tids[2];
	static int hold_ms;

	static void *waiter(void *nr)
	{
		tids[(long)nr] = gettid();
		pthread_mutex_lock(mutex);
		pthread_mutex_unlock(mutex);
		return NULL;
	}
	static int sleeps_on_mutex(int tid)
	{
		char text[256] = "";
		void *address = NULL;
		FILE *file;

		sprintf(text, "/proc/self/task/%d/syscall", tid);
		file = fopen(text, "r");
		if (file && (fscanf(file, "%*d %p", &address), fclose(file)))
			abort();
		return address == mutex;
	}
	/* The C library keeps no frame pointer, so a stack lacks this function. */
	static void unlock(void)
	{
		pthread_mutex_unlock(mutex);
	}
	static void update(void)
	{
		pthread_t threads[2];

		pthread_mutex_lock(mutex);
		for (long i = 0; i < 2; i++) {
			pthread_create(&threads[i], NULL, waiter, (void *)i);
			while (!sleeps_on_mutex(tids[i]))
				usleep(1000);
		}
		usleep(hold_ms * 1000);
		unlock();
		for (int i = 0; i < 2; i++)
			pthread_join(threads[i], NULL);
	}
	__attribute__((section("jit"))) void call(void (*function)(void))
	{
		function();
	}
	static void contend(pthread_mutex_t *which, int ms)
	{
		size_t size = __stop_jit - __start_jit;
		char *code = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC,
				  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		static int nr;
		char path[32];
		FILE *map;

		memcpy(code, __start_jit, size);
		__builtin___clear_cache(code, code + size);
		sprintf(path, "/tmp/perf-%d.map", getpid());
		map = fopen(path, "a");
		fprintf(map, "%lx %zx LJit;::method%d\n", (long)code, size, nr++);
		fclose(map);

		mutex = which;
		hold_ms = ms;
		((typeof(&call))code)(update);
	}
	int main(int argc, char **argv)
	{
		if (!strcmp(argv[1], "one")) {
			contend(&NAME, atoi(argv[2]));
			return 0;
		}
		contend(&NAME, 150);
		contend(&in_data, 5);
		contend(&table.mutex, 5);
		contend(library_mutex(), 5);
		contend(calloc(1, sizeof(*mutex)), 5);
		return usleep(atoi(argv[2]) * 1000);
	}
EOF
cat > library.c <<-'EOF'
	#include <pthread.h>
	static pthread_mutex_t in_library;
	pthread_mutex_t *library_mutex(void) { return &in_library; }
EOF

# build NAME OPTION...: its first mutex is NAME_mutex.
build()
{
	cc -O0 -fno-omit-frame-pointer -fno-stack-protector -pthread "-DNAME=$1_mutex" -o "$1" \
		program.c "${@:2}" || die "cannot compile $1"
}
cc -shared -fPIC -o library.so library.c || die "cannot compile the library"
build boxed -pie -fPIE ./library.so
build brief -no-pie library.c
build bare -s library.c

# contain PROGRAM ARGUMENT...: as pid 1, from a file in a /tmp that ends with the process.
cat > contain <<-'EOF'
	exec unshare --pid --fork --mount-proc sh -c \
		'mount -t tmpfs none /tmp && cp "$0" /tmp && exec "/tmp/$0" "$@"' "$@"
EOF
cat > load <<-'EOF'
	sh contain boxed all 700 & sh contain brief one 700 & sh contain bare one 700 & wait
EOF

json=(--format json --output "$profile")
kwait_jq+='def locks($process): rows(.key.process == $process and .key.type == "futex:mutex") |
	map(.key.lock) | unique | join(" ");
def main_holds($lock): rows(.key.lock == $lock and .key.owner_tid == .key.pid);'

check_ok "trace" perf lock contention -b -Y futex "${json[@]}" \
	--group-by process,type,lock,owner,owner-process,owner-ustack -- sh load
check_profile "static mutexes in a container that is gone have their symbols" 'locks("boxed")' \
	"(unnamed) boxed_mutex in_data in_library table+0x10000"
check_profile "also if it ends with the wait" 'locks("brief")' brief_mutex
check_profile "a stripped file gives no name" 'locks("bare")' "(unnamed)"
check_profile "both waits are charged to the holder and its process" \
	'main_holds("in_data") | [sum(.count), all(.[]; .key.owner_pid == .key.pid),
	(map(.key.owner_process) | unique)]' '[2,true,["boxed"]]'
check_profile "with the holder's user stack, through code that was compiled late" \
	'[main_holds("boxed_mutex", "in_library") | map(.key.owner_ustack | map(fn) |
	map(select(test("^(update|LJit.*|main)$"))) | join(" ")) | unique[]] | join(", ")' \
	"update LJit;::method0 main, update LJit;::method3 main"
check_ok "the saved profile, regrouped" \
	perf lock contention -i "$profile" --group-by lock,owner-ustack --format folded
check_match "draws the holder's stack" "$out" ';main;contend;LJit.*method0;update;'

check_ok "-L" perf lock contention -b -Y stall -L in_data,table,no_such_mutex "${json[@]}" \
	--group-by type,lock -- sh contain boxed all 400
check_profile "takes those names" '[.rows[] | "\(.key.lock) \(.count)"] | sort | join(", ")' \
	"in_data 2, table+0x10000 2"
check_match "and says which matched nothing" "$err" "'no_such_mutex'"
check_ok "-L with a full table" perf lock contention -b -Y futex -L in_data -M 1 "${json[@]}" \
	--group-by type,lock -- sh contain boxed all 0
check_profile "counts the waits that it cannot judge as lost" \
	'[.lost.no_row > 0, count(.key.lock != "in_data")]' '[true,0]'
check_error "without futexes among the types, -L says what to add" error 'add -Y futex' \
	perf lock contention -b -L in_data -- true

if ! make_cgroups -culprit -victim; then
	skip_part "the owner's cgroup" "a cgroup2 mount"
	finish
fi

# The culprit holds a flock until the victim waits for it.  The victim then waits for a pipe.
cat > load <<-'EOF'
	join() { echo 0 > "$1/cgroup.procs"; }
	(join "$1-culprit"; exec flock file sh -c ': > held
		until grep -q -- "-> FLOCK .*:$(stat -c %i file) " /proc/locks; do sleep 0.01; done
		sleep 0.05') &
	until [ -e held ]; do sleep 0.01; done
	join "$1-victim"
	flock file true
	shift
	exec "$@"
EOF
check_ok "two cgroups" perf lock contention -b -Y flock,mutex,rt-mutex "${json[@]}" \
	--group-by cgroup,type,caller,owner-cgroup,owner-process -- \
	sh load "$root$parent" "${lockwait[@]}" pipe hold=50
check_profile "a file lock's row has the cgroups of the waiter and of the holder" \
	'rows(.key.type == "flock")[].key | "\(.cgroup) \(.owner_cgroup) \(.owner_process)"' \
	"$parent-victim $parent-culprit flock"
check_profile "a kernel lock's owner has a cgroup too" \
	'rows(at("pipe_ioctl")) | max_by(.total_ns).key.owner_cgroup' "$parent-victim"

finish
