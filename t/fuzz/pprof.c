/* pprof's protobuf and gperftools' CPU profiles. */
#include "import/pprof/pprof.h"
#include "converter.h"

static bool convert(struct profile *profile, struct input *input, const char *binary,
		    struct error *error)
{
	return pprof_convert(&(struct pprof_options){.binary = binary}, input, profile, error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return fuzz_converter(convert, data, size);
}
