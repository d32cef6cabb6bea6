/* SPDX-License-Identifier: GPL-2.0 */
/* Arrays that grow by one element at a time. */
#ifndef PERF_UTIL_PROFILE_ARRAY_H
#define PERF_UTIL_PROFILE_ARRAY_H

#include <stdlib.h>
#include <string.h>

/* The capacity is not stored: it is the power of two at or above the length. */
static inline void *profile_array__grow(void *array_ptr, size_t *nr, size_t size)
{
	char *array;

	memcpy(&array, array_ptr, sizeof(array));
	if (!(*nr & (*nr - 1))) {
		array = reallocarray(array, *nr ? 2 * *nr : 1, size);
		if (!array)
			return NULL;
		memcpy(array_ptr, &array, sizeof(array));
	}
	return memset(array + (*nr)++ * size, 0, size);
}

/* Append a zeroed element to @array, count it in @nr and return it; NULL if out of memory. */
#define profile_array__add(array, nr) \
	((typeof(array))profile_array__grow(&(array), &(nr), sizeof(typeof(*(array)))))

#endif /* PERF_UTIL_PROFILE_ARRAY_H */
