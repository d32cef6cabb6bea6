// SPDX-License-Identifier: GPL-2.0
/* watch OBJECT COMMAND: become COMMAND, with all programs of the BPF object attached. */
#include <err.h>
#include <unistd.h>
#include <bpf/libbpf.h>

int main(int argc, char **argv)
{
	struct bpf_object *object = argc > 2 ? bpf_object__open(argv[1]) : NULL;
	struct bpf_program *program;

	if (!object || bpf_object__load(object))
		errx(1, "cannot load the object");

	bpf_object__for_each_program(program, object) {
		struct bpf_link *link = bpf_program__attach(program);

		/* The copy of the descriptor stays open across exec. */
		if (!link || dup(bpf_link__fd(link)) < 0)
			err(1, "%s", bpf_program__name(program));
	}
	execv(argv[2], argv + 2);
	err(1, "%s", argv[2]);
}
