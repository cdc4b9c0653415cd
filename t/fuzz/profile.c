/* The common format: whatever is read is written, reads back the same, and can be flattened. */
#include <string.h>

#include "fuzz.h"
#include "profile/graph.h"
#include "profile/read.h"
#include "profile/write.h"

/* NULL if the text is refused. */
static char *rewrite(const void *text, size_t length, size_t *written)
{
	struct input *input = input_from_memory("input", text, length);
	struct error error = {0};
	struct names names = {0};
	struct profile profile;
	struct graph graph;
	char *result = NULL;

	profile_init(&profile, &names);
	if (profile_read(&profile, input, &error)) {
		FILE *stream = open_memstream(&result, written);

		profile_write(&profile, stream);
		fclose(stream);
		graph_init(&graph, &profile);
		graph_release(&graph);
	}
	profile_release(&profile);
	names_release(&names);
	error_release(&error);
	input_close(input);
	return result;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	size_t first_length, second_length;
	char *first = rewrite(data, size, &first_length);
	char *second = first ? rewrite(first, first_length, &second_length) : NULL;

	if (first && (!second || strcmp(first, second) != 0))
		abort();
	free(first);
	free(second);
	return 0;
}
