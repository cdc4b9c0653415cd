// A function that spends as long in its cold part as in the rest.
static volatile unsigned long sink;

__attribute__((cold, noinline)) void rare()
{
	sink = 1;
}

__attribute__((noinline)) void split(int steps)
{
	if (sink) {
		rare();
		for (unsigned long i = 0, x = sink; i < (unsigned long)steps; i++)
			sink = x = x * x - i;
	}
	for (unsigned long i = 0, x = sink; i < (unsigned long)steps; i++)
		sink = x = x * x + i;
}

int main(int argc, char **)
{
	sink = 1;
	split(10000000 + argc);
	return 0;
}
