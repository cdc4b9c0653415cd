#include "base/input.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/decompress.h"
#include "base/limits.h"
#include "base/text.h"

enum {
	CHUNK = 64 * 1024,
	MAGIC_SIZE = 4
};

struct input {
	char *name;
	int fd; /* -1 for memory */
	const unsigned char *memory;
	size_t memory_left;

	struct decompressor *decompressor;
	unsigned char *packed;
	struct span unread_packed;
	uint64_t packed_total;

	char *bytes; /* start to end is unread, and a NUL follows it */
	size_t start, end, capacity;
	uint64_t total; /* bytes that ever entered the buffer */
	bool exhausted;
	struct error error;

	char newline; /* 0 until the first line is asked for */
	struct line line;
	uint64_t line_number;
	bool line_unread, keeps_blanks;

	struct buffer head; /* a copy of the first bytes for the adviser, as a pipe cannot rewind */
};

static input_adviser *adviser;

static size_t read_source(struct input *input, void *to, size_t room)
{
	if (input->fd < 0) {
		const size_t count = room < input->memory_left ? room : input->memory_left;

		if (count) {
			memcpy(to, input->memory, count);
			input->memory += count;
			input->memory_left -= count;
		}
		return count;
	}

	const ssize_t count = TEMP_FAILURE_RETRY(read(input->fd, to, room));

	if (count < 0)
		error_set_errno(&input->error, "%s: cannot read", input->name);
	return count < 0 ? 0 : (size_t)count;
}

static size_t read_decompressed(struct input *input, struct span room)
{
	struct span *from = &input->unread_packed, to = room;

	if (input->total > LIMIT_EXPANSION_BYTES + LIMIT_EXPANSION_RATIO * input->packed_total) {
		error_set(&input->error, STATUS_BAD_INPUT,
			  "%s: expands to over %d times its size, the limit for compressed input",
			  input->name, LIMIT_EXPANSION_RATIO);
		return 0;
	}
	for (;;) {
		const size_t before = from->length;
		const char *fault = decompressor_run(input->decompressor, from, &to);

		input->packed_total += before - from->length;
		if (fault) {
			input_error_at(input, input->packed_total, &input->error,
				       "damaged compressed data: %s", fault);
			return 0;
		}
		if (to.length < room.length)
			return room.length - to.length;
		if (from->length)
			continue;
		*from = (struct span){input->packed, read_source(input, input->packed, CHUNK)};
		if (!from->length)
			break;
	}
	if (!decompressor_at_boundary(input->decompressor))
		input_error_at(input, input->packed_total, &input->error,
			       "the compressed data is cut short");
	return 0;
}

/* Reads some more. The buffer grows only as data arrives, whatever length a file claims. */
static bool fill(struct input *input)
{
	if (input->exhausted)
		return false;

	const size_t unread = input->end - input->start;

	if (input->start && input->start >= unread) {
		memmove(input->bytes, input->bytes + input->start, unread);
		input->start = 0;
		input->end = unread;
	}
	GROW(input->bytes, input->capacity, input->end + CHUNK + 1);

	const struct span room = {(unsigned char *)input->bytes + input->end, CHUNK};
	const size_t count = input->decompressor ? read_decompressed(input, room)
						 : read_source(input, room.bytes, room.length);

	input->end += count;
	input->total += count;
	input->bytes[input->end] = '\0';
	input->exhausted = !count;
	return count;
}

static struct input *start(struct input initial)
{
	struct input *input = xcalloc(1, sizeof *input);

	*input = initial;
	while (fill(input) && input->end < MAGIC_SIZE)
		;
	input->decompressor = decompressor_new(input->bytes, input->end);
	if (input->decompressor) {
		input->packed = (unsigned char *)input->bytes;
		input->unread_packed = (struct span){input->packed, input->end};
		input->bytes = NULL;
		input->total = input->start = input->end = input->capacity = 0;
		input->exhausted = false;
		fill(input);
	}
	return input;
}

struct input *input_open(const char *path, struct error *error)
{
	if (!path || equal(path, "-"))
		return input_from_descriptor("standard input",
					     fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3), error);
	return input_from_descriptor(path, open(path, O_RDONLY | O_CLOEXEC), error);
}

struct input *input_from_descriptor(const char *name, int fd, struct error *error)
{
	if (fd < 0) {
		error_set_errno(error, "%s: cannot open", name);
		return NULL;
	}

	struct input *input = start((struct input){.name = xstrdup(name), .fd = fd});

	if (input_ok(input, error))
		return input;
	input_close(input);
	return NULL;
}

struct input *input_from_memory(const char *name, const void *bytes, size_t length)
{
	return start((struct input){
		.name = xstrdup(name), .fd = -1, .memory = bytes, .memory_left = length});
}

void input_close(struct input *input)
{
	if (!input)
		return;
	if (input->fd >= 0)
		close(input->fd);
	decompressor_free(input->decompressor);
	error_release(&input->error);
	buffer_release(&input->head);
	free(input->packed);
	free(input->bytes);
	free(input->name);
	free(input);
}

const char *input_name(const struct input *input)
{
	return input->name;
}

uint64_t input_offset(const struct input *input)
{
	return input->total - (input->end - input->start);
}

uint64_t input_line_number(const struct input *input)
{
	return input->line_number;
}

int input_seekable_fd(const struct input *input)
{
	struct stat status;

	if (input->fd < 0 || input->decompressor || fstat(input->fd, &status) != 0)
		return -1;
	return S_ISREG(status.st_mode) ? input->fd : -1;
}

