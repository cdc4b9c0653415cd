// Functions that perf prints alike, one of them called through inlined code.
static volatile unsigned long sink;

namespace space
{
__attribute__((noinline)) void work(int steps)
{
	for (unsigned long i = 0, x = sink; i < (unsigned long)steps; i++)
		sink = x = x * x + i;
}

__attribute__((noinline)) void work(double steps)
{
	for (unsigned long i = 0, x = sink, end = (unsigned long)steps; i < end; i++)
		sink = x = x * x - i;
}

static inline __attribute__((always_inline)) void relay()
{
	work(5000000 + (int)(sink & 1));
}

__attribute__((noinline)) void outer()
{
	relay();
	work(15000000.0 + (double)(sink & 1));
	sink = 0;
}
} // namespace space

int main()
{
	space::outer();
	return 0;
}
