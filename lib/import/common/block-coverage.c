#include "import/common/block-coverage.h"

#include "import/common/inlined-functions.h"

void block_coverage_to_profile(const struct covered_block *blocks, size_t count,
			       const struct binary *binary, bool lines, struct profile *profile)
{
	(void)lines;
	profile_add_inlined_functions(profile, binary, blocks, count);
}
