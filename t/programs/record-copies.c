/* Ways in which programs run copies of their own code. */
#include "record.h"

#include <sys/mman.h>

/* These have pages to themselves, and refer to nothing, so they run anywhere. */
#define MOVABLE(name)                                                                              \
	APART __attribute__((section("movable"), aligned(64))) long name(long x)                   \
	{                                                                                          \
		return x * (__COUNTER__ + 1000) + 7;                                               \
	}

APART __attribute__((section("movable"), aligned(4096))) long leading(long x)
{
	/* Three instructions could go without a sample. */
	for (volatile int i = 0; i < 20; i++)
		;
	return x * x + 99;
}

TIMES_256(MOVABLE, moved)

extern char __start_movable[], __stop_movable[];
static char *copy;

#define LENGTH ((size_t)(__stop_movable - __start_movable))

static void copy_to(int flags, int file)
{
	copy = mmap(NULL, LENGTH, PROT_READ | PROT_WRITE, flags, file, 0);
	memcpy(copy, __start_movable, LENGTH);
	mprotect(copy, LENGTH, PROT_READ | PROT_EXEC);
}

APART void private(void)
{
	copy_to(MAP_PRIVATE | MAP_ANONYMOUS, -1);
}

APART void shared(void)
{
	copy_to(MAP_SHARED | MAP_ANONYMOUS, -1);
}

APART void in_file(void)
{
	const int file = memfd_create("code", 0);

	ftruncate(file, LENGTH);
	copy_to(MAP_SHARED, file);
}

/* The last page is left, for it may hold other code too. */
APART void moves_back(void)
{
	const size_t length = LENGTH - LENGTH % getpagesize();

	copy = mremap(copy, length, length, MREMAP_MAYMOVE | MREMAP_FIXED, __start_movable);
}

APART void burns(void)
{
	while (clock() < CLOCKS_PER_SEC / 10)
		for (int i = 0; i < 1000000; i++)
			sink += leading(i);
}

static void *run_copy(void *unused)
{
	static long (*const functions[])(long) = {TIMES_256(LISTED, moved)};
	long sum = 0;

	for (int i = 0; i < 256; i++)
		sum += ((long (*)(long))(copy + ((char *)functions[i] - __start_movable)))(i);
	printf("%ld\n", sum);
	return unused;
}

APART void runs(void)
{
	in_threads(run_copy);
}

/* Code that it made itself, which begins with a trap. */
APART void generates(void)
{
	char *code = mmap(NULL, 1, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS,
			  -1, 0);

	memcpy(code, "\xcc\xc3", 2);
	((void (*)(void))code)();
}

int main(int argc, char **argv)
{
	static const struct act acts[] = {
		ACT(burns),   ACT(generates), ACT(in_file), ACT(moves_back),
		ACT(private), ACT(runs),      ACT(shared),  {0},
	};

	return argc > 1 ? perform(acts, argv + 1) : 2;
}
