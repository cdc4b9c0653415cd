/* One hot loop, two inlined functions deep, beside code that never runs. Tests count its lines. */
#include <stdlib.h>
#include <time.h>

static volatile unsigned sink;

__attribute__((noinline)) void callee(void)
{
	sink++;
}

static inline __attribute__((always_inline)) void inner(void)
{
	for (int i = 0; i < 1000000; i++)
		sink += sink >> 3;
	callee();
}

static inline __attribute__((always_inline)) void outer(void)
{
	sink++;

	inner();
	sink++;
}

__attribute__((noinline)) void hot_inlined(void)
{
	outer();
}

/* Only discriminators tell this loop's body from its start. */
__attribute__((noinline)) void hot_one_line(unsigned count)
{
	/* clang-format off */
	for (unsigned i = 0; i < count; i++) sink += sink >> 3;
	/* clang-format on */
}

__attribute__((noinline)) void idle(void)
{
	sink = 0;
}

int main(int argc, char **argv)
{
	const long milliseconds = argc > 1 ? atol(argv[1]) : 0;

	do {
		hot_inlined();
		hot_one_line(1000000 + (unsigned)argc);
	} while (clock() < milliseconds * (CLOCKS_PER_SEC / 1000));
	if (argc > 2)
		idle();
	return 0;
}
