/* What the programs that prof-record's tests run have in common. */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART __attribute__((noipa))

static _Thread_local volatile unsigned long sink;

#define FUNCTION(name)                                                                             \
	APART void name(void)                                                                      \
	{                                                                                          \
		sink += __COUNTER__;                                                               \
	}

/* Applies the macro to 256 names that start with the prefix. */
#define TIMES_4(macro, prefix) macro(prefix##0) macro(prefix##1) macro(prefix##2) macro(prefix##3)
#define TIMES_16(m, p) TIMES_4(m, p##0) TIMES_4(m, p##1) TIMES_4(m, p##2) TIMES_4(m, p##3)
#define TIMES_64(m, p) TIMES_16(m, p##0) TIMES_16(m, p##1) TIMES_16(m, p##2) TIMES_16(m, p##3)
#define TIMES_256(m, p) TIMES_64(m, p##0) TIMES_64(m, p##1) TIMES_64(m, p##2) TIMES_64(m, p##3)
#define LISTED(name) name,

/* Each argument names one of these, to be run in turn. */
struct act {
	const char *name;
	void (*run)(void);
};

#define ACT(function)                                                                              \
	{                                                                                          \
		.name = #function, .run = function                                                 \
	}

/* So many that the tracer stops watching for more. */
static void make_system_calls(void)
{
	for (int i = 0; i < 1000; i++)
		getppid();
}

static void announce(const char *file)
{
	FILE *stream = fopen(file, "w");

	fprintf(stream, "%d\n", getpid());
	fclose(stream);
}

static int exists(const char *file)
{
	return access(file, F_OK) == 0;
}

static void await(const char *file)
{
	for (int i = 0; !exists(file); i++) {
		if (i == 6000)
			exit(1);
		usleep(10000);
	}
}

static void pause_for_test(void)
{
	announce("ready");
	await("go");
}

/* The child carries on with the remaining acts. */
static void daemonises(void)
{
	if (fork())
		_exit(0);
	freopen("daemon.out", "w", stdout);
}

static void finishes(void)
{
	fflush(stdout);
	announce("done");
}

static int perform(const struct act *acts, char **names)
{
	setvbuf(stdout, NULL, _IONBF, 0);
	for (; *names; names++) {
		const struct act *act = acts;

		while (act->name && strcmp(act->name, *names) != 0)
			act++;
		if (act->name)
			act->run();
		else if (strcmp(*names, "busy") == 0)
			make_system_calls();
		else if (strcmp(*names, "pause") == 0)
			pause_for_test();
		else if (strcmp(*names, "daemonises") == 0)
			daemonises();
		else if (strcmp(*names, "finishes") == 0)
			finishes();
		else if (strcmp(*names, "rest") == 0)
			await("stop");
		else
			return atoi(*names);
	}
	return 0;
}

static void in_threads(void *(*run)(void *))
{
	pthread_t threads[4];

	for (int i = 0; i < 4; i++)
		pthread_create(&threads[i], NULL, run, NULL);
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
}

static void report_child(void)
{
	int status;

	wait(&status);
	printf("child: %#x\n", status);
}
