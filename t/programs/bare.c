/* A program with no C library, which dumps the recorder's buffer as a debugger would. */
#include <stddef.h>

extern const char pc_recorder[];
extern const size_t pc_recorder_size;

static volatile unsigned sink;

static void leaf(void)
{
	sink++;
}

static void work(void)
{
	for (int i = 0; i < 12; i++)
		leaf();
}

__attribute__((no_instrument_function)) static void system_call(long number, long a, long b, long c)
{
	register long r0 __asm__("r0") = a, r1 __asm__("r1") = b, r2 __asm__("r2") = c;

	__asm__ volatile("push {r7}; mov r7, %1; svc 0; pop {r7}"
			 : "+r"(r0)
			 : "r"(number), "r"(r1), "r"(r2)
			 : "memory");
}

__attribute__((no_instrument_function)) void _start(void)
{
	enum {
		EXIT = 1,
		WRITE = 4
	};

	for (int i = 0; i < 3; i++)
		work();
	system_call(WRITE, 1, (long)pc_recorder, (long)pc_recorder_size);
	system_call(EXIT, 0, 0, 0);
}
