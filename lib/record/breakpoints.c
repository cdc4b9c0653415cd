#include "record/breakpoints.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"
#include "binary/blocks/decode.h"
#include "record/arch.h"
#include "record/asm-labels.h"
#include "record/block-breakpoints.h"
#include "record/resources.h"

static const struct {
	const char *name;
	enum hook kind;
} hook_functions[] = {
	{"_dl_debug_state", HOOK_LOADER},
	{"execve", HOOK_CALL},
	{"prctl", HOOK_CALL},
	{"pthread_sigmask", HOOK_CALL},
	{"setegid", HOOK_CALL},
	{"seteuid", HOOK_CALL},
	{"setgid", HOOK_CALL},
	{"setregid", HOOK_CALL},
	{"setresgid", HOOK_CALL},
	{"setresuid", HOOK_CALL},
	{"setreuid", HOOK_CALL},
	{"setuid", HOOK_CALL},
	{"sigaction", HOOK_CALL},
	{"sigprocmask", HOOK_CALL},
};

struct breakpoints *breakpoints_new(pid_t process, bool late)
{
	struct breakpoints *breakpoints = xmalloc(sizeof *breakpoints);

	*breakpoints = (struct breakpoints){
		.holders = 1,
		.memory = memory_open(process),
		.run = run_new(),
		.late = late,
		.just_execed = !late,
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
	copy->memory = memory_open(child);
	copy->run = run_hold(parent->run);
	copy->images = copy_of(parent->images, parent->image_count, sizeof *parent->images);
	copy->hooks = copy_of(parent->hooks, parent->hook_count, sizeof *parent->hooks);
	copy->hook_capacity = copy->hook_count;
	/* Another thread may have armed these, or withdrawn all, since memory was copied. */
	for (size_t i = 0; i < copy->hook_count; i++)
		copy->hooks[i].armed = false;
	copy->removed = false;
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
	free(breakpoints->hooks);
	free(breakpoints);
}

static struct memory memory_of(const struct breakpoints *breakpoints, pid_t thread)
{
	return (struct memory){breakpoints->memory, thread};
}

static void plant(struct breakpoints *breakpoints, pid_t thread, struct image *image)
{
	struct coverage *coverage = image->module->coverage;

	image->planted = true;
	if (breakpoints->withdrawn || !image_locate(image)) {
		coverage_mark_partial(coverage, breakpoints->obstacle);
		return;
	}
	image->covered = run_coverage(breakpoints->run, image->module);
	if (!image_patch(image, memory_of(breakpoints, thread), coverage->addresses,
			 coverage->address_count,
			 breakpoints->just_execed ? PATCH_PLANT_NEW : PATCH_PLANT))
		coverage_mark_partial(
			coverage, procfs_is_dead(thread) ? NULL : "its code cannot be written to");
	coverage->partial |= breakpoints->late;
}

/* Some programs move their code to huge pages, at the same address and with our breakpoints. */
static bool still_maps(const struct code_range *range, const struct image *image)
{
	return range->start < image->end && image->start < range->end &&
	       (!range->inode || range->deleted ||
		(range->inode == image->inode &&
		 range->start - range->offset == image->start - image->offset));
}

static void forget_hooks(struct breakpoints *breakpoints, const struct image *image)
{
	size_t kept = 0;

	for (size_t i = 0; i < breakpoints->hook_count; i++)
		if (!image_holds(image, breakpoints->hooks[i].address))
			breakpoints->hooks[kept++] = breakpoints->hooks[i];
	breakpoints->hook_count = kept;
}

void breakpoints_scan(struct breakpoints *breakpoints, pid_t thread, struct targets *targets)
{
	struct code_ranges code;

	if (!procfs_code(thread, &code)) {
		if (resources_ran_short())
			targets->partial_reason = OBSTACLE_SHORTAGE;
		else if (errno && !breakpoints->withdrawn && !procfs_is_dead(thread))
			targets->partial_reason = "a process's mappings cannot be read in /proc";
		breakpoints->just_execed = false;
		return;
	}

	const struct image *old = breakpoints->images, *old_end = old + breakpoints->image_count;
	struct image *images = xcalloc(code.count + breakpoints->image_count, sizeof *images);
	size_t count = 0;

	for (size_t i = 0; i < code.count; i++) {
		const struct code_range *range = &code.ranges[i];
		struct module *module;

		if (equal(range->path, "[vdso]"))
			breakpoints->vdso = range->start;
		for (; old < old_end && old->start < range->end; old++) {
			if (still_maps(range, old))
				images[count++] = *old;
			else
				forget_hooks(breakpoints, old);
		}
		if ((count && range->start < images[count - 1].end) || range->shared ||
		    (breakpoints->withdrawn && !breakpoints->obstacle) ||
		    !(module = targets_find(targets, thread, range)))
			continue;
		images[count++] = (struct image){.module = module,
						 .start = range->start,
						 .end = range->end,
						 .offset = range->offset,
						 .inode = range->inode};
	}
	for (; old < old_end; old++)
		forget_hooks(breakpoints, old);
	free(breakpoints->images);
	breakpoints->images = images;
	breakpoints->image_count = count;
	/* Only now, so that every breakpoint is on record if memory runs out. */
	for (size_t i = 0; i < count; i++)
		if (images[i].module->counted && !images[i].planted)
			plant(breakpoints, thread, &images[i]);
	breakpoints->late = breakpoints->just_execed = false;
	code_ranges_release(&code);
}

void breakpoints_unmap(struct breakpoints *breakpoints, uint64_t start, uint64_t length)
{
	size_t kept = 0;

	for (size_t i = 0; i < breakpoints->image_count; i++) {
		const struct image *image = &breakpoints->images[i];

		if (image->start >= start && image->end - start <= length)
			forget_hooks(breakpoints, image);
		else
			breakpoints->images[kept++] = *image;
	}
	breakpoints->image_count = kept;
}

static bool takes_breakpoint(const struct image *image, const struct symbol *function)
{
	return symbol_is_surely_code(function) && image_instruction(image, function->address);
}

/* The C library and its loader, or a program that may have them linked in. */
static bool may_need_hooks(const struct module *module)
{
	const char *name = base_name(module->path);

	return after_prefix(name, "ld") || after_prefix(name, "libc.") ||
	       after_prefix(name, "libc-") || after_prefix(name, "libpthread") ||
	       !strstr(name, ".so");
}

static bool find_hooks(struct breakpoints *breakpoints, struct image *image)
{
	const struct binary *binary = &image->module->binary;

	image->hooks_sought = true;
	if (!may_need_hooks(image->module))
		return true;
	if (!module_binary(image->module))
		return image->module->tried;
	if (!image_locate(image))
		return true;
	for (size_t i = 0; i < binary->symbol_count; i++) {
		const struct symbol *symbol = &binary->symbols[i];

		for (size_t j = 0; j < COUNT_OF(hook_functions); j++) {
			if (*symbol->name != *hook_functions[j].name ||
			    !equal(symbol->name, hook_functions[j].name) ||
			    !takes_breakpoint(image, symbol))
				continue;

			const struct hook_site site = {symbol->address + image->bias,
						       hook_functions[j].kind, false};

			GROW(breakpoints->hooks, breakpoints->hook_capacity,
			     breakpoints->hook_count + 1);
			breakpoints->hooks[breakpoints->hook_count++] = site;
			image->module->patched = true;
		}
	}
	return true;
}

bool breakpoints_arm_hooks(struct breakpoints *breakpoints, pid_t thread)
{
	if (breakpoints->withdrawn)
		return true;
	for (size_t i = 0; i < breakpoints->image_count; i++)
		if (!breakpoints->images[i].hooks_sought &&
		    !find_hooks(breakpoints, &breakpoints->images[i]))
			return false;
	for (size_t i = 0; i < breakpoints->hook_count; i++) {
		struct hook_site *site = &breakpoints->hooks[i];

		if (!site->armed)
			site->armed = trap_plant(memory_of(breakpoints, thread), site->address);
	}
	return true;
}

bool breakpoints_lack_hooks(const struct breakpoints *breakpoints)
{
	if (!breakpoints->hooks_needed || breakpoints->hook_count || breakpoints->withdrawn)
		return false;
	for (size_t i = 0; i < breakpoints->image_count; i++)
		if (breakpoints->images[i].covered &&
		    breakpoints->images[i].module->coverage->unresolved)
			return true;
	return false;
}

const struct image *breakpoints_image_at(const struct breakpoints *breakpoints, uint64_t address)
{
	for (size_t i = 0; i < breakpoints->image_count; i++)
		if (image_holds(&breakpoints->images[i], address))
			return &breakpoints->images[i];
	return NULL;
}

void breakpoints_withdraw(struct breakpoints *breakpoints, pid_t thread)
{
	const struct memory memory = memory_of(breakpoints, thread);

	breakpoints->withdrawn = breakpoints->removed = true;
	for (size_t i = 0; i < breakpoints->image_count; i++) {
		const struct image *image = &breakpoints->images[i];
		struct coverage *coverage = image->module->coverage;

		if (image->covered) {
			image_patch(image, memory, coverage->addresses, coverage->address_count,
				    PATCH_REMOVE);
			block_breakpoints_remove_all(image, memory);
			coverage_mark_partial(coverage, breakpoints->obstacle);
		}
	}
	for (size_t i = 0; i < breakpoints->hook_count; i++) {
		const uint64_t address = breakpoints->hooks[i].address;

		image_restore(breakpoints_image_at(breakpoints, address), memory, address);
	}
}

bool breakpoints_find(struct breakpoints *breakpoints, uint64_t address, struct hit *hit)
{
	const struct image *image = breakpoints_image_at(breakpoints, address);

	*hit = (struct hit){.image = image, .address = address, .function = NONE};
	if (!image)
		return false;
	for (size_t i = 0; i < breakpoints->hook_count; i++) {
		if (breakpoints->hooks[i].address == address) {
			hit->hook = &breakpoints->hooks[i];
			hit->fresh |= hit->hook->armed;
		}
	}

	const struct binary *binary = &image->module->binary;
	const struct symbol *function =
		image->covered ? binary_function_at(binary, address - image->bias) : NULL;

	if (function && function->address + image->bias == address &&
	    takes_breakpoint(image, function)) {
		hit->function = (size_t)(function - binary->functions);
		hit->fresh |= !image->covered->entered[hit->function];
	}
	hit->is_block = function && block_coverage_planted_at(&image->module->coverage->blocks,
							      address - image->bias) != NONE;
	return hit->hook || hit->function != NONE || hit->is_block;
}

/* Whether the block at a link-time address has one byte, and other code starts right after it. */
static bool is_byte_before_code(const struct image *image, uint64_t address)
{
	const struct block_finder *finder = &image->module->coverage->blocks.finder;
	const uint32_t next = blocks_at(finder, address + 1);

	if (next == NONE)
		return binary_function_starting_at(finder->binary, address + 1);
	return next != blocks_at(finder, address);
}

bool breakpoints_must_have_trapped(const struct breakpoints *breakpoints, pid_t thread,
				   const struct hit *hit)
{
	const struct binary *binary = &hit->image->module->binary;
	const unsigned char trap = cpu.trap.bytes[0];
	struct code code = {.address = hit->address - hit->image->bias};
	struct decoded first;
	unsigned char now[2] = {0};

	if (!cpu.trap_advance)
		return false;
	/* Only a trap leaves a thread inside an instruction, even if another has lifted it since.
	 */
	code.bytes = binary_bytes(binary, code.address, &code.length);
	if (code.bytes && decode_instruction(binary, code, 0, &first) && first.length > 1)
		return true;
	if (!hit->is_block)
		return hit->fresh;
	memory_read(memory_of(breakpoints, thread), hit->address, now, sizeof now);
	/* The thread may have jumped to that code; but hardly while it too has a breakpoint. */
	return now[0] == trap && (now[1] == trap || !is_byte_before_code(hit->image, code.address));
}

static void note_hit(struct image *image, uint64_t address)
{
	struct map *hits = &image->covered->hits;
	const size_t known = hits->count;

	map_at(hits, address - image->bias, 0);
	image->module->coverage->changed |= hits->count > known;
	if (image->hits_applied == known)
		image->hits_applied = hits->count;
}

bool breakpoints_lift(struct breakpoints *breakpoints, pid_t thread, const struct hit *hit,
		      uint64_t return_address)
{
	const struct image *image = hit->image;
	const struct memory memory = memory_of(breakpoints, thread);

	for (size_t i = 0; hit->hook && i < breakpoints->hook_count; i++)
		if (breakpoints->hooks[i].address == hit->address)
			breakpoints->hooks[i].armed = false;
	if (hit->is_block || hit->function != NONE)
		note_hit(&breakpoints->images[image - breakpoints->images], hit->address);
	if (hit->function != NONE && !image->covered->entered[hit->function])
		run_coverage_enter(image->covered, hit->function,
				   image_holds(image, return_address - 1)
					   ? return_address - 1 - image->bias
					   : 0);
	if (hit->function != NONE && !breakpoints->withdrawn)
		block_breakpoints_enter(image, memory,
					&image->module->binary.functions[hit->function]);
	if (hit->is_block && !breakpoints->withdrawn)
		block_breakpoints_reach(image, memory, hit->address - image->bias);
	return image_restore(image, memory, hit->address);
}

void breakpoints_catch_up(struct breakpoints *breakpoints, pid_t thread)
{
	for (size_t i = 0; i < breakpoints->image_count && !breakpoints->withdrawn; i++) {
		struct image *image = &breakpoints->images[i];

		while (image->covered && image->hits_applied < image->covered->hits.count) {
			const uint64_t address =
				image->covered->hits.entries[image->hits_applied++].a + image->bias;
			struct hit hit;

			if (breakpoints_find(breakpoints, address, &hit) && hit.image == image &&
			    !hit.hook && trap_is_at(memory_of(breakpoints, thread), address))
				breakpoints_lift(breakpoints, thread, &hit, 0);
		}
	}
}

void breakpoints_note_fault(const struct breakpoints *breakpoints, pid_t thread, uint64_t address)
{
	const struct image *image = breakpoints_image_at(breakpoints, address);

	if (image && image->covered && !breakpoints->withdrawn)
		block_breakpoints_reach(image, memory_of(breakpoints, thread),
					address - image->bias);
}
