/*
 * 128-bit integers, for exact sums of products. They are the compiler's own where it has them,
 * and GMP's on 32-bit hosts. Zeroed memory is 0.
 */
#ifndef BASE_UINT128_H
#define BASE_UINT128_H

#include <stdint.h>

#ifdef __SIZEOF_INT128__

/* The usual alignment of 16 would pad the tables of a merge. */
__extension__ typedef unsigned __int128 uint128 __attribute__((aligned(8)));

#define uint128_of(value) ((uint128)(value))
#define uint128_add(a, b) ((a) + (b))
#define uint128_subtract(a, b) ((a) - (b))
#define uint128_product(a, b) (uint128_of(a) * (b))
#define uint128_is_zero(value) ((value) == 0)

#else

#include <gmp.h>

typedef struct {
	mp_limb_t limbs[128 / GMP_LIMB_BITS];
} uint128;

uint128 uint128_of(uint64_t value);
uint128 uint128_add(uint128 a, uint128 b);
uint128 uint128_subtract(uint128 a, uint128 b);
uint128 uint128_product(uint64_t a, uint64_t b);
#define uint128_is_zero(value) mpn_zero_p((value).limbs, 128 / GMP_LIMB_BITS)

#endif

/* Rounded to nearest, but never from non-zero to 0; saturates. Only 0 may be divided by 0. */
uint64_t count_divide(uint128 dividend, uint128 divisor);

/* count * numerator / denominator, rounded as count_divide does. */
static inline uint64_t count_scale(uint64_t count, uint64_t numerator, uint64_t denominator)
{
	return count_divide(uint128_product(count, numerator), uint128_of(denominator));
}

#endif
