/*
 * The file that gperftools writes to CPUPROFILE, in the machine's own words: the header 0, 3, 0,
 * microseconds between samples, 0; for each stack its count, its depth and its addresses; the
 * trailer 0, 1, 0; and then the text of /proc/self/maps.
 */
#include "import/pprof/file.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/binary-search.h"
#include "base/number.h"
#include "base/pair-map.h"
#include "record/procfs.h"

enum {
	HEADER_WORDS = 5,
	PERIOD_WORD = 3,
};

struct words {
	struct input *input;
	size_t size;
	bool big_endian;
};

static bool find_word_format(struct words *words)
{
	size_t length;
	const unsigned char *head = input_peek(words->input, 3 * sizeof(uint64_t), &length);

	for (unsigned format = 0; format < 4; format++) {
		const size_t size = words->size = format & 1 ? 4 : 8;
		const bool big = words->big_endian = format & 2;

		if (length >= 3 * size && load_word(head, size, big) == 0 &&
		    load_word(head + size, size, big) == 3 &&
		    load_word(head + 2 * size, size, big) == 0)
			return true;
	}
	return false;
}

bool pprof_is_gperftools(struct input *input)
{
	return find_word_format(&(struct words){.input = input});
}

static bool next_word(const struct words *words, uint64_t *word)
{
	const unsigned char *bytes = input_take(words->input, words->size);

	*word = bytes ? load_word(bytes, words->size, words->big_endian) : 0;
	return bytes;
}

static uint32_t location_at(struct pprof_file *file, struct map *known, uint64_t address)
{
	uint64_t *position = map_at(known, address, 0);

	if (!*position) {
		GROW(file->locations, file->location_capacity, file->location_count + 1);
		file->locations[file->location_count] =
			(struct pprof_location){.address = address, .mapping = NONE};
		*position = ++file->location_count;
	}
	return (uint32_t)(*position - 1);
}

/* False if the input ends before the trailer. */
static bool read_stacks(struct pprof_file *file, const struct words *words, uint64_t sample_weight)
{
	struct map known = {0};
	uint64_t count, depth, address, weight;
	bool ok;

	while ((ok = next_word(words, &count) && next_word(words, &depth)) && count) {
		const size_t first = file->step_count;

		/* A caller is given by its return address, which is one past the call. */
		for (uint64_t i = 0; i < depth && next_word(words, &address); i++)
			pprof_add_step(file, location_at(file, &known, address - (i > 0)));
		if (__builtin_mul_overflow(count, sample_weight, &weight))
			weight = count_saturate();
		pprof_end_stack(file, first, weight, count);
	}
	map_release(&known);
	return ok && next_word(words, &address);
}

static void read_mappings(struct pprof_file *file, struct input *input)
{
	size_t length;
	char *text = xstrdup((const char *)input_peek(input, SIZE_MAX, &length));
	struct code_ranges code;

	code_ranges_parse(&code, text);
	file->mapping_count = code.count;
	GROW(file->mappings, file->mapping_capacity, code.count);
	for (size_t i = 0; i < code.count; i++) {
		const struct code_range *range = &code.ranges[i];

		file->mappings[i] = (struct pprof_mapping){
			range->start, range->offset,
			pprof_intern(file, *range->path ? range->path : "[anonymous]"),
			pprof_intern(file, "")};
	}
	for (size_t i = 0; i < file->location_count; i++) {
		struct pprof_location *location = &file->locations[i];
		const size_t below =
			SEARCH_UP_TO(code.ranges, code.count, start, location->address);

		if (below && location->address < code.ranges[below - 1].end)
			location->mapping = (uint32_t)(below - 1);
	}
	code_ranges_release(&code);
	free(text);
}

bool pprof_read_gperftools(struct pprof_file *file, struct input *input, const char *event,
			   struct error *error)
{
	/* pprof gives these two events to such a file, the second in nanoseconds. */
	const name_id events[] = {pprof_intern(file, "samples"), pprof_intern(file, "cpu")};
	const uint32_t chosen =
		pprof_choose_event(file, events, COUNT_OF(events), events[1], event, error);
	struct words words = {.input = input};
	uint64_t header[HEADER_WORDS];

	if (chosen == NONE)
		return false;
	find_word_format(&words);
	for (size_t i = 0; i < HEADER_WORDS; i++)
		next_word(&words, &header[i]);
	if (header[PERIOD_WORD] > UINT32_MAX)
		return input_fail_at(input, PERIOD_WORD * words.size, error,
				     "the time between samples is over an hour");
	if (!read_stacks(file, &words, chosen ? 1000 * header[PERIOD_WORD] : 1))
		return input_fail_at(input, input_offset(input), error,
				     "cut short; gperftools ends the file only when the program "
				     "exits or calls ProfilerStop");
	read_mappings(file, input);
	return input_ok(input, error);
}
