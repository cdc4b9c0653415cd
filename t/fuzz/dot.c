/* DOT graphs, in every dialect. */
#include "import/dot/dot.h"
#include "converter.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return fuzz_converter(dot_read, data, size);
}
