#include "base/uint128.h"

#include "base/number.h"

#ifdef __SIZEOF_INT128__

uint64_t count_divide(uint128 dividend, uint128 divisor)
{
	if (!dividend)
		return 0;
	if (dividend >> 64 >= divisor)
		return count_saturate();

	/* Most counts are small, and 64-bit division is much the quicker. */
	const uint64_t quotient = (dividend | divisor) >> 64
					  ? (uint64_t)(dividend / divisor)
					  : (uint64_t)dividend / (uint64_t)divisor;
	const uint128 rest = dividend - quotient * divisor;

	return count_add(quotient, !quotient || rest >= divisor - rest);
}

#else

enum {
	LIMBS = 128 / GMP_LIMB_BITS
};

uint128 uint128_of(uint64_t value)
{
	uint128 result = {{0}};

	for (int i = 0; i < LIMBS / 2; i++)
		result.limbs[i] = (mp_limb_t)(value >> i * GMP_LIMB_BITS);
	return result;
}

uint128 uint128_add(uint128 a, uint128 b)
{
	mpn_add_n(a.limbs, a.limbs, b.limbs, LIMBS);
	return a;
}

uint128 uint128_subtract(uint128 a, uint128 b)
{
	mpn_sub_n(a.limbs, a.limbs, b.limbs, LIMBS);
	return a;
}

uint128 uint128_product(uint64_t a, uint64_t b)
{
	uint128 result;

	mpn_mul_n(result.limbs, uint128_of(a).limbs, uint128_of(b).limbs, LIMBS / 2);
	return result;
}

uint64_t count_divide(uint128 dividend, uint128 divisor)
{
	uint128 quotient = {{0}}, rest = {{0}};
	uint64_t count = 0;
	mp_size_t length = LIMBS;

	if (uint128_is_zero(dividend))
		return 0;
	/* GMP wants a divisor without leading zeros. */
	while (length && !divisor.limbs[length - 1])
		length--;
	if (length)
		mpn_tdiv_qr(quotient.limbs, rest.limbs, 0, dividend.limbs, LIMBS, divisor.limbs,
			    length);
	if (!length || !mpn_zero_p(quotient.limbs + LIMBS / 2, LIMBS / 2))
		return count_saturate();
	for (int i = 0; i < LIMBS / 2; i++)
		count |= (uint64_t)quotient.limbs[i] << i * GMP_LIMB_BITS;
	return count_add(count, !count || mpn_cmp(rest.limbs, uint128_subtract(divisor, rest).limbs,
						  LIMBS) >= 0);
}

#endif
