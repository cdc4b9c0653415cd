#include "record/copied-code.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "record/arch.h"
#include "record/asm-labels.h"
#include "record/syscall-injection.h"

enum {
	/* So many equal bytes show a copy. A shorter function must be equal to its end. */
	ENOUGH_BYTES = 32,
	/* Less code than this could follow one of the program's own traps by chance. */
	FEWEST_BYTES = 3,
	/* So much is compared, to choose among functions that begin alike. */
	WINDOW_BYTES = 512,
	SEARCH_BYTES = 64 << 10,
};

struct window {
	unsigned char bytes[WINDOW_BYTES];
	size_t length;
};

struct origin {
	struct module *module;
	const struct symbol *function;
};

static bool is_trap(const unsigned char *bytes)
{
	return memcmp(bytes, cpu.trap.bytes, cpu.trap.size) == 0;
}

/* The file's bytes from the start of a function that may have had a breakpoint; or NULL. */
static const unsigned char *code_of(const struct origin *origin, size_t *length)
{
	const unsigned char *code =
		binary_bytes(&origin->module->binary, origin->function->address, length);

	return code && *length >= cpu.trap.size && symbol_is_surely_code(origin->function) &&
			       trap_may_replace(origin->function->address, code)
		       ? code
		       : NULL;
}

/* For how many bytes the window is the function and what follows it, but for breakpoints. */
static size_t common_length(const struct origin *origin, const struct window *window)
{
	size_t length, at = 0;
	const unsigned char *code = code_of(origin, &length);

	for (; code && at + cpu.trap.size <= MIN(length, window->length); at += cpu.trap.size) {
		if (memcmp(window->bytes + at, code + at, cpu.trap.size) == 0)
			continue;

		const uint64_t address = origin->function->address + at;

		if (!is_trap(window->bytes + at))
			break;

		const struct symbol *next =
			at ? binary_function_at(&origin->module->binary, address)
			   : origin->function;

		if (!next || next->address != address)
			break;
	}
	return at;
}

static size_t length_needed(const struct symbol *function)
{
	return function->size < FEWEST_BYTES ? ENOUGH_BYTES : MIN(function->size, ENOUGH_BYTES);
}

static bool has_had_breakpoints(const struct module *module)
{
	return module->patched && !target_was_overwritten(module);
}

/* False too if the likeliest functions differ in the very instruction that is hidden. */
static bool find_origin(const struct targets *targets, const struct window *window,
			struct origin *best)
{
	const unsigned char *best_code = NULL;
	size_t best_length = 0, rest;
	bool ambiguous = false;

	for (size_t i = 0; i < targets->modules->count; i++) {
		struct module *module = targets->modules->modules[i];
		const size_t count =
			has_had_breakpoints(module) ? module->binary.function_count : 0;

		for (size_t j = 0; j < count; j++) {
			const struct origin origin = {module, &module->binary.functions[j]};
			const size_t length = common_length(&origin, window);

			if (length < length_needed(origin.function) || length < best_length)
				continue;

			const unsigned char *code = code_of(&origin, &rest);

			if (best_code && length == best_length) {
				ambiguous |= memcmp(code, best_code, cpu.trap.size) != 0;
				continue;
			}
			*best = origin;
			best_code = code;
			best_length = length;
			ambiguous = false;
		}
	}
	return best_code && !ambiguous;
}

/* Goes through the function's neighbours in one direction for as long as they were copied too. */
static void clean_neighbours(struct memory memory, const struct code_range *range,
			     struct origin origin, uint64_t bias, ptrdiff_t step)
{
	const struct binary *binary = &origin.module->binary;
	const struct symbol *last = binary->functions + (step > 0 ? binary->function_count - 1 : 0);
	struct window window;
	size_t length;

	while (origin.function != last) {
		origin.function += step;

		const uint64_t address = origin.function->address + bias;
		const unsigned char *code = code_of(&origin, &length);

		if (address < range->start || address >= range->end)
			return;
		if (!code)
			continue;
		window.length = memory_read(memory, address, window.bytes, ENOUGH_BYTES);
		if (common_length(&origin, &window) < length_needed(origin.function))
			return;
		if (is_trap(window.bytes))
			memory_write(memory, address, code, cpu.trap.size);
	}
}

static bool protect(const struct task *task, const struct code_range *range, int protection)
{
	const uint64_t arguments[] = {range->start, range->end - range->start, (uint64_t)protection,
				      0};

	return inject_call(task, INJECT_MPROTECT, arguments, 0);
}

/* Not even a tracer may write to read-only memory that is shared or, on some kernels, huge. */
static bool clean(const struct task *task, const struct code_range *range,
		  const struct origin *origin, uint64_t address)
{
	const struct memory memory = task_memory(task);
	const int usual = PROT_EXEC | (range->readable ? PROT_READ : 0);
	size_t length;
	const unsigned char *code = code_of(origin, &length);
	const bool written = code && memory_write(memory, address, code, cpu.trap.size);
	const bool unlocked = code && !written && range->path && !range->writable &&
			      protect(task, range, usual | PROT_WRITE);
	const bool ok = written || (unlocked && memory_write(memory, address, code, cpu.trap.size));

	for (ptrdiff_t step = -1; ok && step <= 1; step += 2)
		clean_neighbours(memory, range, *origin, address - origin->function->address, step);
	if (unlocked)
		protect(task, range, usual);
	origin->module->copied = true;
	coverage_mark_partial(origin->module->coverage, "the program runs a copy of its code");
	return ok;
}

