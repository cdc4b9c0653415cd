/* Telling kinds of input apart, so that a command can name the right one for the job. */
#ifndef BASE_SNIFF_H
#define BASE_SNIFF_H

#include "base/input.h"

enum input_kind {
	KIND_UNKNOWN = 0,
	KIND_PROFILE = 1 << 0,
	KIND_LLVM_BINARY = 1 << 1,
	KIND_PERF_DATA = 1 << 2,
	KIND_PERF_SCRIPT = 1 << 3,
	KIND_GMON = 1 << 4,
	KIND_DOT = 1 << 5,
	KIND_CALLGRIND = 1 << 6,
	KIND_FOLDED = 1 << 7,
	KIND_ADDRESSES = 1 << 8,
	KIND_ELF_FILE = 1 << 9,
	KIND_ARCHIVE = 1 << 10,
	KIND_ELF = KIND_ELF_FILE | KIND_ARCHIVE,
	/* None of our commands reads these. */
	KIND_LLVM_INSTRUMENTED = 1 << 11,
	KIND_PPROF = 1 << 12,
	KIND_XZ = 1 << 13,
	KIND_BZIP2 = 1 << 14,
	KIND_PERF_REPORT = 1 << 15,
	KIND_GPROF_REPORT = 1 << 16,
	KIND_CALLGRIND_REPORT = 1 << 17,
};

/* Which of these kinds the start of the input looks like. Consumes nothing. */
enum input_kind sniff_kind(struct input *input, unsigned kinds);

static inline bool sniff_is(struct input *input, unsigned kinds)
{
	return sniff_kind(input, kinds) != KIND_UNKNOWN;
}

/* What an input that is of none of these kinds is, and what to do with it; or NULL. */
typedef const char *sniff_adviser(struct input *input, unsigned kinds);

/* Only commands have one. */
void sniff_set_adviser(sniff_adviser *advise);
/* Fails with the adviser's words, if it has any. */
bool sniff_expect(struct input *input, unsigned kinds, struct error *error);

#endif
