#include "binary/archive.h"

#include <ar.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"

#define THIN_MAGIC "!<thin>\n"

enum {
	CHUNK = 64 * 1024
};

struct archive {
	struct input *input;
	bool thin; /* its members are files beside it */
	struct buffer long_names, bytes;
	uint64_t header_at, last_indexed; /* offsets of members */
	member_visitor *visit;
	void *context;
};

void read_bytes(struct input *input, uint64_t wanted, struct buffer *bytes)
{
	buffer_reset(bytes);
	for (size_t length = 1; wanted && length; wanted -= length) {
		input_peek(input, CHUNK, &length);
		if (length > wanted)
			length = (size_t)wanted;
		buffer_add(bytes, input_take(input, length), length);
	}
}

static bool starts_with(struct input *input, const char *magic)
{
	size_t available;

	return after_prefix((const char *)input_peek(input, SARMAG, &available), magic);
}

bool archive_follows(struct input *input)
{
	return starts_with(input, ARMAG) || starts_with(input, THIN_MAGIC);
}

static bool fail_cut_short(const struct archive *archive, struct error *error)
{
	return input_fail_at(archive->input, input_offset(archive->input), error,
			     "the archive is cut short");
}

static bool read_contents(struct archive *archive, uint64_t size, struct buffer *bytes,
			  struct error *error)
{
	read_bytes(archive->input, size, bytes);
	return (bytes->length == size && input_skip(archive->input, size % 2)) ||
	       fail_cut_short(archive, error);
}

/* Only the symbol index can tell that an archive was cut between two members. */
static bool read_index(struct archive *archive, uint64_t size, size_t word, struct error *error)
{
	if (!read_contents(archive, size, &archive->bytes, error))
		return false;

	const unsigned char *words = (const unsigned char *)archive->bytes.text;

	for (size_t i = 1; i < size / word && i <= load_word(words, word, true); i++) {
		const uint64_t offset = load_word(words + i * word, word, true);

		if (offset > archive->last_indexed)
			archive->last_indexed = offset;
	}
	return true;
}

/* "NAME/", or "/OFFSET" into the table of long names. NULL if that has no such place. */
static char *member_name(const struct archive *archive, const char *field)
{
	const char *digits = field + 1;
	uint64_t offset;

	if (*field != '/' || !scan_decimal(&digits, &offset))
		return xstrndup(field, strcspn(field, strchr(field, '/') ? "/" : " "));
	if (offset >= archive->long_names.length)
		return NULL;

	const char *name = archive->long_names.text + offset;
	size_t length = 0;

	while (length < PATH_MAX && name[length] && name[length] != '\n')
		length++;
	return xstrndup(name, length - (length && name[length - 1] == '/'));
}

static bool read_thin_member(struct archive *archive, const char *member, struct error *error)
{
	const char *own = input_name(archive->input);
	const int directory = *member == '/' ? 0 : (int)(base_name(own) - own);
	char *path = xasprintf("%.*s%s", directory, own, member);
	struct input *input = NULL;
	struct stat status;

	if (stat(path, &status) != 0)
		error_set_errno(error, "%s: cannot open its member %s", own, path);
	else if (!S_ISREG(status.st_mode))
		error_set(error, STATUS_BAD_INPUT, "%s: its member %s is not a regular file", own,
			  path);
	else if ((input = input_open(path, error)))
		read_bytes(input, UINT64_MAX, &archive->bytes);

	const bool ok = input && input_ok(input, error);

	input_close(input);
	free(path);
	return ok;
}

static bool visit_member(struct archive *archive, const char *field, uint64_t size,
			 struct error *error)
{
	char *member = member_name(archive, field);

	if (!member)
		return input_fail_at(archive->input, archive->header_at, error,
				     "a member's name is not in the archive's table of names");

	char *name = xasprintf("%s(%s)", input_name(archive->input), member);
	const bool ok = (archive->thin ? read_thin_member(archive, member, error)
				       : read_contents(archive, size, &archive->bytes, error)) &&
			archive->visit(archive->context, name, &archive->bytes, error);

	free(name);
	free(member);
	return ok;
}

static bool read_member(struct archive *archive, struct error *error)
{
	archive->header_at = input_offset(archive->input);

	const struct ar_hdr *header = (const void *)input_take(archive->input, sizeof *header);
	char name[sizeof header->ar_name + 1] = "";
	uint64_t size;

	if (!header)
		return fail_cut_short(archive, error);

	const char *digits = header->ar_size;

	if (memcmp(header->ar_fmag, ARFMAG, sizeof header->ar_fmag) != 0 ||
	    !scan_decimal(&digits, &size))
		return input_fail_at(archive->input, archive->header_at, error,
				     "expected the header of an archive member");
	memcpy(name, header->ar_name, sizeof header->ar_name);
	if (after_prefix(name, "/ "))
		return read_index(archive, size, 4, error);
	if (after_prefix(name, "/SYM64/"))
		return read_index(archive, size, 8, error);
	if (after_prefix(name, "// "))
		return read_contents(archive, size, &archive->long_names, error);
	return visit_member(archive, name, size, error);
}

bool archive_read(struct input *input, member_visitor *visit, void *context, struct error *error)
{
	struct archive archive = {
		.input = input,
		.thin = starts_with(input, THIN_MAGIC),
		.visit = visit,
		.context = context,
	};
	bool ok = true;

	input_skip(input, SARMAG);
	while (ok && !input_at_end(input))
		ok = read_member(&archive, error);
	if (ok && archive.header_at < archive.last_indexed)
		ok = fail_cut_short(&archive, error);
	buffer_release(&archive.long_names);
	buffer_release(&archive.bytes);
	return ok && input_ok(input, error);
}
