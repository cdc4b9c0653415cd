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
	PAGE_BYTES = 4096,
	SEARCH_BYTES = 64 << 10,
};

/* The memory on both sides of an address, which is in the middle of the bytes. */
struct window {
	unsigned char bytes[2 * WINDOW_BYTES];
	size_t before, after; /* how much of each side could be read */
};

/* Where a breakpoint may have been: at the start of a function, or of one of its blocks. */
struct origin {
	struct module *module;
	const struct symbol *function;
	uint64_t address;
};

static void read_window(struct memory memory, uint64_t address, size_t reach, struct window *window)
{
	const size_t in_page = (size_t)(address % PAGE_BYTES);
	unsigned char *middle = window->bytes + WINDOW_BYTES;

	window->after = memory_read(memory, address, middle, reach);
	window->before = reach;
	if (memory_read(memory, address - reach, middle - reach, reach) != reach)
		window->before = in_page < reach ? memory_read(memory, address - in_page,
							       middle - in_page, in_page)
						 : 0;
}

static bool has_planted_block(const struct module *module, uint64_t address)
{
	return module->coverage &&
	       block_coverage_planted_at(&module->coverage->blocks, address) != NONE;
}

static struct origin function_origin(struct module *module, const struct symbol *function)
{
	return (struct origin){module, function, function->address};
}

/* Moves to the next origin in the same function, if there is one. */
static bool next_block(struct origin *origin)
{
	const struct coverage *coverage = origin->module->coverage;
	const struct block_finder *finder = coverage ? &coverage->blocks.finder : NULL;
	const uint32_t graph = finder ? blocks_graph_of(finder, origin->function) : NONE;

	if (graph == NONE)
		return false;

	const size_t end = MIN(finder->graphs[graph].first + finder->graphs[graph].count,
			       coverage->blocks.state_count);

	for (size_t i = blocks_from(finder, graph, origin->address) + 1;
	     i < end &&
	     finder->blocks[i].address - origin->function->address < origin->function->size;
	     i++) {
		if (coverage->blocks.states[i].planted) {
			origin->address = finder->blocks[i].address;
			return true;
		}
	}
	return false;
}

static bool is_trap(const unsigned char *bytes)
{
	return memcmp(bytes, cpu.trap.bytes, cpu.trap.size) == 0;
}

/* The file's bytes from the origin on; NULL if it cannot have had a breakpoint. */
static const unsigned char *code_of(const struct origin *origin, size_t *length)
{
	const unsigned char *code = binary_bytes(&origin->module->binary, origin->address, length);

	return code && *length >= cpu.trap.size && symbol_is_surely_code(origin->function) &&
			       trap_may_replace(origin->address, code)
		       ? code
		       : NULL;
}

/* Whether the copy has the file's instruction at a link-time address, or a breakpoint on it. */
static bool is_same(const struct module *module, uint64_t address, const unsigned char *code,
		    const unsigned char *copy)
{
	return memcmp(copy, code, cpu.trap.size) == 0 ||
	       (is_trap(copy) && (binary_function_starting_at(&module->binary, address) ||
				  has_planted_block(module, address)));
}

/* For how many bytes around the origin the window is its function and what follows that. */
static size_t common_length(const struct origin *origin, const struct window *window)
{
	const unsigned char *copy = window->bytes + WINDOW_BYTES;
	const size_t step = cpu.trap.size;
	const size_t reach =
		(size_t)MIN(origin->address - origin->function->address, window->before);
	size_t length, after = 0, before = 0;
	const unsigned char *code = code_of(origin, &length);

	if (!code)
		return 0;
	while (after + step <= MIN(length, window->after) &&
	       is_same(origin->module, origin->address + after, code + after, copy + after))
		after += step;
	while (before + step <= reach && is_same(origin->module, origin->address - before - step,
						 code - before - step, copy - before - step))
		before += step;

	/* Where the bytes on one side differ, code that merely shares the other is likelier. */
	const uint64_t rest = origin->function->address + origin->function->size - origin->address;

	return after < MIN(rest, ENOUGH_BYTES / 2) || before < MIN(reach, ENOUGH_BYTES / 2)
		       ? 0
		       : before + after;
}

