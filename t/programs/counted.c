/* Calls whose counts are known, of every kind that gmon.out sees. The argument adds running time.
 */
#include <stdlib.h>
#include <time.h>

#define APART __attribute__((noinline))

static volatile unsigned sink;

APART void leaf(void)
{
	sink++;
}

APART void by_pointer(void)
{
	sink += 2;
}

static void (*volatile pointer)(void) = by_pointer;

APART void middle(void)
{
	for (int i = 0; i < 7; i++)
		leaf();
	pointer();
	sink++;
}

APART void recurse(unsigned depth)
{
	if (depth)
		recurse(depth - 1);
	sink++;
}

APART void never(void)
{
	sink = 0;
}

APART void burn(long milliseconds)
{
	const clock_t end = clock() + milliseconds * (CLOCKS_PER_SEC / 1000);

	while (clock() < end)
		for (int i = 0; i < 1000000; i++)
			sink++;
}

int main(int argc, char **argv)
{
	for (int i = 0; i < 100; i++)
		middle();
	leaf();
	recurse(sink ? 5 : 0);
	if (argc > 1)
		burn(atol(argv[1]));
	if (argc > 2)
		never();
	return 0;
}
