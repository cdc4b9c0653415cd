/* Preloaded, it makes the monotonic clock read 0, and later the milliseconds that ./now links to.
 */
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

__attribute__((constructor)) static void spare_the_command(void)
{
	unsetenv("LD_PRELOAD");
}

int clock_gettime(clockid_t clock, struct timespec *time)
{
	static int calls;
	char now[32] = {0};

	if (clock != CLOCK_MONOTONIC || readlink("now", now, sizeof now - 1) < 0)
		return (int)syscall(SYS_clock_gettime, clock, time);
	if (!calls++)
		*now = 0;
	*time = (struct timespec){atol(now) / 1000, atol(now) % 1000 * 1000000};
	return 0;
}
