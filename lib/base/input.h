/*
 * Streaming input, as lines or bytes, decompressed if it starts as gzip or zstd does.
 *
 * A failure to read looks like the end of the input and is remembered: call input_ok after the
 * loop. input_fail and input_fail_at report such a failure in place of its symptom.
 */
#ifndef BASE_INPUT_H
#define BASE_INPUT_H

#include <stddef.h>
#include <stdint.h>

#include "base/diag.h"

struct input;

/*
 * Without its line end (LF, CRLF or CR), trailing blanks or byte-order mark.
 * Lasts until the next read.
 */
struct line {
	char *text; /* NUL-terminated, with no other NUL */
	size_t length;
};

/* NULL and "-" are standard input. */
struct input *input_open(const char *path, struct error *error);
/* Takes the descriptor over. Given -1, it reports errno. */
struct input *input_from_descriptor(const char *name, int fd, struct error *error);
/* Reads bytes that the caller keeps until input_close. */
struct input *input_from_memory(const char *name, const void *bytes, size_t length);
void input_close(struct input *input);

/* The path, or "standard input". */
const char *input_name(const struct input *input);
/* Bytes consumed, after decompression. */
uint64_t input_offset(const struct input *input);
uint64_t input_line_number(const struct input *input);
/* The descriptor of an uncompressed regular file, for pread; else -1. */
int input_seekable_fd(const struct input *input);

bool input_line(struct input *input, struct line *line);
/* Makes input_line keep trailing blanks, which may be part of a file name. */
void input_keep_blanks(struct input *input);
/* Consumes the next line if it is exactly this text and is already buffered. */
bool input_guess_line(struct input *input, const char *text, size_t length);
/* Makes input_line give the same line again, if nothing else is read first. */
void input_unread_line(struct input *input);

/*
 * The next bytes, not consumed, and followed by a NUL. *available is less than wanted only at
 * the end. They last until the next read.
 */
const unsigned char *input_peek(struct input *input, size_t wanted, size_t *available);
/* Consumes length bytes. NULL, consuming nothing, if there are fewer. */
const unsigned char *input_take(struct input *input, size_t length);
/* Discards length bytes in constant memory; false if there are fewer. */
bool input_skip(struct input *input, uint64_t length);
bool input_at_end(struct input *input);
/* Whether the next bytes are these. Consumes nothing. */
bool input_starts_with(struct input *input, const char *magic);
/* The same for the start of a regular file; false for any other path. */
bool input_file_starts_with(const char *path, const char *magic);

bool input_ok(const struct input *input, struct error *error);

void input_error(const struct input *input, struct error *error, const char *format, ...)
	PRINTF_LIKE(3, 4);
void input_error_at(const struct input *input, uint64_t offset, struct error *error,
		    const char *format, ...) PRINTF_LIKE(4, 5);

/* "NAME:LINE: text" and "NAME: byte OFFSET: text". */
#define input_fail(...) (input_error(__VA_ARGS__), false)
#define input_fail_at(...) (input_error_at(__VA_ARGS__), false)

/* The formats that a refused input may turn out to have. They are bits, to make sets of. */
enum input_format {
	INPUT_PROFILE = 1 << 0,
	INPUT_PERF_DATA = 1 << 1,
	INPUT_PERF_SCRIPT = 1 << 2,
	INPUT_GMON = 1 << 3,
	INPUT_DOT = 1 << 4,
	INPUT_CALLGRIND = 1 << 5,
	INPUT_FOLDED = 1 << 6,
	INPUT_ADDRESSES = 1 << 7,
	INPUT_RAW_ADDRESSES = 1 << 8,
	INPUT_ELF = 1 << 9,
	INPUT_LLVM_BINARY = 1 << 10,
	INPUT_PPROF = 1 << 11,
	INPUT_OTHER = 1 << 12,
};

enum {
	INPUT_HEAD_BYTES = 32 * 1024
};

/*
 * Given an input's first bytes, up to INPUT_HEAD_BYTES and followed by a NUL, says what other
 * format it has and what to do with it; or returns NULL. Only the commands set an adviser.
 */
typedef const char *input_adviser(const char *head, size_t length, enum input_format expected);
void input_set_adviser(input_adviser *advise);
/*
 * For a reader that has refused its input, or has found nothing in it that is peculiar to the
 * expected format. The reader must have read lines, or nothing. If the adviser finds another
 * format, its advice replaces the error and the result is true.
 */
bool input_advise(struct input *input, enum input_format expected, struct error *error);

#endif
