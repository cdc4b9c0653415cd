/* Inlined functions, of which some run. */
#include <stdio.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))
#define APART __attribute__((noipa))

static volatile int sink;

INLINE void deep(void)
{
	sink += 3;
}

INLINE void first_site(void)
{
	if (sink < 10)
		deep();
}

INLINE void unused(void)
{
	sink *= 5;
}

INLINE void late(void)
{
	sink -= 7;
}

APART void loops(int round)
{
	if (round == 2)
		late();
	if (round == 9)
		unused();
}

/* Each has a block that never runs. */
#define WITH_DEAD_BLOCK(name, statement)                                                           \
	APART int name(int never)                                                                  \
	{                                                                                          \
		if (never) {                                                                       \
			statement;                                                                 \
			puts(#name);                                                               \
		}                                                                                  \
		return 0;                                                                          \
	}

WITH_DEAD_BLOCK(holds_new, unused())
WITH_DEAD_BLOCK(holds_seen, late())
WITH_DEAD_BLOCK(holds_none, sink = 1)

/* Whether entering the function changes its first bytes, past its own breakpoint. */
APART int gains_trap(int (*function)(int))
{
	const volatile unsigned char *code = (const void *)function;
	unsigned char before[24];
	int gained = 0;

	for (size_t i = 1; i < sizeof before; i++)
		before[i] = code[i];
	function(0);
	for (size_t i = 1; i < sizeof before; i++)
		gained |= code[i] != before[i];
	return gained;
}

int main(int argc, char **argv)
{
	if (argc > 1)
		first_site();
	for (int i = 0; i < 3; i++)
		loops(i);
	if (argc > 1 && strcmp(argv[1], "count") == 0)
		printf("new: %d, seen: %d, plain: %d\n", gains_trap(holds_new),
		       gains_trap(holds_seen), gains_trap(holds_none));
	return 0;
}