const unsigned char *input_peek(struct input *input, size_t wanted, size_t *available)
{
	while (input->end - input->start < wanted && fill(input))
		;
	*available = input->end - input->start;
	return (const unsigned char *)input->bytes + input->start;
}

const unsigned char *input_take(struct input *input, size_t length)
{
	size_t available;
	const unsigned char *bytes = input_peek(input, length, &available);

	if (available < length)
		return NULL;
	input->start += length;
	return bytes;
}

bool input_skip(struct input *input, uint64_t length)
{
	while (length > input->end - input->start) {
		length -= input->end - input->start;
		input->start = input->end;
		if (!fill(input))
			return false;
	}
	input->start += (size_t)length;
	return true;
}

bool input_at_end(struct input *input)
{
	return !input->line_unread && input->start == input->end && !fill(input);
}

bool input_starts_with(struct input *input, const char *magic)
{
	size_t available;

	return after_prefix((const char *)input_peek(input, strlen(magic), &available), magic);
}

bool input_file_starts_with(const char *path, const char *magic)
{
	struct error ignored = {0};
	struct stat status;
	const bool regular = stat(path, &status) == 0 && S_ISREG(status.st_mode);
	struct input *input = regular ? input_open(path, &ignored) : NULL;
	const bool found = input && input_starts_with(input, magic);

	input_close(input);
	error_release(&ignored);
	return found;
}

static void keep_head(struct input *input)
{
	size_t length;

	if (adviser && !input->head.length && !input_offset(input)) {
		const char *bytes = (const char *)input_peek(input, INPUT_HEAD_BYTES, &length);

		buffer_add(&input->head, bytes,
			   length < INPUT_HEAD_BYTES ? length : INPUT_HEAD_BYTES);
	}
}

void input_set_adviser(input_adviser *advise)
{
	adviser = advise;
}

bool input_advise(struct input *input, enum input_format expected, struct error *error)
{
	keep_head(input);

	const struct buffer *head = &input->head;
	const char *advice = head->length ? adviser(head->text, head->length, expected) : NULL;

	if (advice)
		error_set(error, STATUS_BAD_INPUT, "%s: this is %s", input->name, advice);
	return advice;
}

static bool refuse_line(struct input *input, const char *cause)
{
	input_error(input, &input->error, "%s", cause);
	input->exhausted = true;
	input->start = input->end;
	return false;
}

/* Lines end in LF, unless the first CHUNK of the input has a CR and no LF. */
static bool choose_newline(struct input *input)
{
	size_t length;
	const char *text = (const char *)input_peek(input, CHUNK, &length);

	input->newline = !memchr(text, '\n', length) && memchr(text, '\r', length) ? '\r' : '\n';
	if (!starts_as_utf16(text))
		return true;
	input->line_number++;
	return refuse_line(input, "this is UTF-16 text; convert it with iconv -f UTF-16 -t UTF-8");
}

bool input_line(struct input *input, struct line *line)
{
	if (input->line_unread) {
		input->line_unread = false;
		*line = input->line;
		return true;
	}
	if (!input->newline)
		keep_head(input);
	if ((!input->newline && !choose_newline(input)) || input_at_end(input))
		return false;
	input->line_number++;

	size_t length = 0;

	do {
		const char *from = input->bytes + input->start;

		length = (size_t)(strchrnul(from + length, input->newline) - from);
		if (length > LIMIT_LINE_BYTES)
			return refuse_line(input, "the line is longer than the limit of 16 MiB");
	} while (input->start + length == input->end && fill(input));

	char *text = input->bytes + input->start;

	if (input->start + length == input->end) {
		input->start = input->end;
		if (input->error.status)
			return false;
	} else if (text[length]) {
		input->start += length + 1;
	} else {
		return refuse_line(input, "a NUL byte: this is not ASCII or UTF-8 text");
	}
	while (length &&
	       ((is_blank(text[length - 1]) && !input->keeps_blanks) || text[length - 1] == '\r'))
		length--;
	text[length] = '\0';

	/* A byte-order mark may start any line, since files get concatenated. */
	const size_t marks = marks_length(text);

	*line = input->line = (struct line){text + marks, length - marks};
	return true;
}

void input_keep_blanks(struct input *input)
{
	input->keeps_blanks = true;
}

bool input_guess_line(struct input *input, const char *text, size_t length)
{
	const char *next = input->bytes + input->start;

	if (input->line_unread || input->end - input->start <= length ||
	    next[length] != input->newline || memcmp(next, text, length) != 0)
		return false;
	input->start += length + 1;
	input->line_number++;
	return true;
}

void input_unread_line(struct input *input)
{
	input->line_unread = true;
}

bool input_ok(const struct input *input, struct error *error)
{
	if (input->error.status)
		error_set(error, input->error.status, "%s", input->error.message);
	return !input->error.status;
}

void input_error(const struct input *input, struct error *error, const char *format, ...)
{
	struct buffer cause = {0};
	va_list arguments;

	if (!input_ok(input, error))
		return;
	va_start(arguments, format);
	buffer_vprintf(&cause, format, arguments);
	va_end(arguments);
	error_set(error, STATUS_BAD_INPUT, "%s:%" PRIu64 ": %s", input->name, input->line_number,
		  cause.text);
	buffer_release(&cause);
}

void input_error_at(const struct input *input, uint64_t offset, struct error *error,
		    const char *format, ...)
{
	struct buffer cause = {0};
	va_list arguments;

	if (!input_ok(input, error))
		return;
	va_start(arguments, format);
	buffer_vprintf(&cause, format, arguments);
	va_end(arguments);
	error_set(error, STATUS_BAD_INPUT, "%s: byte %" PRIu64 ": %s", input->name, offset,
		  cause.text);
	buffer_release(&cause);
}
