/* A server for prof-record's tests. */
#include "record.h"

#include <time.h>

TIMES_256(FUNCTION, handler_)
FUNCTION(at_start)
FUNCTION(at_end)

static void (*const handlers[])(void) = {TIMES_256(LISTED, handler_)};

static void calls(void)
{
	for (int i = 0; i < 256; i++)
		handlers[i]();
	puts("called");
}

static inline __attribute__((always_inline)) void in_last_worker(void)
{
	puts("last");
}

APART void with_inlined(int child)
{
	if (child == 2)
		in_last_worker();
	sink++;
}

#define BURNER(name)                                                                               \
	APART void name(void)                                                                      \
	{                                                                                          \
		for (const clock_t end = clock() + CLOCKS_PER_SEC / 20; clock() < end;)            \
			for (int i = 0; i < 100000; i++)                                           \
				sink += __COUNTER__;                                               \
	}

BURNER(burns_early)
BURNER(burns_late)
BURNER(burns_in_worker)

/* The worker waits as its master does, and works when that goes on. */
static void has_worker(void)
{
	if (fork())
		return;
	announce("worker");
	await("go");
	burns_in_worker();
	calls();
	announce("worked");
	await("stop");
	exit(0);
}

/* Each child says how many of the handlers had a breakpoint, and then calls them. */
static void forks_workers(void)
{
	for (int child = 0; child < 3; child++) {
		if (fork() == 0) {
			int traps = 0;

			for (int i = 0; i < 256; i++)
				traps += *(const volatile unsigned char *)handlers[i] == 0xcc;
			printf("%d\n", traps);
			for (int i = 0; i < 256; i++)
				handlers[i]();
			with_inlined(child);
			_exit(0);
		}
		wait(NULL);
	}
}

static void has_no_child(void)
{
	if (waitpid(-1, NULL, WNOHANG) != -1)
		exit(1);
}

static const struct act acts[] = {
	ACT(at_start),	   ACT(at_end),	       ACT(calls),
	ACT(burns_early),  ACT(burns_late),    ACT(has_worker),
	ACT(has_no_child), ACT(forks_workers), {0},
};

int main(int argc, char **argv)
{
	return perform(acts, argv + 1);
}
