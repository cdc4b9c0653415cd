#include "link/predicted-output.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "binary/symbol-table.h"
#include "link/inputs.h"
#include "link/symbol-resolution.h"

/* The address of each section; 0 unless it is code that the output keeps. */
static uint64_t *assign_addresses(const struct resolution *resolution, uint64_t *end)
{
	const struct input_objects *objects = resolution->objects;
	uint64_t *addresses = xcalloc(objects->section_count, sizeof *addresses);

	*end = 1;
	for (size_t i = 0; i < objects->section_count; i++) {
		if (!resolution->kept[i] || !objects->sections[i].is_code)
			continue;
		addresses[i] = *end;
		/* The gap keeps an empty function from passing for an alias of the next. */
		*end += (uint64_t)objects->sections[i].size + 1;
	}
	return addresses;
}

static void add_symbols(struct binary *output, const struct resolution *resolution,
			const uint64_t *addresses)
{
	const struct input_objects *objects = resolution->objects;

	for (size_t i = 0; i < objects->symbol_count; i++) {
		const struct input_symbol *symbol = &objects->symbols[i];

		if (symbol->name != NONE && symbol->section != NONE && addresses[symbol->section] &&
		    resolution_find(resolution, i) == symbol)
			symbols_add(
				output, names_text(&objects->names, symbol->name),
				&(GElf_Sym){.st_info = symbol->info,
					    .st_shndx = SHN_XINDEX,
					    .st_value = addresses[symbol->section] + symbol->value,
					    .st_size = symbol->size});
	}
}

/* Where a reference branches to, or 0. A call of an ifunc does not go to its symbol. */
static uint64_t target_of(const struct resolution *resolution, const uint64_t *addresses,
			  const struct input_reference *reference)
{
	const struct input_symbol *callee =
		reference->call_site == NONE ? NULL
					     : resolution_find(resolution, reference->symbol);

	return callee && addresses[callee->section] && GELF_ST_TYPE(callee->info) != STT_GNU_IFUNC
		       ? addresses[callee->section] + callee->value
		       : 0;
}

/* Compilers write relocations in the order of their sites, so one pass divides them by function. */
static void add_calls(struct prediction *prediction, const struct resolution *resolution,
		      const uint64_t *addresses)
{
	const struct input_objects *objects = resolution->objects;
	const struct binary *output = &prediction->output;
	size_t count = 0, started = 0;

	prediction->targets = xcalloc(objects->reference_count, sizeof *prediction->targets);
	for (size_t i = 0; i < objects->section_count; i++) {
		const struct input_section *section = &objects->sections[i];

		for (size_t j = 0; addresses[i] && j < section->reference_count; j++) {
			const struct input_reference *reference =
				&objects->references[section->first_reference + j];
			const uint64_t target = target_of(resolution, addresses, reference);

			if (!target)
				continue;
			while (started < output->function_count &&
			       output->functions[started].address <=
				       addresses[i] + reference->call_site)
				prediction->first_targets[started++] = count;
			prediction->targets[count++] = target;
		}
	}
	while (started <= output->function_count)
		prediction->first_targets[started++] = count;
}

static size_t find_targets(void *data, const struct symbol *function, const uint64_t **targets)
{
	const struct prediction *prediction = data;
	const size_t *first = &prediction->first_targets[function - prediction->output.functions];

	*targets = prediction->targets + first[0];
	return first[1] - first[0];
}

/* Takes over the objects' names. */
static void make_output(struct prediction *prediction, struct input_objects *objects)
{
	struct binary *output = &prediction->output;
	struct resolution resolution;
	uint64_t end;

	resolution_init(&resolution, objects, prediction->line, prediction->files);

	uint64_t *addresses = assign_addresses(&resolution, &end);

	add_symbols(output, &resolution, addresses);
	symbols_finish_below(output, end);
	prediction->first_targets = xcalloc(output->function_count + 1, sizeof(size_t));
	add_calls(prediction, &resolution, addresses);
	output->find_targets = objects->has_calls ? find_targets : NULL;
	output->linker_data = prediction;
	prediction->names = objects->names;
	objects->names = (struct names){0};
	free(addresses);
	resolution_release(&resolution);
}

static void *predict(void *argument)
{
	struct prediction *prediction = argument;
	const struct string_list *files = prediction->files;
	struct input_objects objects = {0};
	struct string_list whole = {0};

	inputs_list(prediction->line, &prediction->line->whole_archives, &whole);
	string_list_sort(&whole);
	for (size_t i = 0; i < files->count && !objects.incomplete; i++)
		input_objects_add_file(&objects, files->items[i],
				       string_list_has(&whole, files->items[i]));
	if (!objects.incomplete)
		make_output(prediction, &objects);
	sem_post(&prediction->ready);
	input_objects_release(&objects);
	string_list_release(&whole);
	return NULL;
}

void prediction_start(struct prediction *prediction, const struct link_line *line,
		      const struct string_list *files)
{
	if (prediction->line)
		return;
	prediction->line = line;
	prediction->files = files;
	sem_init(&prediction->ready, 0, 0);
	prediction->pending = true;
	prediction->has_thread =
		pthread_create(&prediction->thread, NULL, predict, prediction) == 0;
	/* The order must not depend on whether a thread was to be had. */
	if (!prediction->has_thread)
		predict(prediction);
}

const struct binary *prediction_wait(struct prediction *prediction)
{
	while (prediction->pending)
		prediction->pending = sem_wait(&prediction->ready) != 0;
	return prediction->output.function_count ? &prediction->output : NULL;
}

void prediction_release(struct prediction *prediction)
{
	if (prediction->has_thread)
		pthread_join(prediction->thread, NULL);
	if (prediction->line)
		sem_destroy(&prediction->ready);
	symbols_release(&prediction->output);
	names_release(&prediction->names);
	free(prediction->targets);
	free(prediction->first_targets);
	*prediction = (struct prediction){0};
}
