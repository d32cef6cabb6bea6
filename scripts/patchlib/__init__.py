# SPDX-License-Identifier: GPL-2.0
"""What turns this repository and a base into a source tree or a patch series."""


class Misfit(Exception):
    """The repository does not fit the base, or itself; the text says where."""
