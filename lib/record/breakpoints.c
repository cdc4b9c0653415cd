#include "record/breakpoints.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"
#include "record/cpu.h"

enum {
	/* Breakpoints this close go in one write; further apart, a page between may be spared. */
	PATCH_GAP = 4096,
	PATCH_BYTES = 256 << 10,
};

static const struct {
	const char *name;
	enum alert kind;
} alert_functions[] = {
	{"_dl_debug_state", ALERT_LOADER}, {"execve", ALERT_CALL},    {"prctl", ALERT_CALL},
	{"pthread_sigmask", ALERT_CALL},   {"sigaction", ALERT_CALL}, {"sigprocmask", ALERT_CALL},
};

struct breakpoints *breakpoints_new(pid_t process, bool late)
{
	struct breakpoints *breakpoints = xmalloc(sizeof *breakpoints);

	*breakpoints = (struct breakpoints){
		.holders = 1,
		.memory = procfs_open(process, "mem", O_RDWR),
		.run = run_new(),
		.late = late,
		.pristine = !late,
	};
	return breakpoints;
}

static void *copy_of(const void *array, size_t count, size_t size)
{
	void *copy = xcalloc(count, size);

	return count ? memcpy(copy, array, count * size) : copy;
}

struct breakpoints *breakpoints_fork(struct breakpoints *parent, pid_t child, bool shared)
{
	if (shared) {
		parent->holders++;
		return parent;
	}

	struct breakpoints *copy = copy_of(parent, 1, sizeof *parent);

	copy->holders = 1;
	copy->memory = procfs_open(child, "mem", O_RDWR);
	copy->run = run_hold(parent->run);
	copy->images = copy_of(parent->images, parent->image_count, sizeof *parent->images);
	copy->alerts = copy_of(parent->alerts, parent->alert_count, sizeof *parent->alerts);
	copy->alert_capacity = copy->alert_count;
	/* Another thread may have armed these, or withdrawn all, since memory was copied. */
	for (size_t i = 0; i < copy->alert_count; i++)
		copy->alerts[i].armed = false;
	if (parent->withdrawn)
		breakpoints_withdraw(copy);
	return copy;
}

void breakpoints_drop(struct breakpoints *breakpoints)
{
	if (--breakpoints->holders)
		return;
	if (breakpoints->memory >= 0)
		close(breakpoints->memory);
	run_drop(breakpoints->run);
	free(breakpoints->images);
	free(breakpoints->alerts);
	free(breakpoints);
}

static bool store(const struct breakpoints *breakpoints, uint64_t address, const void *bytes,
		  size_t length)
{
	return pwrite(breakpoints->memory, bytes, length, (off_t)address) == (ssize_t)length;
}

static bool holds(const struct image *image, uint64_t address)
{
	return address >= image->start && address < image->end;
}

/* The file's instruction at an address in memory; NULL if no breakpoint may replace it. */
static const unsigned char *original(const struct image *image, uint64_t address)
{
	const struct binary *binary = &image->target->binary;
	const uint64_t offset = address - image->start + image->offset;

	if (!holds(image, address) || address % cpu.trap.size ||
	    offset + cpu.trap.size > binary->image_size)
		return NULL;

	const unsigned char *bytes = binary->image + offset;

	/* The program's own trap must reach the program. */
	return memcmp(bytes, cpu.trap.bytes, cpu.trap.size) != 0 ? bytes : NULL;
}

/* A bare label in hand-written assembly may well name a table. */
static const unsigned char *entry_of(const struct image *image, const struct symbol *function)
{
	return function->type != STT_NOTYPE ? original(image, function->address + image->bias)
					    : NULL;
}

enum patch {
	PATCH_PLANT_NEW, /* memory is known to match the file, which saves reading it */
	PATCH_PLANT,
	PATCH_REMOVE,
};

static bool patch_group(const struct breakpoints *breakpoints, const struct image *image,
			const struct symbol *first, const struct symbol *last, enum patch patch,
			unsigned char *chunk)
{
	const uint64_t start = first->address + image->bias;
	const size_t length = (size_t)(last->address - first->address) + cpu.trap.size;

	if (patch == PATCH_PLANT_NEW)
		memcpy(chunk, entry_of(image, first), length);
	else if (pread(breakpoints->memory, chunk, length, (off_t)start) != (ssize_t)length)
		return false;

	bool changed = false;

	for (const struct symbol *function = first; function <= last; function++) {
		const unsigned char *entry = entry_of(image, function);
		unsigned char *at = chunk + (function->address - first->address);

		if (entry && memcmp(at, patch == PATCH_REMOVE ? cpu.trap.bytes : entry,
				    cpu.trap.size) == 0) {
			memcpy(at, patch == PATCH_REMOVE ? entry : cpu.trap.bytes, cpu.trap.size);
			changed = true;
		}
	}
	return !changed || store(breakpoints, start, chunk, length);
}

