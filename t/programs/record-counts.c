/* Lines that run in known shares of the rounds, at very different speeds. */
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noinline, noclone))

static volatile unsigned long sink, divisor = 3;

static APART void often(unsigned long n)
{
	sink = n;
}

static APART void seldom(unsigned long n)
{
	sink = n / divisor / divisor / divisor / divisor / divisor / divisor / divisor / divisor;
}

static void (*volatile const handlers[])(unsigned long) = {
	often, often, often, seldom, often, often, seldom, (void (*)(unsigned long))labs};

static inline void tally(unsigned long n)
{
	if (n % 10 == 0)
		sink += 2; /* 2: a tenth */
}

static APART void step(unsigned long n)
{
	handlers[n % 8](n); /* 2: all */
	tally(n);
	if (n == 7)
		sink = (unsigned long)getenv("HOME"); /* 5: once */
	if (!divisor)
		puts("no divisor"); /* 7: never */
}

int main(int argc, char **argv)
{
	const unsigned long rounds = strtoul(argv[1], NULL, 10);

	for (unsigned long n = 0; n < rounds; n++)
		step(n);
	printf("%lu\n", sink);
	return 0;
}
