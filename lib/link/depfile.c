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
