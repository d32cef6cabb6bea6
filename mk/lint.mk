# SPDX-License-Identifier: GPL-2.0

## FILES=...             what "make lint" checks (default: everything)
.PHONY: lint compile_commands.json

lint: all ## checkpatch, -Werror, clang-tidy, shellcheck and mypy on our files
	$(call need,perl clang-tidy shellcheck mypy)
	@TREE=$(TREE) scripts/lint.sh $(FILES)

compile_commands.json: all ## write the compilation database, for clangd
	@scripts/compile-commands.py $(SRC) $(OBJ) >$@
