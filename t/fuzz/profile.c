/* The common format: whatever is read is written, reads back the same, merges and orders. */
#include <string.h>

#include "fuzz.h"
#include "merge/merge.h"
#include "order/linker-formats.h"
#include "profile/read.h"
#include "profile/write.h"

static void use(const struct profile *profile)
{
	struct error error = {0};
	struct order order;
	struct merge merge;

	order_init(&order, profile, NULL);
	for (enum order_format format = FORMAT_SYMBOLS; format <= FORMAT_OLD_LD_SCRIPT; format++)
		order_write(&order, format, fuzz_sink());
	order_release(&order);
	for (enum merge_mode mode = MERGE_CONSENSUS; mode <= MERGE_SUM; mode++) {
		merge_init(&merge, mode, profile->names);
		if (merge_add(&merge, profile, meta_weight(&profile->meta), "first", &error) &&
		    merge_add(&merge, profile, 1, "second", &error) && merge_finish(&merge, &error))
			profile_write(&merge.result, fuzz_sink());
		merge_release(&merge);
	}
	error_release(&error);
}

/* NULL if the text is refused. */
static char *rewrite(const void *text, size_t length, size_t *written)
{
	struct input *input = input_from_memory("input", text, length);
	struct error error = {0};
	struct names names = {0};
	struct profile profile;
	char *result = NULL;

	profile_init(&profile, &names);
	if (profile_read(&profile, input, &error)) {
		FILE *stream = open_memstream(&result, written);

		profile_write(&profile, stream);
		fclose(stream);
		use(&profile);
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
