/*
 * Which functions of a module were entered, in each run and over all runs. A run lasts from an
 * exec to the exit of the last process that was forked without another.
 */
#ifndef RECORD_COVERAGE_H
#define RECORD_COVERAGE_H

#include "import/common/block-coverage.h"
#include "record/block-coverage.h"
#include "record/static-callees.h"
#include "sampling/module.h"

struct function_coverage {
	uint64_t runs;	   /* that entered the function */
	uint64_t rank_sum; /* over those runs, of its place in first-call order, in millionths */
};

struct coverage {
	uint64_t *addresses; /* that get a breakpoint when the module is mapped; ascending */
	size_t address_count;
	uint64_t runs, sampled_runs;	     /* with breakpoints in the module, and with samples */
	bool partial;			     /* some of its code ran without breakpoints */
	const char *partial_reason;	     /* why, if the user is to be told; or NULL */
	bool has_doubtful_labels;	     /* see record/asm-labels.h */
	bool unresolved;		     /* its functions are from record/function-bounds.h */
	bool has_unknown_code;		     /* and some of its code is in none of them */
	bool counts;			     /* its profile is to hold how often lines ran */
	struct function_coverage *functions; /* for each of binary.functions */
	struct map first_calls;		     /* the addresses of a call site and its callee */
	struct static_callees callees;
	struct block_coverage blocks;
	bool entered;	 /* some run, which may not have ended, has entered a function */
	uint64_t pieces; /* see record/pieces.h */
	bool changed;	 /* since the last of them */
};

/* The functions of one module that one run has entered. */
struct run_coverage {
	struct module *module;
	bool *entered;	 /* for each of binary.functions */
	uint32_t *order; /* of the first calls */
	size_t count, capacity;
	struct run_blocks blocks;
	struct map hits; /* the link-time addresses of the breakpoints that were hit, in order */
	struct run_coverage *next;
};

struct run {
	size_t holders;
	struct run_coverage *coverages;
};

/* Chooses where the binary gets breakpoints, which may turn some of its labels into functions. */
struct coverage *coverage_new(struct binary *binary, enum block_mode blocks);
/* Notes that code runs without breakpoints. The reason is a constant. Either may be NULL. */
void coverage_mark_partial(struct coverage *coverage, const char *reason);
/*
 * The blocks that ran and those that are known not to have, by address, for the caller to free.
 * Call it once the runs have ended. BLOCKS_INLINED knows of none that did not run, but lists so
 * an unseen one before one that ran, lest a point between them be credited: take no lines from it.
 */
struct covered_block *coverage_blocks(const struct coverage *coverage, size_t *count);
void coverage_free(struct coverage *coverage);

struct run *run_new(void);
struct run *run_hold(struct run *run);
/* When the last holder lets go, the run is added to the coverage of its modules. */
void run_drop(struct run *run);

/* The result lasts as long as the run. */
struct run_coverage *run_coverage(struct run *run, struct module *module);
/* For the run's first entry to a function. The site is 0 if the caller is unknown. */
void run_coverage_enter(struct run_coverage *covered, size_t function, uint64_t site);

#endif
