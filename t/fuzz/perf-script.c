/* The text of perf script, by names alone or against a binary. */
#include "perf.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	fuzz_recording(data, size, size % 2 ? fuzz_symfs() : NULL);
	return 0;
}
