#include "record/breakpoints.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"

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

static void plant(struct breakpoints *breakpoints, struct image *image)
{
	struct target *target = image->target;
	bool planted = !breakpoints->withdrawn && image_locate(image);

	if (planted) {
		image->visit = run_visit(breakpoints->run, target);
		planted = image_patch(image, breakpoints->memory,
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
		if (!image_holds(image, breakpoints->alerts[i].address))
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
	if (!may_need_alerts(image->target) || !target_open(image->target) || !image_locate(image))
		return;
	for (size_t i = 0; i < binary->symbol_count; i++) {
		const struct symbol *symbol = &binary->symbols[i];

		for (size_t j = 0; j < COUNT_OF(alert_functions); j++) {
			if (*symbol->name != *alert_functions[j].name ||
			    !equal(symbol->name, alert_functions[j].name) ||
			    !image_entry(image, symbol))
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
			site->armed = trap_plant(breakpoints->memory, site->address);
	}
}

static const struct image *image_at(const struct breakpoints *breakpoints, uint64_t address)
{
	for (size_t i = 0; i < breakpoints->image_count; i++)
		if (image_holds(&breakpoints->images[i], address))
			return &breakpoints->images[i];
	return NULL;
}

void breakpoints_withdraw(struct breakpoints *breakpoints)
{
	breakpoints->withdrawn = true;
	for (size_t i = 0; i < breakpoints->image_count; i++) {
		const struct image *image = &breakpoints->images[i];

		if (image->visit) {
			image_patch(image, breakpoints->memory, PATCH_REMOVE);
			image->target->partial = true;
		}
	}
	for (size_t i = 0; i < breakpoints->alert_count; i++) {
		const uint64_t address = breakpoints->alerts[i].address;

		image_restore(image_at(breakpoints, address), breakpoints->memory, address);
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

	if (function && function->address + image->bias == address &&
	    image_entry(image, function)) {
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
			    image_holds(image, return_address - 1)
				    ? return_address - 1 - image->bias
				    : 0);
	return image_restore(image, breakpoints->memory, hit->address);
}
