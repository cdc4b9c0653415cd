/* A response file: its words survive being written again, and can be read as a link line. */
#include <string.h>

#include "fuzz.h"
#include "link/command-line.h"
#include "link/linker.h"

static void check_rewriting(const struct string_list *words)
{
	struct string_list again = {0};
	char *text;
	size_t length;
	FILE *stream = open_memstream(&text, &length);

	response_write(words, stream);
	fclose(stream);
	response_parse(&again, text);
	if (again.count != words->count)
		abort();
	for (size_t i = 0; i < words->count; i++)
		if (strcmp(again.items[i], words->items[i]) != 0)
			abort();
	string_list_release(&again);
	free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);
	struct settings settings = {0};
	struct link_line line = {0};
	struct error error = {0};
	struct string_list words = {0};
	enum order_format format;

	response_parse(&words, text);
	check_rewriting(&words);
	/* The fuzzer is not to name files on this machine. */
	for (size_t i = 0; i < words.count; i++)
		if (*words.items[i] == '@')
			*words.items[i] = '_';
	if (words.count && link_line_parse(&line, &settings, words.items, &error)) {
		if (line.trial.count > line.arguments.count || line.arguments.count > words.count)
			abort();
		link_line_is_probe(&line);
	}
	linker_format_of_banner(text, &format);
	link_line_release(&line);
	string_list_release(&words);
	error_release(&error);
	free(text);
	return 0;
}
