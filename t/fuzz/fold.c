/* Folded stacks, and the spellings of their names. */
#include "import/fold/fold.h"
#include "base/alloc.h"
#include "converter.h"
#include "import/common/name-lookup.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *name = xstrndup((const char *)data, size);

	/* Not mangled, so that our own code is tried and not libiberty. */
	if (*name != '_')
		name_matches_symbol(name, name);
	free(name);
	return fuzz_converter(fold_read, data, size);
}
