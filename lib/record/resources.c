#include "record/resources.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/number.h"

enum {
	SPARE_DESCRIPTORS = 8
};

static const unsigned resources[] = {RLIMIT_AS, RLIMIT_CPU, RLIMIT_DATA, RLIMIT_NOFILE};
static struct rlimit inherited[COUNT_OF(resources)];

void resources_raise(void)
{
	for (size_t i = 0; i < COUNT_OF(resources); i++) {
		getrlimit(resources[i], &inherited[i]);
		setrlimit(resources[i],
			  &(struct rlimit){inherited[i].rlim_max, inherited[i].rlim_max});
	}
}

void resources_restore(void)
{
	for (size_t i = 0; i < COUNT_OF(resources); i++)
		setrlimit(resources[i], &inherited[i]);
}

/* The kernel hands out the lowest number that is free. */
int descriptor_keep(int descriptor)
{
	if (descriptor < sysconf(_SC_OPEN_MAX) - SPARE_DESCRIPTORS)
		return descriptor;
	if (descriptor >= 0) {
		close(descriptor);
		errno = EMFILE;
	}
	return -1;
}

void resources_close_descriptors(int kept)
{
	DIR *directory = opendir("/proc/self/fd");

	if (!directory)
		return;
	for (const struct dirent *entry; (entry = readdir(directory));) {
		const char *name = entry->d_name;
		uint64_t number;

		if (scan_decimal(&name, &number) && number > STDERR_FILENO && (int)number != kept &&
		    (int)number != dirfd(directory))
			close((int)number);
	}
	closedir(directory);
}

bool resources_ran_short(void)
{
	return errno == EMFILE || errno == ENFILE || errno == ENOMEM;
}

static void on_bus_error(int number, siginfo_t *info, void *context)
{
	const size_t size = (size_t)getpagesize();
	char *page = (char *)info->si_addr - (uintptr_t)info->si_addr % size;

	(void)context;
	if (info->si_code != BUS_ADRERR ||
	    mmap(page, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
		 0) == MAP_FAILED) {
		signal(number, SIG_DFL);
		raise(number);
	}
}

void resources_survive_truncation(void)
{
	sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO},
		  NULL);
}
