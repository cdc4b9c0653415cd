/*
 * A malloc to preload, for one thread, whose addresses are the same with and without valgrind.
 * Compilers hash addresses, so with any other heap two runs would not take the same branches.
 */
#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define HEAP_START ((uintptr_t)16 << 30)
#define HEAP_BYTES ((size_t)4 << 30)

/* Precedes each allocation, which has room for 2^order bytes. */
struct header {
	struct header *next_free;
	size_t order;
};

static struct header *free_lists[64];
static uintptr_t top;

void *memalign(size_t alignment, size_t size)
{
	size_t order = 4;

	if (!top)
		top = (uintptr_t)mmap((void *)HEAP_START, HEAP_BYTES, PROT_READ | PROT_WRITE,
				      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (top < HEAP_START || size > HEAP_BYTES || top + 2 * size > HEAP_START + HEAP_BYTES)
		abort();
	while ((size_t)1 << order < size)
		order++;

	struct header *header = free_lists[order];

	if (header && (uintptr_t)(header + 1) % alignment == 0) {
		free_lists[order] = header->next_free;
		return header + 1;
	}
	top = (top + sizeof *header + alignment - 1) / alignment * alignment;
	header = (struct header *)top - 1;
	header->order = order;
	top += (size_t)1 << order;
	return header + 1;
}

void *malloc(size_t size)
{
	return memalign(sizeof(struct header), size);
}

void free(void *memory)
{
	struct header *header = memory;

	if (!header)
		return;
	header--;
	header->next_free = free_lists[header->order];
	free_lists[header->order] = header;
}

void *calloc(size_t count, size_t size)
{
	return memset(memalign(sizeof(struct header), count * size), 0, count * size);
}

void *realloc(void *old, size_t size)
{
	const size_t room = old ? (size_t)1 << ((struct header *)old)[-1].order : 0;

	if (old && size <= room)
		return old;

	void *moved = malloc(size);

	if (old)
		memcpy(moved, old, room);
	free(old);
	return moved;
}

void *aligned_alloc(size_t alignment, size_t size)
{
	return memalign(alignment, size);
}

int posix_memalign(void **memory, size_t alignment, size_t size)
{
	*memory = memalign(alignment, size);
	return 0;
}
