/* Linked with --wrap for each of these, it makes the allocation numbered FAIL_AT fail. */
#include <errno.h>
#include <stdlib.h>

static int fails(void)
{
	static long count;

	if (++count != atol(getenv("FAIL_AT")))
		return 0;
	errno = ENOMEM;
	return 1;
}

#define WRAP(name, parameters, arguments)                                                          \
	void *__real_##name parameters;                                                            \
	void *__wrap_##name parameters                                                             \
	{                                                                                          \
		return fails() ? NULL : __real_##name arguments;                                   \
	}

WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(reallocarray, (void *old, size_t count, size_t size), (old, count, size))
