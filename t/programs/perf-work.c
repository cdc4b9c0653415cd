/*
 * usage: perf-work [calls | fork | exec PROGRAM | dlopen LIBRARY | thread | signal | aligned]...
 * Each way of running code burns time in a function of its own.
 */
#include <alloca.h>
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))

static volatile unsigned long sink;

/* Each step waits for the one before, so that no processor is done too soon. */
#define BURN(steps)                                                                                \
	for (unsigned long i = 0, x = sink; i < (steps); i++)                                      \
	sink = x = x * x + i

KEEP void leaf(void)
{
	BURN(5000000);
}

static inline __attribute__((always_inline)) void inlined(void)
{
	BURN(5000001);
}

KEEP void middle(void)
{
	leaf();
	inlined();
}

KEEP void tail(void)
{
	sink++;
	leaf();
}

KEEP void recurse(int depth)
{
	if (depth)
		recurse(depth - 1);
	else
		BURN(5000002);
	sink++;
}

KEEP void in_child(void)
{
	BURN(10000003);
}

KEEP void *in_thread(void *unused)
{
	BURN(10000004);
	return unused;
}

KEEP void in_handler(int number)
{
	BURN(10000005UL + (unsigned)number);
}

KEEP void raises(void)
{
	signal(SIGUSR1, in_handler);
	raise(SIGUSR1);
	sink++;
}

/* gcc finds this frame through a DWARF expression. */
KEEP void realigned(size_t size)
{
	_Alignas(64) volatile char block[64];
	volatile char *more = alloca(size);

	block[0] = more[0] = 1;
	leaf();
	sink += (unsigned char)(block[0] + more[0]);
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		pthread_t thread;

		if (!strcmp(argv[i], "calls")) {
			middle();
			tail();
			recurse(20);
		} else if (!strcmp(argv[i], "fork")) {
			if (!fork()) {
				in_child();
				_exit(0);
			}
			wait(NULL);
		} else if (!strcmp(argv[i], "exec")) {
			execv(argv[i + 1], argv + i + 1);
		} else if (!strcmp(argv[i], "dlopen")) {
			((void (*)(void))dlsym(dlopen(argv[++i], RTLD_NOW), "in_child"))();
		} else if (!strcmp(argv[i], "thread")) {
			pthread_create(&thread, NULL, in_thread, NULL);
			pthread_join(thread, NULL);
		} else if (!strcmp(argv[i], "signal")) {
			raises();
		} else {
			realigned(strlen(argv[i]));
		}
	}
	return 0;
}
