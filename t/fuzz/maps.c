#include "base/alloc.h"
#include "fuzz.h"
#include "record/procfs.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = xstrndup((const char *)data, size);
	struct code_ranges code;

	code_ranges_parse(&code, text);
	code_ranges_release(&code);
	free(text);
	return 0;
}
