/* What a lookup reads: aliases, and the first three words as versions and as names of binaries. */
#include <string.h>

#include "base/alloc.h"
#include "database/installed-name.h"
#include "database/series.h"
#include "database/version.h"
#include "fuzz.h"

static int order(const char *a, const char *b)
{
	const int result = version_compare(a, b);

	return COMPARE(result, 0);
}

static void check_versions(const char *a, const char *b, const char *c)
{
	if (order(a, a) != 0 || order(a, b) != -order(b, a) ||
	    (order(a, b) == order(b, c) && order(a, c) != order(a, b)))
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input *input = input_from_memory("aliases", data, size);
	char *text = strndup((const char *)data, size);
	struct string_list words = {0}, binaries = {0};
	struct error error = {0};

	string_list_split(&words, text, " \n");
	if (words.count >= 3) {
		check_versions(words.items[0], words.items[1], words.items[2]);
		installed_name_likeness(words.items[1], words.items[2]);
		free(series_drop_from_path(words.items[0]));
		installed_name_is_variant_of_directory(words.items[1], words.items[2]);
	}
	installed_name_read_aliases(input, "binutils", "ld-new", &binaries, &error);
	string_list_release(&binaries);
	string_list_release(&words);
	error_release(&error);
	input_close(input);
	free(text);
	return 0;
}
