#include "record/image.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "record/arch.h"

enum {
	/* Breakpoints this close go in one write; further apart, a page between may be spared. */
	PATCH_GAP = 4096,
	PATCH_BYTES = 256 << 10,
	/* The kernel copies each page that is written to, and threads can share that work. */
	SLICE_ADDRESSES = 8192,
	MOST_SLICES = 4,
};

/* A mapping starts at a page boundary, which may lie before its segment. */
bool image_locate(struct image *image)
{
	const struct binary *binary = &image->module->binary;

	if (binary->header.e_machine != cpu.machine || binary_word_size(binary) != 8)
		return false;
	for (size_t i = 0; i < binary->segment_count; i++) {
		const struct segment *segment = &binary->segments[i];

		if (segment->executable && image->offset < segment->offset + segment->file_size &&
		    segment->offset < image->offset + (image->end - image->start)) {
			image->bias =
				image->start - image->offset + segment->offset - segment->address;
			return true;
		}
	}
	return false;
}

static const unsigned char *file_bytes(const struct image *image, uint64_t address)
{
	const struct binary *binary = &image->module->binary;
	const uint64_t offset = address - image->start + image->offset;

	return image_holds(image, address) && offset + cpu.trap.size <= binary->image_size
		       ? binary->image + offset
		       : NULL;
}

bool trap_may_replace(uint64_t address, const unsigned char *instruction)
{
	return address % cpu.trap.size == 0 &&
	       memcmp(instruction, cpu.trap.bytes, cpu.trap.size) != 0;
}

bool image_has_own_trap(const struct image *image, uint64_t address)
{
	const unsigned char *bytes =
		module_binary(image->module) ? file_bytes(image, address) : NULL;

	return bytes && memcmp(bytes, cpu.trap.bytes, cpu.trap.size) == 0;
}

const unsigned char *image_instruction(const struct image *image, uint64_t address)
{
	const unsigned char *bytes = file_bytes(image, address + image->bias);

	return bytes && trap_may_replace(address, bytes) ? bytes : NULL;
}

bool trap_plant(struct memory memory, uint64_t address)
{
	return memory_write(memory, address, cpu.trap.bytes, cpu.trap.size);
}

bool trap_is_at(struct memory memory, uint64_t address)
{
	unsigned char now[sizeof cpu.trap.bytes];

	return memory_read(memory, address, now, cpu.trap.size) == cpu.trap.size &&
	       memcmp(now, cpu.trap.bytes, cpu.trap.size) == 0;
}

bool image_restore(const struct image *image, struct memory memory, uint64_t address)
{
	return memory_write(memory, address, file_bytes(image, address), cpu.trap.size);
}

/* Some consecutive addresses to patch. */
struct slice {
	const struct image *image;
	const uint64_t *start, *end;
	pthread_t thread;
	struct memory memory;
	enum patch patch;
	bool threaded, done;
};

static bool patch_through_file(const struct slice *slice, const uint64_t *first,
			       const uint64_t *last, unsigned char *chunk)
{
	const uint64_t start = *first + slice->image->bias;
	const size_t length = (size_t)(*last - *first) + cpu.trap.size;
	const bool removing = slice->patch == PATCH_REMOVE;
	bool changed = false;

	if (slice->patch == PATCH_PLANT_NEW)
		memcpy(chunk, image_instruction(slice->image, *first), length);
	else if (pread(slice->memory.file, chunk, length, (off_t)start) != (ssize_t)length)
		return false;
	for (const uint64_t *address = first; address <= last; address++) {
		const unsigned char *original = image_instruction(slice->image, *address);
		unsigned char *at = chunk + (*address - *first);

		if (original &&
		    memcmp(at, removing ? cpu.trap.bytes : original, cpu.trap.size) == 0) {
			memcpy(at, removing ? original : cpu.trap.bytes, cpu.trap.size);
			changed = true;
		}
	}
	return !changed ||
	       pwrite(slice->memory.file, chunk, length, (off_t)start) == (ssize_t)length;
}

/* ptrace moves a word at a time, so it must skip the code between the breakpoints. */
static bool patch_singly(const struct slice *slice, uint64_t link_address)
{
	const unsigned char *original = image_instruction(slice->image, link_address);
	const uint64_t address = link_address + slice->image->bias;
	const bool removing = slice->patch == PATCH_REMOVE;
	unsigned char now[sizeof cpu.trap.bytes];

	return !original ||
	       (memory_read(slice->memory, address, now, cpu.trap.size) == cpu.trap.size &&
		(memcmp(now, removing ? cpu.trap.bytes : original, cpu.trap.size) != 0 ||
		 memory_write(slice->memory, address, removing ? original : cpu.trap.bytes,
			      cpu.trap.size)));
}

static bool patch_group(const struct slice *slice, const uint64_t *first, const uint64_t *last,
			unsigned char *chunk)
{
	bool ok = true;

	if (!chunk || !patch_through_file(slice, first, last, chunk))
		for (const uint64_t *address = first; address <= last; address++)
			ok &= patch_singly(slice, *address);
	return ok;
}

static void *patch_slice(void *argument)
{
	struct slice *slice = argument;
	const uint64_t *first = NULL, *last = NULL;
	unsigned char *chunk = malloc(PATCH_BYTES + cpu.trap.size); /* or NULL */

	slice->done = true;
	for (const uint64_t *address = slice->start; address < slice->end; address++) {
		if (slice->end - address > PREFETCH_DISTANCE)
			__builtin_prefetch(file_bytes(slice->image, address[PREFETCH_DISTANCE] +
									    slice->image->bias));
		if (!image_instruction(slice->image, *address))
			continue;
		if (first && (*address - *last > PATCH_GAP || *address - *first > PATCH_BYTES)) {
			slice->done &= patch_group(slice, first, last, chunk);
			first = NULL;
		}
		first = first ? first : address;
		last = address;
	}
	if (first)
		slice->done &= patch_group(slice, first, last, chunk);
	free(chunk);
	return NULL;
}

static size_t slice_count(size_t addresses)
{
	size_t count = 1;
	cpu_set_t usable;

	if (sched_getaffinity(0, sizeof usable, &usable) == 0)
		while (count < MOST_SLICES && count < (size_t)CPU_COUNT(&usable) &&
		       count < addresses / SLICE_ADDRESSES)
			count++;
	return count;
}

bool image_patch(const struct image *image, struct memory memory, const uint64_t *addresses,
		 size_t total, enum patch patch)
{
	const size_t count = slice_count(total);
	struct slice slices[MOST_SLICES];
	bool ok = true;

	image->module->patched = true;
	for (size_t i = 0; i < count; i++) {
		struct slice *slice = &slices[i];

		*slice = (struct slice){.image = image,
					.memory = memory,
					.patch = patch,
					.start = addresses + total * i / count,
					.end = addresses + total * (i + 1) / count};
		slice->threaded =
			i && pthread_create(&slice->thread, NULL, patch_slice, slice) == 0;
	}
	for (size_t i = 0; i < count; i++) {
		if (slices[i].threaded)
			pthread_join(slices[i].thread, NULL);
		/* Only the tracing thread may use ptrace, or on some kernels write to code. */
		if (!slices[i].done)
			patch_slice(&slices[i]);
		ok &= slices[i].done;
	}
	return ok;
}
