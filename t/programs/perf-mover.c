/*
 * usage: perf-mover stay | mmap | mremap | memfd | shared [forever]
 * Moves a huge page's worth of its code to other memory at the same address, and runs it there.
 */
#define _GNU_SOURCE
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	HUGE_PAGE = 2 << 20
};

static volatile unsigned long sink;

/* The padding keeps all other code out of the page. */
__asm__(".section .text.moved, \"ax\"\n.subsection 1\n.balign 0x200000\n.text");

__attribute__((noinline, aligned(HUGE_PAGE), section(".text.moved"))) void moved(void)
{
	for (unsigned long i = 0, x = sink; i < 30000000; i++)
		sink = x = x * x + i;
}

static int move(const char *way, void *code)
{
	const int writable = PROT_READ | PROT_WRITE;
	void *copy = mmap(NULL, HUGE_PAGE, writable, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	const int fd = strcmp(way, "memfd") ? -1 : memfd_create("text", 0);
	const int flags = (fd < 0 ? MAP_ANONYMOUS : 0) | MAP_FIXED |
			  (strcmp(way, "shared") ? MAP_PRIVATE : MAP_SHARED);

	if (copy == MAP_FAILED || (fd >= 0 && ftruncate(fd, HUGE_PAGE) != 0))
		return -1;
	memcpy(copy, code, HUGE_PAGE);
	if (!strcmp(way, "mremap")) {
		if (mremap(copy, HUGE_PAGE, HUGE_PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, code) != code)
			return -1;
	} else {
		if (mmap(code, HUGE_PAGE, writable, flags, fd, 0) != code)
			return -1;
		memcpy(code, copy, HUGE_PAGE);
	}
	return mprotect(code, HUGE_PAGE, PROT_READ | PROT_EXEC);
}

int main(int argc, char **argv)
{
	if (strcmp(argv[1], "stay") && move(argv[1], (void *)moved) != 0) {
		perror(argv[1]);
		return 1;
	}
	if (argc > 2) {
		puts("ready");
		fflush(stdout);
		alarm(60);
	}
	do
		moved();
	while (argc > 2);
	return 0;
}
