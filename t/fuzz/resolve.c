/* Unresolved profiles, against a program with debug information that resolve.sh builds. */
#include <libgen.h>

#include "base/alloc.h"
#include "converter.h"
#include "merge/merge.h"
#include "resolve/resolve.h"

static const struct binary *program(void)
{
	static struct binary binary;

	if (!binary.elf) {
		struct error error = {0};
		char *self = realpath("/proc/self/exe", NULL);
		char *path = xasprintf("%s/../resolve.elf", dirname(self));

		if (!binary_open(&binary, path, &error))
			abort();
		free(path);
		free(self);
	}
	return &binary;
}

static void add_to_itself(const struct profile *given)
{
	struct error error = {0};
	struct merge merge;

	merge_init(&merge, MERGE_SUM, given->names);
	if (merge_add(&merge, given, 1, "first", &error) &&
	    merge_add(&merge, given, 1, "second", &error))
		merge_finish(&merge, &error);
	merge_release(&merge);
	error_release(&error);
}

static bool convert(struct profile *profile, struct input *input, const char *binary,
		    struct error *error)
{
	struct profile given;

	(void)binary;
	profile_init(&given, profile->names);
	given.may_be_unresolved = true;

	const bool read = profile_read(&given, input, error);
	const bool ok = read && resolve_with_binary(profile, &given, program(),
						    given.frame_count % 2, error);

	if (read)
		add_to_itself(&given);
	profile_release(&given);
	return ok;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return fuzz_converter(convert, data, size);
}
