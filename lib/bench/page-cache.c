#include "bench/page-cache.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* Pages that a linker has just written can be dropped only once they are on the disk. */
static int open_and_evict(const char *path)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (fd >= 0) {
		fdatasync(fd);
		posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
	}
	return fd;
}

void page_cache_evict(const char *path)
{
	const int fd = open_and_evict(path);

	if (fd >= 0)
		close(fd);
}

static long major_faults(void)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	return usage.ru_majflt;
}

/* mincore would be simpler, but it calls every page resident if the file is another user's. */
bool page_cache_try_evict(const char *path)
{
	const int fd = open_and_evict(path);
	struct stat status;
	bool evicted = false;

	if (fd < 0)
		return false;

	void *page = fstat(fd, &status) == 0 && status.st_size > 0
			     ? mmap(NULL, 1, PROT_READ, MAP_SHARED, fd, 0)
			     : MAP_FAILED;

	if (page != MAP_FAILED) {
		const long before = major_faults();

		madvise(page, 1, MADV_RANDOM);
		(void)*(const volatile char *)page;
		evicted = major_faults() > before;
		munmap(page, 1);
		posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
	}
	close(fd);
	return evicted;
}
