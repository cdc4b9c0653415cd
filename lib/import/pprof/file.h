/* The stacks in a file that pprof reads, with the values of one event. */
#ifndef IMPORT_PPROF_FILE_H
#define IMPORT_PPROF_FILE_H

#include "base/input.h"
#include "base/names.h"

struct pprof_mapping {
	uint64_t start, offset;
	name_id path, build_id; /* either may be the empty string */
};

struct pprof_line {
	name_id function;
	uint64_t number, declared_at; /* 0 if unknown */
};

struct pprof_location {
	uint64_t address;
	uint32_t mapping; /* a position in mappings, or NONE */
	/* In lines: the innermost inlined function first, and the real one last. */
	size_t first_line, line_count;
};

struct pprof_stack {
	uint64_t weight, samples;
	size_t first_step, depth; /* in steps: the leaf first; never empty */
};

/* Starts zeroed. */
struct pprof_file {
	const char *input; /* its name, borrowed */
	const char *event;
	struct names names;
	struct pprof_mapping *mappings;
	struct pprof_line *lines;
	struct pprof_location *locations;
	struct pprof_stack *stacks;
	uint32_t *steps; /* positions in locations */
	size_t mapping_count, line_count, location_count, stack_count, step_count;
	size_t mapping_capacity, line_capacity, location_capacity, stack_capacity, step_capacity;
};

/* Reads either format. A NULL event is the file's default. Release it even after a failure. */
bool pprof_file_read(struct pprof_file *file, struct input *input, const char *event,
		     struct error *error);
void pprof_file_release(struct pprof_file *file);

/*
 * For the readers of the two formats.
 */

bool pprof_read_protobuf(struct pprof_file *file, struct input *input, const char *event,
			 struct error *error);
bool pprof_is_gperftools(struct input *input);
bool pprof_read_gperftools(struct pprof_file *file, struct input *input, const char *event,
			   struct error *error);

name_id pprof_intern(struct pprof_file *file, const char *text);
/* Sets the file's event and returns its position among those given; NONE on failure. */
uint32_t pprof_choose_event(struct pprof_file *file, const name_id *events, size_t count,
			    name_id usual, const char *wanted, struct error *error);
void pprof_add_step(struct pprof_file *file, uint32_t location);
/* Makes a stack of the steps from that position on, or drops them if it would have no weight. */
void pprof_end_stack(struct pprof_file *file, size_t first_step, uint64_t weight, uint64_t samples);

#endif
