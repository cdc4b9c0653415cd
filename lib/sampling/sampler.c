#include "sampling/sampler.h"

#include <stdlib.h>

#include "base/number.h"
#include "sampling/remapped-code.h"
#include "unwind/unwind.h"

/* The state of walking one sample's stack or branches. */
struct walk {
	struct sampler *sampler;
	const struct event *event;
	uint64_t weight;
	const struct space *space;
	const struct mapping *mapping; /* the last one found, which is the likeliest next */
	struct code_address callee;    /* the frame before; no module at the innermost one */
	bool has_caller;
};

static struct module *pseudo_module(struct sampler *sampler, struct module **kept, const char *name)
{
	if (!*kept)
		*kept = module_cache_get(&sampler->modules, name, NULL, NULL);
	return *kept;
}

/* Only unwinding needs the places of a module that is not counted. */
static struct code_address resolve(struct walk *walk, uint64_t address, bool unwinding)
{
	struct sampler *sampler = walk->sampler;
	const struct mapping *mapping = walk->mapping;

	if (!mapping || address < mapping->start || address >= mapping->end)
		mapping = walk->mapping = space_find(walk->space, address);
	if (!mapping)
		return (struct code_address){
			pseudo_module(sampler, &sampler->unknown, MODULE_UNKNOWN), NONE};

	struct module *module = mapping->module;
	const uint64_t offset = address - mapping->start + mapping->offset;

	if (!module->counted && !unwinding)
		return (struct code_address){module, NONE};
	return (struct code_address){
		module, (walk->callee.module ? module_site : module_place)(module, offset)};
}

static void add_frame(struct walk *walk, struct code_address code)
{
	if (walk->mapping)
		count_presence(code);
	if (walk->callee.module) {
		count_call(code, walk->callee, walk->weight, walk->sampler->stacks);
		walk->has_caller = true;
	}
	walk->callee = code;
}

/* The mapping is still that of the callee. */
static void add_caller(struct walk *walk, uint64_t site)
{
	const struct mapping *mapping = walk->mapping;

	if (mapping && site >= mapping->start && site < mapping->end &&
	    count_usual_call(&walk->callee, site - mapping->start + mapping->offset, walk->weight,
			     walk->sampler->stacks))
		walk->has_caller = true;
	else
		add_frame(walk, resolve(walk, site, false));
}

/* Markers divide a chain into contexts. Each starts at an interrupted instruction. */
static void follow_chain(struct walk *walk, struct extent chain, bool in_user)
{
	for (size_t i = 0; i < chain.count; i++) {
		const uint64_t entry = event_word(walk->event, chain, i);

		if (entry == CONTEXT_USER_DEFERRED && i + 1 < chain.count) {
			deferred_add(&walk->sampler->deferred,
				     event_word(walk->event, chain, i + 1), walk->event->tid,
				     walk->weight, false);
			return;
		}
		if (entry >= (uint64_t)PERF_CONTEXT_MAX)
			in_user = entry == (uint64_t)PERF_CONTEXT_USER;
		else if (in_user && walk->callee.module)
			add_caller(walk, entry - 1);
		else if (in_user)
			add_frame(walk, resolve(walk, entry, false));
	}
}

static void unwind(struct walk *walk)
{
	const struct processor *processor = walk->sampler->processor;
	const struct event *event = walk->event;
	const struct stack_snapshot snapshot = {
		.registers = event->record + event->sample.registers.at,
		.register_mask = event->layout->register_mask,
		.register_count = event->sample.registers.count,
		.stack = event->record + event->sample.stack.at,
		.stack_size = event->sample.stack.count,
		.swapped = event->layout->swapped,
	};
	struct unwinder unwinder;

	if (!processor || !unwinder_start(&unwinder, processor, &snapshot)) {
		walk->sampler->not_unwound++;
		return;
	}

	const struct cfi_rule fallback = cfi_rule_of_frame_pointer(processor);
	struct place *place;

	do {
		const struct code_address code = resolve(walk, unwinder.address, true);

		if (!walk->mapping)
			return;
		add_frame(walk, code);
		place = code.place == NONE ? NULL : &code.module->places[code.place];
		if (place && !place->has_rule) {
			place->rule = cfi_rule_at(&code.module->rules, &code.module->binary,
						  processor, place->address);
			place->has_rule = true;
		}
	} while (unwinder_step(&unwinder, place ? &place->rule : &fallback));
}

