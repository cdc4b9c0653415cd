/* Reads "A B C D" lines, and prints (A * B + C) / (C * D + 1), then A * B / D, as a merge would. */
#include <inttypes.h>
#include <stdio.h>

#include "base/number.h"

int main(void)
{
	for (uint64_t a, b, c, d;
	     scanf("%" SCNu64 "%" SCNu64 "%" SCNu64 "%" SCNu64, &a, &b, &c, &d) == 4;)
		printf("%" PRIu64 " %" PRIu64 "\n",
		       count_divide(uint128_add(uint128_product(a, b), uint128_of(c)),
				    uint128_add(uint128_product(c, d), uint128_of(1))),
		       count_scale(a, b, d));
	return 0;
}
