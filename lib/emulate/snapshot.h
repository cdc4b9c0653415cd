/* A private copy of a stopped process's memory, made a page at a time as it is needed. */
#ifndef EMULATE_SNAPSHOT_H
#define EMULATE_SNAPSHOT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
	SNAPSHOT_PAGE_BYTES = 4096,
	SNAPSHOT_PAGES = 512,
	SNAPSHOT_SLOTS = 4 * SNAPSHOT_PAGES,
};

/* Fills a page, which is about to be written or else read. False if it cannot be had. */
typedef bool page_reader(void *context, uint64_t address, unsigned char *page, bool writing);

struct snapshot {
	page_reader *read;
	void *context;
	bool failed; /* a page could not be had, so what was read since is worthless */
	size_t count;
	uint16_t slots[SNAPSHOT_SLOTS]; /* by hash: a position in pages plus 1, or 0 */
	uint64_t numbers[SNAPSHOT_PAGES];
	unsigned char pages[SNAPSHOT_PAGES][SNAPSHOT_PAGE_BYTES];
};

/* Forgets all pages. */
void snapshot_start(struct snapshot *snapshot, page_reader *read, void *context);
void snapshot_load(struct snapshot *snapshot, uint64_t address, void *bytes, size_t length);
void snapshot_store(struct snapshot *snapshot, uint64_t address, const void *bytes, size_t length);

#endif
