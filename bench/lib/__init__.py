# SPDX-License-Identifier: GPL-2.0
"""The cases of "make bench", and what they measure with."""
