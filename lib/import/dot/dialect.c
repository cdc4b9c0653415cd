#include "import/dot/dialect.h"

#include <limits.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "import/common/name-lookup.h"

static void decode(struct buffer *text, const char *escaped)
{
	buffer_reset(text);
	for (const char *at = escaped; *at;) {
		const size_t plain = strcspn(at, "\\");

		buffer_add(text, at, plain);
		at += plain;
		if (*at && *++at) {
			buffer_add(text, strchr("nlr", *at) ? "\n" : at, 1);
			at++;
		}
	}
}

static void label_read(struct label *label, const char *escaped)
{
	char *rest;

	decode(&label->text, escaped);
	label->count = 0;
	for (char *line = strtok_r(label->text.text, "\n", &rest); line;
	     line = strtok_r(NULL, "\n", &rest)) {
		GROW(label->lines, label->capacity, label->count + 1);
		label->lines[label->count] = skip_blanks(line);
		label->count += *label->lines[label->count] != '\0';
	}
}

void label_release(struct label *label)
{
	buffer_release(&label->text);
	free(label->lines);
}

const struct label *dot_reader_label(struct dot_reader *reader,
				     const struct dot_attributes *attributes,
				     enum dot_attribute which)
{
	label_read(&reader->label, dot_text(reader->graph, attributes->values[which]));
	return &reader->label;
}

struct name_counts_function *dot_reader_add_function(struct dot_reader *reader, size_t node,
						     const char *module, const char *name,
						     size_t length)
{
	struct name_counts *counts = reader->counts;
	const char *path = module && *module ? module : UNKNOWN_MODULE;
	const uint32_t function = name_counts_function(
		counts, names_intern(&counts->modules, path, strnlen(path, PATH_MAX)),
		names_intern(&counts->names, name, name_length_without_offset(name, length)));

	reader->functions[node] = function;
	counts->functions[function].ran = true;
	return &counts->functions[function];
}

void dot_reader_add_call(struct dot_reader *reader, const struct dot_edge *edge, uint64_t count)
{
	const uint32_t caller = reader->functions[edge->from];
	const uint32_t callee = reader->functions[edge->to];

	if (caller != NONE && callee != NONE)
		map_add(&reader->counts->calls, caller, callee, count ? count : 1);
}

bool id_is_numbered(const char *id, const char *prefix)
{
	const char *digits = after_prefix(id, prefix);

	return digits && *digits && !digits[strspn(digits, "0123456789")];
}
