#include "import/pprof/file.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/text.h"

enum {
	EVENTS_IN_A_MESSAGE = 8
};

name_id pprof_intern(struct pprof_file *file, const char *text)
{
	return names_intern(&file->names, text, strlen(text));
}

uint32_t pprof_choose_event(struct pprof_file *file, const name_id *events, size_t count,
			    name_id usual, const char *wanted, struct error *error)
{
	const name_id event = wanted ? pprof_intern(file, wanted) : usual;
	struct buffer list = {0};
	uint32_t chosen = NONE;

	file->event = names_text(&file->names, event);
	for (size_t i = 0; i < count; i++) {
		if (events[i] == event)
			chosen = (uint32_t)i;
		if (i < EVENTS_IN_A_MESSAGE)
			buffer_printf(&list, " %.80s", names_text(&file->names, events[i]));
	}
	if (chosen == NONE)
		error_set(error, STATUS_BAD_INPUT, "%s: no event %.80s; it has%s", file->input,
			  file->event, list.text);
	else if (!wanted && !equal(file->event, "cpu") && !equal(file->event, "samples"))
		diag_warn("%s: taking %.80s of the events%s; --event chooses", file->input,
			  file->event, list.text);
	buffer_release(&list);
	return chosen;
}

void pprof_add_step(struct pprof_file *file, uint32_t location)
{
	GROW(file->steps, file->step_capacity, file->step_count + 1);
	file->steps[file->step_count++] = location;
}

void pprof_end_stack(struct pprof_file *file, size_t first_step, uint64_t weight, uint64_t samples)
{
	if (!weight || first_step == file->step_count) {
		file->step_count = first_step;
		return;
	}
	GROW(file->stacks, file->stack_capacity, file->stack_count + 1);
	file->stacks[file->stack_count++] =
		(struct pprof_stack){weight, samples, first_step, file->step_count - first_step};
}

bool pprof_file_read(struct pprof_file *file, struct input *input, const char *event,
		     struct error *error)
{
	file->input = input_name(input);
	if (!(pprof_is_gperftools(input) ? pprof_read_gperftools
					 : pprof_read_protobuf)(file, input, event, error))
		return false;
	return file->stack_count ||
	       fail(error, "%s: it has no samples of %.80s; profile a longer run", file->input,
		    file->event);
}

void pprof_file_release(struct pprof_file *file)
{
	names_release(&file->names);
	free(file->mappings);
	free(file->lines);
	free(file->locations);
	free(file->stacks);
	free(file->steps);
}
