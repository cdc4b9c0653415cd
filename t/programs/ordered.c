/* Functions of each kind of section that gcc makes at -O2, in an order that suits nobody. */
#include <stdio.h>

#define KEPT __attribute__((noinline))

static volatile unsigned sink;

KEPT unsigned never_called(unsigned n)
{
	return n * 77 + sink;
}

KEPT unsigned leaf(unsigned n)
{
	return n * 2654435761u >> 7;
}

/* Always called with one step, so that gcc makes a .constprop clone. */
static KEPT unsigned stride(unsigned n, unsigned step)
{
	for (unsigned i = 0; i < 9; i += step)
		n += leaf(n + i);
	return n;
}

KEPT unsigned also_never_called(unsigned n)
{
	return n * 99 + sink;
}

__attribute__((hot)) KEPT unsigned spin(unsigned rounds)
{
	unsigned n = 1;

	while (rounds--)
		n = stride(n, 3) + 1;
	return n;
}

KEPT void report(unsigned n)
{
	printf("%u\n", n);
}

__attribute__((constructor)) static void prepare(void)
{
	sink = 1000;
}

int main(void)
{
	report(spin(sink));
	return 0;
}
