/* Functions that run, with others between them, and every kind that a linker treats apart. */
#define APART __attribute__((noinline))

volatile int sink;

#define TRIO(n)                                                                                    \
	APART void used##n(void)                                                                   \
	{                                                                                          \
		sink += n;                                                                         \
	}                                                                                          \
	APART void idle##n(void)                                                                   \
	{                                                                                          \
		__asm__(".fill 1024, 4, 0");                                                       \
	}                                                                                          \
	APART void spare##n(void)                                                                  \
	{                                                                                          \
		sink -= n;                                                                         \
	}
#define FIVE(n, a, b, c, d, e) TRIO(n##a) TRIO(n##b) TRIO(n##c) TRIO(n##d) TRIO(n##e)

FIVE(1, 0, 1, 2, 3, 4)
FIVE(1, 5, 6, 7, 8, 9)
FIVE(2, 0, 1, 2, 3, 4)
FIVE(2, 5, 6, 7, 8, 9)

APART __attribute__((cold)) void rare(void)
{
	sink = 1;
}
APART void original(void)
{
	sink = 2;
}
void nickname(void) __attribute__((alias("original")));
APART void twin_a(void)
{
	sink *= 3;
}
APART void twin_b(void)
{
	sink *= 3;
}
__attribute__((used)) static void namesake(void)
{
	sink = 4;
}
void cloned(void) __asm__("used12.part.0");
APART void cloned(void)
{
	sink = 5;
}

int main(void)
{
	used10();
	return 0;
}