/* In call-stack mode the hardware keeps just the calls that have not yet returned. */
static void follow_branches(struct walk *walk)
{
	const struct event *event = walk->event;
	const struct extent branches = event->sample.branches;
	const bool stack = event->layout->branch_type & PERF_SAMPLE_BRANCH_CALL_STACK;
	/* The newest branch comes first. With a filter, others may lie between two records. */
	const bool consecutive = event->layout->branch_type & PERF_SAMPLE_BRANCH_ANY;
	struct code_address later = {0};

	for (size_t i = 0; i < branches.count; i++) {
		const size_t word = i * BRANCH_BYTES / 8;
		const struct code_address from =
			resolve(walk, event_word(event, branches, word), false);
		const struct code_address to =
			resolve(walk, event_word(event, branches, word + 1), false);

		if (stack) {
			count_presence(from);
			count_presence(to);
			count_call(from, to, walk->weight, walk->sampler->stacks);
		} else {
			count_branch(from, to, walk->weight);
		}
		if (i && consecutive)
			count_range(to, later, walk->weight);
		later = from;
	}
	walk->has_caller = stack;
	walk->sampler->with_branches += !stack;
}

static struct walk start_walk(struct sampler *sampler, const struct event *event, uint64_t weight)
{
	sampler->stacks++;
	return (struct walk){
		.sampler = sampler,
		.event = event,
		.weight = weight,
		.space = spaces_find(&sampler->spaces, event->pid),
	};
}

static void add_sample(struct sampler *sampler, const struct event *event)
{
	const struct sample *sample = &event->sample;
	const unsigned mode = event->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	const bool in_user =
		mode == PERF_RECORD_MISC_USER || mode == PERF_RECORD_MISC_CPUMODE_UNKNOWN;
	struct walk walk = start_walk(sampler, event, sample->period);

	sampler->samples++;
	count_cost(in_user ? resolve(&walk, sample->ip, false)
			   : (struct code_address){pseudo_module(sampler, &sampler->kernel,
								 MODULE_KERNEL),
						   NONE},
		   sample->period);
	if (sample->branches.count) {
		follow_branches(&walk);
	} else {
		follow_chain(&walk, sample->chain, in_user);
		if (!walk.callee.module && sample->stack.count)
			unwind(&walk);
	}
	sampler->with_stack += walk.has_caller;
}

static void add_deferred_chain(struct sampler *sampler, const struct event *event)
{
	struct walk walk = start_walk(
		sampler, event,
		deferred_take(&sampler->deferred, event->deferred.cookie, event->tid).weight);

	if (walk.weight)
		follow_chain(&walk, event->deferred.chain, true);
	sampler->with_stack += walk.has_caller;
}

static void add_mapping(struct sampler *sampler, const struct event *event)
{
	const struct mmap_event *mmap = &event->mmap;
	char *build_id = build_id_text(event->record + mmap->build_id.at, mmap->build_id.count);
	struct module *module =
		module_cache_get(&sampler->modules, (const char *)event->record + mmap->path.at,
				 build_id, &mmap->identity);

	spaces_map_keeping_moved(
		&sampler->spaces, &sampler->modules, event->pid,
		(struct mapping){mmap->start, mmap->start + mmap->length, mmap->offset, module});
	free(build_id);
}

bool sampler_wants(const struct event *event)
{
	switch (event->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return event->mmap.executable &&
		       (event->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_KERNEL;
	case PERF_RECORD_COMM:
		return event->misc & PERF_RECORD_MISC_COMM_EXEC;
	case PERF_RECORD_FORK:
		return event->pid != event->parent;
	default:
		return event->type == PERF_RECORD_SAMPLE || event->type == PERF_RECORD_LOST ||
		       event->type == RECORD_CALLCHAIN_DEFERRED;
	}
}

void sampler_add(struct sampler *sampler, const struct event *event)
{
	if (!sampler_wants(event))
		return;
	if (event->type == PERF_RECORD_SAMPLE)
		add_sample(sampler, event);
	else if (event->type == RECORD_CALLCHAIN_DEFERRED)
		add_deferred_chain(sampler, event);
	else if (event->type == PERF_RECORD_LOST)
		sampler->lost = count_add(sampler->lost, event->lost);
	/* perf makes up a flagged FORK for each process that was there before it. */
	else if (event->type == PERF_RECORD_FORK && !(event->misc & PERF_RECORD_MISC_FORK_EXEC))
		spaces_fork(&sampler->spaces, event->parent, event->pid);
	else if (event->type == PERF_RECORD_FORK || event->type == PERF_RECORD_COMM)
		spaces_exec(&sampler->spaces, event->pid);
	else
		add_mapping(sampler, event);
}

void sampler_reset(struct sampler *sampler)
{
	deferred_release(&sampler->deferred);
	module_cache_reset(&sampler->modules);
	sampler->samples = sampler->with_stack = sampler->with_branches = sampler->not_unwound = 0;
}

void sampler_release(struct sampler *sampler)
{
	deferred_release(&sampler->deferred);
	spaces_release(&sampler->spaces);
	module_cache_release(&sampler->modules);
}
