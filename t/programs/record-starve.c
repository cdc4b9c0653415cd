/* Preloaded, it fails one allocation: the STARVE_AT'th that the process makes after its first fork.
 */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);

static long chosen, left;

static void start_counting(void)
{
	left = chosen;
	chosen = 0;
}

__attribute__((constructor)) static void prepare(void)
{
	chosen = atol(getenv("STARVE_AT"));
	unsetenv("LD_PRELOAD");
	pthread_atfork(NULL, start_counting, NULL);
}

static int fails(void)
{
	return left && !--left && (errno = ENOMEM);
}

void *malloc(size_t size)
{
	return fails() ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
	return fails() ? NULL : __libc_calloc(count, size);
}

void *realloc(void *old, size_t size)
{
	return fails() ? NULL : __libc_realloc(old, size);
}
