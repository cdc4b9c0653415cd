#include "link/depfile.h"

#include <string.h>

#include "base/output.h"
#include "base/paths.h"

static void write_for_make(const char *path, FILE *stream)
{
	for (; *path; path++) {
		if (*path == '$')
			putc('$', stream);
		else if (*path == ' ' || *path == '#')
			putc('\\', stream);
		putc(*path, stream);
	}
}

static void write_replaced(const char *text, const char *scratch, const char *source, FILE *stream)
{
	for (const char *at; (at = strstr(text, scratch));) {
		fwrite(text, 1, (size_t)(at - text), stream);
		write_for_make(source, stream);
		text = at + strlen(scratch);
		text += strcspn(text, " :\n");
	}
	fputs(text, stream);
}

bool depfile_replace(const char *path, const char *scratch, const char *source, struct error *error)
{
	struct buffer rules = {0};
	struct output output;
	bool ok = true;

	if (file_read(path, &rules) && strstr(rules.text, scratch) &&
	    (ok = output_open(&output, path, error))) {
		write_replaced(rules.text, scratch, source, output.stream);
		ok = output_commit(&output, error);
	}
	buffer_release(&rules);
	return ok;
}

static void write_added(const char *text, const struct string_list *prerequisites, FILE *stream)
{
	const char *end = strchrnul(text, '\n');

	while (*end && end > text && end[-1] == '\\')
		end = strchrnul(end + 1, '\n');
	fwrite(text, 1, (size_t)(end - text), stream);
	for (size_t i = 0; i < prerequisites->count; i++) {
		fputs(" \\\n ", stream);
		write_for_make(prerequisites->items[i], stream);
	}
	fputs(*end ? end : "\n", stream);
	for (size_t i = 0; i < prerequisites->count; i++) {
		write_for_make(prerequisites->items[i], stream);
		fputs(":\n", stream);
	}
}

bool depfile_add(const char *path, const struct string_list *prerequisites, struct error *error)
{
	struct buffer rules = {0};
	struct output output;
	bool ok = true;

	if (prerequisites->count && file_read(path, &rules) && rules.length &&
	    (ok = output_open_file(&output, path, error))) {
		write_added(rules.text, prerequisites, output.stream);
		ok = output_commit(&output, error);
	}
	buffer_release(&rules);
	return ok;
}
