#include "emulate/snapshot.h"

#include <string.h>
#include <sys/param.h>

void snapshot_start(struct snapshot *snapshot, page_reader *read, void *context)
{
	snapshot->read = read;
	snapshot->context = context;
	snapshot->failed = false;
	snapshot->count = 0;
	memset(snapshot->slots, 0, sizeof snapshot->slots);
}

/* The copy of the byte, and how many of those wanted follow it in its page; or NULL. */
static unsigned char *find(struct snapshot *snapshot, uint64_t address, size_t *length,
			   bool writing)
{
	const uint64_t number = address / SNAPSHOT_PAGE_BYTES;
	const size_t offset = address % SNAPSHOT_PAGE_BYTES;
	size_t slot = (size_t)(number * UINT64_C(0x9e3779b97f4a7c15) >> 40) % SNAPSHOT_SLOTS;

	while (snapshot->slots[slot] && snapshot->numbers[snapshot->slots[slot] - 1] != number)
		slot = (slot + 1) % SNAPSHOT_SLOTS;
	if (!snapshot->slots[slot]) {
		snapshot->failed = snapshot->failed || snapshot->count == SNAPSHOT_PAGES ||
				   !snapshot->read(snapshot->context, address - offset,
						   snapshot->pages[snapshot->count], writing);
		if (snapshot->failed)
			return NULL;
		snapshot->numbers[snapshot->count++] = number;
		snapshot->slots[slot] = (uint16_t)snapshot->count;
	}
	*length = MIN(*length, SNAPSHOT_PAGE_BYTES - offset);
	return snapshot->pages[snapshot->slots[slot] - 1] + offset;
}

/* With a constant length, a copy is one instruction. */
static void copy(void *to, const void *from, size_t length)
{
	if (length == sizeof(uint64_t))
		memcpy(to, from, sizeof(uint64_t));
	else
		memmove(to, from, length);
}

void snapshot_load(struct snapshot *snapshot, uint64_t address, void *bytes, size_t length)
{
	const unsigned char *from;

	for (size_t done = 0, part;
	     (part = length - done) && (from = find(snapshot, address + done, &part, false));
	     done += part)
		copy((unsigned char *)bytes + done, from, part);
}

void snapshot_store(struct snapshot *snapshot, uint64_t address, const void *bytes, size_t length)
{
	unsigned char *to;

	for (size_t done = 0, part;
	     (part = length - done) && (to = find(snapshot, address + done, &part, true));
	     done += part)
		copy(to, (const unsigned char *)bytes + done, part);
}