static size_t length_needed(const struct symbol *function)
{
	return function->size < FEWEST_BYTES ? ENOUGH_BYTES : MIN(function->size, ENOUGH_BYTES);
}

static bool has_had_breakpoints(const struct module *module)
{
	return module->patched && !target_was_overwritten(module);
}

struct match {
	struct origin origin;
	const unsigned char *code; /* NULL until one is found */
	size_t length;
	bool ambiguous; /* another is as likely, and differs in the very instruction that is hidden
			 */
};

static void consider(struct match *best, const struct origin *origin, const struct window *window)
{
	const size_t length = common_length(origin, window);
	size_t rest;

	if (length < length_needed(origin->function) || length < best->length)
		return;

	const unsigned char *code = code_of(origin, &rest);

	if (best->code && length == best->length)
		best->ambiguous |= memcmp(code, best->code, cpu.trap.size) != 0;
	else
		*best = (struct match){*origin, code, length, false};
}

static bool find_origin(const struct targets *targets, const struct window *window,
			struct origin *found)
{
	struct match best = {0};

	for (size_t i = 0; i < targets->modules->count; i++) {
		struct module *module = targets->modules->modules[i];
		const size_t count =
			has_had_breakpoints(module) ? module->binary.function_count : 0;

		for (size_t j = 0; j < count; j++) {
			struct origin origin =
				function_origin(module, &module->binary.functions[j]);

			do
				consider(&best, &origin, window);
			while (next_block(&origin));
		}
	}
	*found = best.origin;
	return best.code && !best.ambiguous;
}

/* False if the copy does not hold the start of the function. */
static bool clean_function(struct memory memory, const struct code_range *range,
			   struct origin origin, uint64_t bias)
{
	struct window window;
	bool copied = true;
	size_t length;

	do {
		const uint64_t address = origin.address + bias;
		const unsigned char *code = code_of(&origin, &length);
		bool same = address >= range->start && address < range->end;

		if (same && code) {
			read_window(memory, address, ENOUGH_BYTES, &window);
			same = common_length(&origin, &window) >= length_needed(origin.function);
			if (same && is_trap(window.bytes + WINDOW_BYTES))
				memory_write(memory, address, code, cpu.trap.size);
		}
		copied &= same || origin.address != origin.function->address;
	} while (next_block(&origin));
	return copied;
}

/* Cleans the function, and its neighbours on each side for as long as they were copied too. */
static void clean_functions(struct memory memory, const struct code_range *range,
			    const struct origin *origin, uint64_t bias)
{
	struct module *module = origin->module;
	const struct symbol *first = module->binary.functions;
	const struct symbol *end = first + module->binary.function_count, *at = origin->function;

	clean_function(memory, range, function_origin(module, at), bias);
	while (at > first && clean_function(memory, range, function_origin(module, --at), bias))
		continue;
	for (at = origin->function + 1;
	     at < end && clean_function(memory, range, function_origin(module, at), bias);)
		at++;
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

	if (ok)
		clean_functions(memory, range, origin, address - origin->address);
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
	const struct origin origin = {module, binary_function_at(&module->binary, original),
				      original};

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

	read_window(task_memory(task), address, WINDOW_BYTES, &window);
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
static void index_origins(struct module *module)
{
	const size_t blocks = module->coverage ? module->coverage->blocks.planted_count : 0;
	size_t length;

	if ((module->after_traps.count && module->indexed_blocks == blocks) ||
	    !has_had_breakpoints(module))
		return;
	for (size_t i = 0; i < module->binary.function_count; i++) {
		struct origin origin = function_origin(module, &module->binary.functions[i]);

		do {
			const unsigned char *code = code_of(&origin, &length);

			if (code && length >= cpu.trap.size + sizeof(uint64_t) &&
			    origin.function->size >= FEWEST_BYTES)
				*map_at(&module->after_traps, word_after_trap(code), 0) = true;
		} while (next_block(&origin));
	}
	module->indexed_blocks = blocks;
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
			index_origins(targets->modules->modules[j]);
		search(task, targets, range);
	}
	code_ranges_release(&code);
}
