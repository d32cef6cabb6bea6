// SPDX-License-Identifier: GPL-2.0
/* The target's waiting time as it is charged to rows, and how such charges are grouped. */
#include <stdlib.h>
#include <linux/kernel.h>
#include "util/lock/why/blame.h"
#include "util/profile/array.h"

#define DIGITS		"0123456789"
/* An object with less than this part of its lock's time shares a cause with the others. */
#define OWN_CAUSE	(1.0 / 3)
/* A caller or an owner that is not known wins only with this many times a known one's time. */
#define UNKNOWN_ODDS	10

static const struct profile_row *row_of(const void *blame)
{
	return ((const struct why_blame *)blame)->row;
}

#define COMPARE_TEXT(a, b, member) strcmp(ROW_TEXT(row_of(a), member), ROW_TEXT(row_of(b), member))
#define COMPARE_NUMBER(a, b, member) \
	WHY_COMPARE(ROW_NUMBER(row_of(a), member), ROW_NUMBER(row_of(b), member))

static int compare_names(const char *a, const char *b)
{
	for (;; a++, b++) {
		a += strspn(a, DIGITS);
		b += strspn(b, DIGITS);
		if (*a != *b || !*a)
			return WHY_COMPARE(*a, *b);
	}
}

int why_blame__by_caller(const void *left, const void *right)
{
	const char *a = ROW_TEXT(row_of(left), CALLER), *b = ROW_TEXT(row_of(right), CALLER);
	size_t len_a = profile__function_length(a), len_b = profile__function_length(b);

	return strncmp(a, b, min(len_a, len_b)) ?: WHY_COMPARE(len_a, len_b);
}

int why_blame__by_cause(const void *left, const void *right)
{
	const struct why_blame *a = left, *b = right;

	return WHY_COMPARE(a->cause, b->cause);
}

int why_blame__by_cgroup(const void *left, const void *right)
{
	return COMPARE_TEXT(left, right, CGROUP);
}

int why_blame__by_object(const void *left, const void *right)
{
	return COMPARE_TEXT(left, right, OBJECT) ?: COMPARE_NUMBER(left, right, ADDR);
}

int why_blame__by_owner(const void *left, const void *right)
{
	return COMPARE_NUMBER(left, right, OWNER_TID);
}

int why_blame__by_tid(const void *left, const void *right)
{
	return COMPARE_NUMBER(left, right, TID);
}

int why_blame__by_owner_name(const void *left, const void *right)
{
	return compare_names(ROW_TEXT(row_of(left), OWNER), ROW_TEXT(row_of(right), OWNER));
}

int why_blame__by_thread_name(const void *left, const void *right)
{
	return compare_names(ROW_TEXT(row_of(left), THREAD), ROW_TEXT(row_of(right), THREAD));
}

/* Only its caller says what a sleep of no particular type is for. */
static int by_lock(const void *left, const void *right)
{
	int order = COMPARE_TEXT(left, right, TYPE) ?: COMPARE_TEXT(left, right, LOCK);

	if (!order && (why_row__is(row_of(left), "sleep") || why_row__is(row_of(left), "idle")))
		return why_blame__by_caller(left, right);
	return order;
}

int why_blames__add(struct why_blames *blames, const struct profile_row *row, double ns,
		    double elapsed_ns)
{
	struct why_blame *blame = profile_array__add(blames->at, blames->nr);

	if (!blame)
		return profile__no_memory();
	*blame = (struct why_blame){ .row = row, .ns = ns, .elapsed_ns = elapsed_ns };
	return 0;
}

double why_blames__sum(struct why_blames blames)
{
	double ns = 0;

	for (size_t i = 0; i < blames.nr; i++)
		ns += blames.at[i].ns;
	return ns;
}

void why_blames__sort(struct why_blames blames, why_order_t order)
{
	if (blames.nr)
		qsort(blames.at, blames.nr, sizeof(*blames.at), order);
}

bool why_blames__next(struct why_blames *rest, why_order_t order, struct why_blames *run)
{
	if (!rest->nr)
		return false;
	*run = (struct why_blames){ .at = rest->at, .nr = 1 };
	while (run->nr < rest->nr && !order(run->at, &run->at[run->nr]))
		run->nr++;
	rest->at += run->nr;
	rest->nr -= run->nr;
	return true;
}

size_t why_blames__count(struct why_blames blames, why_order_t order)
{
	struct why_blames run;
	size_t nr = 0;

	why_blames__sort(blames, order);
	while (why_blames__next(&blames, order, &run))
		nr++;
	return nr;
}

/* Callers that are no function are in brackets, as "(short sleeps)" is. */
static bool is_unknown(const struct profile_row *row, why_order_t order)
{
	if (order == why_blame__by_caller)
		return *ROW_TEXT(row, CALLER) == '(';
	return order == why_blame__by_owner_name && !strcmp(ROW_TEXT(row, OWNER), PROFILE_UNKNOWN);
}

struct why_blames why_blames__heaviest(struct why_blames blames, why_order_t order)
{
	struct why_blames run, best = blames;
	double most = -1;

	why_blames__sort(blames, order);
	while (why_blames__next(&blames, order, &run)) {
		double ns = why_blames__sum(run);

		if (is_unknown(run.at->row, order))
			ns /= UNKNOWN_ODDS;
		if (ns > most) {
			most = ns;
			best = run;
		}
	}
	return best;
}

void why_blames__group(struct why_blames blames)
{
	struct why_blames rest = blames, lock, object;
	size_t nr = 0;

	why_blames__sort(blames, by_lock);
	while (why_blames__next(&rest, by_lock, &lock)) {
		/* Which CPU a task waits for is mostly chance. */
		bool is_one = why_row__is(lock.at->row, "runqueue");
		double least = why_blames__sum(lock) * OWN_CAUSE;
		size_t shared = nr++;

		why_blames__sort(lock, why_blame__by_object);
		while (why_blames__next(&lock, why_blame__by_object, &object)) {
			size_t cause = is_one || why_blames__sum(object) < least ? shared : nr++;

			for (size_t i = 0; i < object.nr; i++)
				object.at[i].cause = cause;
		}
	}
	why_blames__sort(blames, why_blame__by_cause);
}
