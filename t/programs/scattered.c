/* Functions that run, with others between them, and every kind that a linker treats apart. */
#define APART __attribute__((noinline))

volatile int sink;

#define PAIR(n)                                                                                    \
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
#define TEN(n)                                                                                     \
	PAIR(n##0)                                                                                 \
	PAIR(n##1) PAIR(n##2) PAIR(n##3) PAIR(n##4) PAIR(n##5) PAIR(n##6) PAIR(n##7) PAIR(n##8)    \
		PAIR(n##9)

/* clang-format off */
TEN(1) TEN(2)
	/* clang-format on */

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
