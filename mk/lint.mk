# SPDX-License-Identifier: GPL-2.0
#
# Checks of the source that run nothing of it.

## FILES=...             what "make lint" checks (default: everything)
.PHONY: lint compile_commands.json

lint: all ## checkpatch, -Werror, clang-tidy, shellcheck, mypy and the direction of includes
	$(call need,perl clang-tidy shellcheck mypy)
	@TREE=$(TREE) scripts/lint.sh $(FILES)

compile_commands.json: all ## write the compilation database, for clangd
	@scripts/compile-commands.py $(SRC) $(OBJ) >$@
