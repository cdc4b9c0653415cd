/* Callgrind's format, with addresses, and with the first event or a derived one. */
#include "import/callgrind/callgrind.h"
#include "converter.h"

static bool convert(const char *event, struct profile *profile, struct input *input,
		    struct error *error)
{
	struct callgrind run = {.wanted_event = event, .wants_addresses = true};
	const bool ok = callgrind_read(&run, input, error) &&
			callgrind_to_profile(&run, NULL, profile, error);

	callgrind_release(&run);
	return ok;
}

static bool convert_first(struct profile *profile, struct input *input, const char *binary,
			  struct error *error)
{
	(void)binary;
	return convert(NULL, profile, input, error);
}

static bool convert_derived(struct profile *profile, struct input *input, const char *binary,
			    struct error *error)
{
	(void)binary;
	return convert("Cycles", profile, input, error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	fuzz_converter(convert_first, data, size);
	return fuzz_converter(convert_derived, data, size);
}