static bool clean_trapped(const struct task *task, const struct origin *origin, uint64_t address)
{
	/* Nothing shows the copy's extent if the process has shut us out of /proc. */
	struct code_range range = {.start = address, .end = address + cpu.trap.size};
	struct code_ranges code;

	procfs_code(task->id, &code);
	for (size_t i = 0; i < code.count; i++)
		if (address >= code.ranges[i].start && address < code.ranges[i].end)
			range = code.ranges[i];

	const bool ok = clean(task, &range, origin, address);

	code_ranges_release(&code);
	if (!ok && !procfs_is_dead(task->id))
		diag_warn("cannot remove a breakpoint from process %d, which gets SIGTRAP; "
			  "use --no-breakpoints",
			  task->process->id);
	return ok;
}

bool copied_code_clean_known(const struct task *task, struct module *module, uint64_t original,
			     uint64_t address)
{
	const struct origin origin = {module, binary_function_at(&module->binary, original)};

	return origin.function && clean_trapped(task, &origin, address);
}

/* x86 has a second encoding, int $3, which the program may have used. */
static bool is_long_trap(const struct task *task, uint64_t address)
{
	unsigned char bytes[2];

	return cpu.machine == EM_X86_64 &&
	       memory_read(task_memory(task), address - 1, bytes, sizeof bytes) == sizeof bytes &&
	       bytes[0] == 0xcd && bytes[1] == 3;
}

static bool identify(const struct task *task, const struct targets *targets, uint64_t address,
		     struct origin *origin)
{
	struct window window;

	window.length = memory_read(task_memory(task), address, window.bytes, WINDOW_BYTES);
	return find_origin(targets, &window, origin);
}

static bool any_was_copied(const struct targets *targets)
{
	for (size_t i = 0; i < targets->modules->count; i++)
		if (targets->modules->modules[i]->copied)
			return true;
	return false;
}

bool copied_code_clean_at(const struct task *task, struct targets *targets, uint64_t address)
{
	const struct image *image = breakpoints_image_at(task->process->breakpoints, address);
	unsigned char bytes[sizeof cpu.trap.bytes];
	struct origin origin;

	if ((image && image_has_own_trap(image, address)) ||
	    memory_read(task_memory(task), address, bytes, cpu.trap.size) != cpu.trap.size)
		return false;
	/* Another thread or process may have trapped in the same copy first. */
	if (!is_trap(bytes))
		return any_was_copied(targets) && !is_long_trap(task, address);
	if (identify(task, targets, address, &origin))
		return clean_trapped(task, &origin, address);
	if (!image && !task->process->trap_action.handler)
		diag_warn(
			"process %d dies of a trap in code that it made; if that is a copy of its "
			"own code, use --no-breakpoints",
			task->process->id);
	return false;
}

static uint64_t word_after_trap(const unsigned char *trap)
{
	uint64_t word;

	memcpy(&word, trap + cpu.trap.size, sizeof word);
	return word;
}

/* Compiled code is padded with traps, far too many to compare each with every function. */
static void index_functions(struct module *module)
{
	if (module->after_traps.count || !has_had_breakpoints(module))
		return;
	for (size_t i = 0, length; i < module->binary.function_count; i++) {
		const struct origin origin = {module, &module->binary.functions[i]};
		const unsigned char *code = code_of(&origin, &length);

		if (code && length >= cpu.trap.size + sizeof(uint64_t) &&
		    origin.function->size >= FEWEST_BYTES)
			*map_at(&module->after_traps, word_after_trap(code), 0) = true;
	}
}

static bool may_be_breakpoint(const struct targets *targets, const unsigned char *bytes)
{
	for (size_t i = 0; is_trap(bytes) && i < targets->modules->count; i++)
		if (map_find(&targets->modules->modules[i]->after_traps, word_after_trap(bytes), 0))
			return true;
	return false;
}

static void search(const struct task *task, const struct targets *targets,
		   const struct code_range *range)
{
	const size_t overlap = cpu.trap.size + sizeof(uint64_t);
	unsigned char *chunk = xmalloc(SEARCH_BYTES + overlap);
	struct origin origin;

	for (uint64_t start = range->start; start < range->end; start += SEARCH_BYTES) {
		const size_t length = memory_read(task_memory(task), start, chunk,
						  MIN(SEARCH_BYTES + overlap, range->end - start));

		for (size_t at = 0; at + overlap <= length; at += cpu.trap.size) {
			if (chunk[at] == cpu.trap.bytes[0] &&
			    may_be_breakpoint(targets, chunk + at) &&
			    identify(task, targets, start + at, &origin) &&
			    clean(task, range, &origin, start + at))
				memory_read(task_memory(task), start, chunk, length);
		}
	}
	free(chunk);
}

void copied_code_clean_all(const struct task *task, struct targets *targets)
{
	struct code_ranges code;

	procfs_code(task->id, &code);
	for (size_t i = 0; i < code.count; i++) {
		const struct code_range *range = &code.ranges[i];

		/* Code that is private and in its own place has been restored already. */
		if (!range->shared &&
		    ((range->inode && !range->deleted) || strncmp(range->path, "[v", 2) == 0 ||
		     (range->inode &&
		      breakpoints_image_at(task->process->breakpoints, range->start))))
			continue;
		for (size_t j = 0; j < targets->modules->count; j++)
			index_functions(targets->modules->modules[j]);
		search(task, targets, range);
	}
	code_ranges_release(&code);
}