static bool patch_image(const struct breakpoints *breakpoints, const struct image *image,
			enum patch patch)
{
	const struct binary *binary = &image->target->binary;
	const struct symbol *first = NULL, *last = NULL;
	unsigned char *chunk = xmalloc(PATCH_BYTES + cpu.trap.size);
	bool ok = true;

	for (size_t i = 0; i < binary->function_count; i++) {
		const struct symbol *function = &binary->functions[i];

		if (!entry_of(image, function))
			continue;
		if (first && (function->address - last->address > PATCH_GAP ||
			      function->address - first->address > PATCH_BYTES)) {
			ok &= patch_group(breakpoints, image, first, last, patch, chunk);
			first = NULL;
		}
		first = first ? first : function;
		last = function;
	}
	if (first)
		ok &= patch_group(breakpoints, image, first, last, patch, chunk);
	free(chunk);
	return ok;
}

static bool is_native(const struct binary *binary)
{
	return binary->header.e_machine == cpu.machine && binary_word_size(binary) == 8;
}

/* A mapping starts at a page boundary, which may lie before its segment. */
static bool find_bias(struct image *image)
{
	const struct binary *binary = &image->target->binary;

	for (size_t i = 0; i < binary->segment_count && is_native(binary); i++) {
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

static void plant(struct breakpoints *breakpoints, struct image *image)
{
	struct target *target = image->target;
	bool planted = !breakpoints->withdrawn && find_bias(image);

	if (planted) {
		image->visit = run_visit(breakpoints->run, target);
		planted = patch_image(breakpoints, image,
				      breakpoints->pristine ? PATCH_PLANT_NEW : PATCH_PLANT);
	}
	target->partial |= !planted || breakpoints->late;
}

/* Some programs move their code to huge pages, at the same address and with our breakpoints. */
static bool still_maps(const struct code_range *range, const struct image *image)
{
	return range->start < image->end && image->start < range->end &&
	       (!range->inode || range->deleted ||
		(range->inode == image->inode &&
		 range->start - range->offset == image->start - image->offset));
}

static void forget_alerts(struct breakpoints *breakpoints, const struct image *image)
{
	size_t kept = 0;

	for (size_t i = 0; i < breakpoints->alert_count; i++)
		if (!holds(image, breakpoints->alerts[i].address))
			breakpoints->alerts[kept++] = breakpoints->alerts[i];
	breakpoints->alert_count = kept;
}

void breakpoints_scan(struct breakpoints *breakpoints, pid_t thread, struct targets *targets)
{
	struct code_ranges code;

	if (!procfs_code(thread, &code))
		return;

	const struct image *old = breakpoints->images, *old_end = old + breakpoints->image_count;
	struct image *images = xcalloc(code.count + breakpoints->image_count, sizeof *images);
	size_t count = 0;

	for (size_t i = 0; i < code.count; i++) {
		const struct code_range *range = &code.ranges[i];
		struct target *target;

		if (equal(range->path, "[vdso]"))
			breakpoints->vdso = range->start;
		for (; old < old_end && old->start < range->end; old++) {
			if (still_maps(range, old))
				images[count++] = *old;
			else
				forget_alerts(breakpoints, old);
		}
		if ((count && range->start < images[count - 1].end) || range->shared ||
		    !(target = targets_find(targets, thread, range)))
			continue;
		images[count] = (struct image){.target = target,
					       .start = range->start,
					       .end = range->end,
					       .offset = range->offset,
					       .inode = range->inode};
		if (target->wanted)
			plant(breakpoints, &images[count]);
		count++;
	}
	for (; old < old_end; old++)
		forget_alerts(breakpoints, old);
	free(breakpoints->images);
	breakpoints->images = images;
	breakpoints->image_count = count;
	breakpoints->late = breakpoints->pristine = false;
	code_ranges_release(&code);
}

void breakpoints_unmap(struct breakpoints *breakpoints, uint64_t start, uint64_t length)
{
	size_t kept = 0;

	for (size_t i = 0; i < breakpoints->image_count; i++) {
		const struct image *image = &breakpoints->images[i];

		if (image->start >= start && image->end - start <= length)
			forget_alerts(breakpoints, image);
		else
			breakpoints->images[kept++] = *image;
	}
	breakpoints->image_count = kept;
}

/* The C library and its loader, or a program that may have them linked in. */
static bool may_need_alerts(const struct target *target)
{
	const char *name = base_name(target->path);

	return after_prefix(name, "ld") || after_prefix(name, "libc.") ||
	       after_prefix(name, "libc-") || after_prefix(name, "libpthread") ||
	       !strstr(name, ".so");
}

static void find_alerts(struct breakpoints *breakpoints, struct image *image)
{
	const struct binary *binary = &image->target->binary;

	image->alerts = true;
	if (!may_need_alerts(image->target) || !target_open(image->target) || !find_bias(image))
		return;
	for (size_t i = 0; i < binary->symbol_count; i++) {
		const struct symbol *symbol = &binary->symbols[i];

		for (size_t j = 0; j < COUNT_OF(alert_functions); j++) {
			if (*symbol->name != *alert_functions[j].name ||
			    !equal(symbol->name, alert_functions[j].name) ||
			    !entry_of(image, symbol))
				continue;

			const struct alert_site site = {symbol->address + image->bias,
							alert_functions[j].kind, false};

			GROW(breakpoints->alerts, breakpoints->alert_capacity,
			     breakpoints->alert_count + 1);
			breakpoints->alerts[breakpoints->alert_count++] = site;
		}
	}
}

void breakpoints_arm_alerts(struct breakpoints *breakpoints)
{
	if (breakpoints->withdrawn)
		return;
	for (size_t i = 0; i < breakpoints->image_count; i++)
		if (!breakpoints->images[i].alerts)
			find_alerts(breakpoints, &breakpoints->images[i]);
	for (size_t i = 0; i < breakpoints->alert_count; i++) {
		struct alert_site *site = &breakpoints->alerts[i];

		if (!site->armed)
			site->armed =
				store(breakpoints, site->address, cpu.trap.bytes, cpu.trap.size);
	}
}

static const struct image *image_at(const struct breakpoints *breakpoints, uint64_t address)
{
	for (size_t i = 0; i < breakpoints->image_count; i++)
		if (holds(&breakpoints->images[i], address))
			return &breakpoints->images[i];
	return NULL;
}

static bool restore(const struct breakpoints *breakpoints, const struct image *image,
		    uint64_t address)
{
	return store(breakpoints, address, original(image, address), cpu.trap.size);
}

void breakpoints_withdraw(struct breakpoints *breakpoints)
{
	breakpoints->withdrawn = true;
	for (size_t i = 0; i < breakpoints->image_count; i++) {
		const struct image *image = &breakpoints->images[i];

		if (image->visit) {
			patch_image(breakpoints, image, PATCH_REMOVE);
			image->target->partial = true;
		}
	}
	for (size_t i = 0; i < breakpoints->alert_count; i++) {
		const uint64_t address = breakpoints->alerts[i].address;

		restore(breakpoints, image_at(breakpoints, address), address);
	}
}

bool breakpoints_find(struct breakpoints *breakpoints, uint64_t address, struct hit *hit)
{
	const struct image *image = image_at(breakpoints, address);

	*hit = (struct hit){.image = image, .address = address, .function = NONE};
	if (!image)
		return false;
	for (size_t i = 0; i < breakpoints->alert_count; i++) {
		if (breakpoints->alerts[i].address == address) {
			hit->alert = &breakpoints->alerts[i];
			hit->fresh |= hit->alert->armed;
		}
	}

	const struct binary *binary = &image->target->binary;
	const struct symbol *function =
		image->visit ? binary_function_at(binary, address - image->bias) : NULL;

	if (function && function->address + image->bias == address && entry_of(image, function)) {
		hit->function = (size_t)(function - binary->functions);
		hit->fresh |= !image->visit->entered[hit->function];
	}
	return hit->alert || hit->function != NONE;
}

bool breakpoints_lift(struct breakpoints *breakpoints, const struct hit *hit,
		      uint64_t return_address)
{
	const struct image *image = hit->image;

	for (size_t i = 0; hit->alert && i < breakpoints->alert_count; i++)
		if (breakpoints->alerts[i].address == hit->address)
			breakpoints->alerts[i].armed = false;
	if (hit->function != NONE && !image->visit->entered[hit->function])
		visit_enter(image->visit, hit->function,
			    holds(image, return_address - 1) ? return_address - 1 - image->bias
							     : 0);
	return restore(breakpoints, image, hit->address);
}
