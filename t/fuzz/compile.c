/* A profile, converted for each compiler: what clang is given can be read back. */
#include "compile/line-counts.h"
#include "fuzz.h"
#include "profile/read.h"

static void check_readable(struct names *names, const char *text, size_t length)
{
	struct input *input = input_from_memory("converted", text, length);
	struct error error = {0};
	struct profile again;

	profile_init(&again, names);
	if (!profile_read(&again, input, &error))
		abort();
	profile_release(&again);
	input_close(input);
}

static void convert(const struct profile *profile, const struct dialect *dialect, bool stale)
{
	struct line_counts counts;
	struct error error = {0};
	char *text;
	size_t length;

	line_counts_init(&counts, profile->names, dialect, stale);
	if (line_counts_add(&counts, profile, &error) && counts.sum.frame_count) {
		FILE *stream = open_memstream(&text, &length);

		line_counts_write(&counts, stream);
		fclose(stream);
		if (dialect->family == FAMILY_CLANG)
			check_readable(profile->names, text, length);
		free(text);
	}
	line_counts_release(&counts);
	error_release(&error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input *input = input_from_memory("fuzz", data, size);
	struct names names = {0};
	struct error error = {0};
	struct profile profile;

	profile_init(&profile, &names);
	if (profile_read(&profile, input, &error)) {
		meta_set_string(&profile.meta, "coverage", "blocks");
		meta_set_complete(&profile.meta, true);
		convert(&profile, dialect_find(FAMILY_CLANG, 22), size % 2);
		convert(&profile, dialect_find(FAMILY_GCC, 16), size % 2);
	}
	profile_release(&profile);
	names_release(&names);
	error_release(&error);
	input_close(input);
	return 0;
}
