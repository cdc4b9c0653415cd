/* Telling kinds of input apart, so that a command can name the right one for the job. */
#ifndef BASE_SNIFF_H
#define BASE_SNIFF_H

#include "base/input.h"

enum input_kind {
	KIND_PROFILE = 1 << 0,
	KIND_LLVM_BINARY = 1 << 1,
	KIND_PERF_DATA = 1 << 2,
	KIND_PERF_SCRIPT = 1 << 3,
	KIND_GMON = 1 << 4,
	KIND_DOT = 1 << 5,
	KIND_CALLGRIND = 1 << 6,
	KIND_FOLDED = 1 << 7,
	KIND_ADDRESSES = 1 << 8,
	KIND_ELF = 1 << 9,
	KIND_FOREIGN = 1 << 10, /* known, but read by none of our commands */
};

/* Whether the start of the input looks like one of these kinds. Consumes nothing. */
bool sniff_is(struct input *input, unsigned kinds);
/* Fails, saying what to run instead, if it looks like none of these kinds but like another. */
bool sniff_expect(struct input *input, unsigned kinds, struct error *error);

#endif
