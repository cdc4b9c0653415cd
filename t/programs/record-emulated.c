/*
 * Repeats computations that use many kinds of instruction, and compares each result with the one
 * that the processor gave at first. The recorder's emulator calls wrong() if it gets another.
 */
#include <math.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noipa))

enum {
	SEEDS = 97
};

static volatile uint64_t sink;
static _Thread_local uint64_t own;

static APART uint64_t integers(uint64_t x)
{
	static _Atomic uint32_t shared;
	const int64_t negative = -(int64_t)(x >> 1);
	const unsigned __int128 wide =
		(unsigned __int128)x * (x + 7) + (((unsigned __int128)x << 64) | ~x);
	uint32_t expected = (uint32_t)x & ~1u;
	int narrow;

	own = x / (x % 251 + 1) + (uint64_t)(negative / (int64_t)(x % 13 + 2)) +
	      (uint64_t)(negative % 1000);
	own += (uint64_t)((int32_t)x / (int32_t)(x % 7 + 2)) + (uint8_t)x / (uint8_t)(x >> 8 | 1);
	own ^= (x << x % 64 | x >> -x % 64) + ((uint32_t)x >> 5 | (uint32_t)x << 27) +
	       (uint64_t)(negative >> x % 9);
	own += (uint64_t)(wide >> 64) + (uint64_t)wide + __builtin_bswap64(x) +
	       (uint64_t)(int8_t)x + (uint16_t)x;
	own += (uint64_t)(__builtin_ctzll(x | 256) + __builtin_clz((uint32_t)x | 1) +
			  __builtin_parityll(x));
	own += (uint64_t)(__builtin_mul_overflow((int)x >> 15, (int)(x >> 48), &narrow) +
			  2 * __builtin_add_overflow((int)x, (int)(x >> 32), &narrow));
	own += ((int16_t)x < (int16_t)(x >> 16) ? x : ~x) + (x >> (x >> 58) & 1) + (x & (x - 1));
	shared = (uint32_t)x;
	own += atomic_compare_exchange_strong(&shared, &expected, 5) + expected;
	own += atomic_fetch_add(&shared, 3);
	return own + atomic_exchange(&shared, 0);
}

static APART uint64_t reals(uint64_t x)
{
	const double a = (double)(int32_t)x / 3, b = sqrt(fabs(a));
	const float c = (float)a * 0.25f - (float)(x % 100);

	return (uint64_t)((int64_t)(a > b ? a : b) + (int32_t)c + (c < b) + (int64_t)(-a * b + c));
}

static APART uint64_t strings(uint64_t x, size_t length)
{
	static char text[512], copy[512];
	struct {
		uint64_t words[24];
	} cleared = {{x}};

	memset(text, 'a' + (int)(x % 26), length);
	text[length] = '\0';
	text[x % length] = '!';
	memcpy(copy, text, length + 1);
	copy[(x >> 20) % length] = '#';
	__asm__("" : "+m"(cleared));
	return strlen(copy) + 512 * (size_t)((char *)memchr(text, '!', length) - text) +
	       1000000 * (size_t)(memcmp(text, copy, length) < 0) +
	       2000000 * (size_t)(strcmp(text, copy) < 0) +
	       4000000 * (size_t)(strchr(copy, '#') - copy) + cleared.words[x % 24];
}

static APART void right(void)
{
	sink++;
}

static APART void wrong(void)
{
	sink--;
}

int main(int argc, char **argv)
{
	const long rounds = atol(argv[1]);
	uint64_t results[SEEDS];

	/* The first rounds call wrong(), since only what is known to have run gets a count. */
	memset(results, 0, sizeof results);
	for (long round = 0; round < rounds; round++) {
		const uint64_t x = (uint64_t)(round % SEEDS + 1) * 0x9e3779b97f4a7c15;
		const uint64_t result = integers(x) ^ reals(x) ^ strings(x, x % 300 + 1);

		(result == results[round % SEEDS] ? right : wrong)();
		results[round % SEEDS] = result;
	}
	return sink != (uint64_t)rounds - 2 * SEEDS;
}
