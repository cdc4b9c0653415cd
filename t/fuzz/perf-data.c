/* perf.data, through to the unwinder. */
#include "perf.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size >= 8 && (!memcmp(data, "PERFILE2", 8) || !memcmp(data, "2ELIFREP", 8)))
		fuzz_recording(data, size, fuzz_symfs());
	return 0;
}
