#include "record/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <sys/ptrace.h>
#include <unistd.h>

#include "record/procfs.h"
#include "record/resources.h"

int memory_open(pid_t thread)
{
	return descriptor_keep(procfs_open(thread, "mem", O_RDWR));
}

static bool peek(pid_t thread, uint64_t address, long *word)
{
	errno = 0;
	*word = ptrace(PTRACE_PEEKDATA, thread, (uintptr_t)address, 0);
	return !errno;
}

bool memory_admits_tracer(pid_t thread, uint64_t address)
{
	long word;

	return peek(thread, address - address % sizeof word, &word) || errno == ESRCH;
}

size_t memory_read(struct memory memory, uint64_t address, void *bytes, size_t length)
{
	const ssize_t count = pread(memory.file, bytes, length, (off_t)address);
	size_t done = 0;

	if (count > 0)
		return (size_t)count;
	while (done < length) {
		long word;
		const size_t skip = (address + done) % sizeof word;
		const size_t part = MIN(sizeof word - skip, length - done);

		if (!peek(memory.thread, address + done - skip, &word))
			break;
		memcpy((char *)bytes + done, (char *)&word + skip, part);
		done += part;
	}
	return done;
}

bool memory_write(struct memory memory, uint64_t address, const void *bytes, size_t length)
{
	if (pwrite(memory.file, bytes, length, (off_t)address) == (ssize_t)length)
		return true;
	for (size_t done = 0; done < length;) {
		long word;
		const size_t skip = (address + done) % sizeof word;
		const size_t part = MIN(sizeof word - skip, length - done);
		const uintptr_t aligned = (uintptr_t)(address + done - skip);

		if (!peek(memory.thread, aligned, &word))
			return false;
		memcpy((char *)&word + skip, (const char *)bytes + done, part);
		if (ptrace(PTRACE_POKEDATA, memory.thread, aligned, word) != 0)
			return false;
		done += part;
	}
	return true;
}
