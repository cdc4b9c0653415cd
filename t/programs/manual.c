/* The app.c of the manual's examples. It runs long enough to be sampled. */
#include <stdio.h>

#define KEPT __attribute__((noinline))

static volatile unsigned sink;

KEPT unsigned lex(unsigned n)
{
	for (int i = 0; i < 100; i++)
		n = n * 2654435761u + sink;
	return n;
}

KEPT void usage(void)
{
	puts("usage: app [--thorough]");
}

KEPT unsigned parse(unsigned rounds)
{
	unsigned n = 0;

	while (rounds--)
		n += lex(n + rounds);
	return n;
}

int main(int argc, char **argv)
{
	if (argc > 2 && argv[2][0] == '?')
		usage();
	sink = parse(argc > 1 ? 400000 : 200000);
	return 0;
}
