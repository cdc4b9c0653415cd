#include "binary/archive.h"

#include <ar.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"

#define THIN_MAGIC "!<thin>\n"
#define CUT_SHORT "the archive is cut short"

enum {
	CHUNK = 64 * 1024
};

struct archive {
	const char *path;
	struct input *input; /* NULL if the archive is mapped */
	char *image;
	size_t image_size;
	uint64_t offset; /* of the next byte */
	bool thin;	 /* its members are files beside it */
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

bool archive_has_magic(const void *bytes, size_t size)
{
	return size >= SARMAG && (after_prefix(bytes, ARMAG) || after_prefix(bytes, THIN_MAGIC));
}

/* A failure to read the stream is reported in place of its symptom. */
static bool fail_at(const struct archive *archive, uint64_t offset, const char *cause,
		    struct error *error)
{
	return (!archive->input || input_ok(archive->input, error)) &&
	       fail(error, "%s: byte %" PRIu64 ": %s", archive->path, offset, cause);
}

/* The next bytes, which last until the next call. */
static char *take(struct archive *archive, uint64_t size, struct error *error)
{
	uint64_t available;
	char *bytes;

	if (archive->input) {
		read_bytes(archive->input, size, &archive->bytes);
		bytes = archive->bytes.text;
		available = archive->bytes.length;
	} else {
		bytes = archive->image + archive->offset;
		available = archive->image_size - archive->offset;
	}
	archive->offset += size < available ? size : available;
	return size <= available || fail_at(archive, archive->offset, CUT_SHORT, error) ? bytes
											: NULL;
}

/* Only the symbol index can tell that an archive was cut between two members. */
static void read_index(struct archive *archive, const void *index, size_t size, size_t word)
{
	const unsigned char *words = index;

	for (size_t i = 1; i < size / word && i <= load_word(words, word, true); i++) {
		const uint64_t offset = load_word(words + i * word, word, true);

		if (offset > archive->last_indexed)
			archive->last_indexed = offset;
	}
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
	const char *own = archive->path;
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

/* The bytes are NULL in a thin archive. */
static bool visit_member(struct archive *archive, const char *field, char *bytes, size_t size,
			 struct error *error)
{
	if (bytes && !archive->input)
		return archive->visit(archive->context, archive->path, bytes, size, error);

	char *member = member_name(archive, field);

	if (!member)
		return fail_at(archive, archive->header_at,
			       "a member's name is not in the archive's table of names", error);

	char *name = xasprintf("%s(%s)", archive->path, member);
	const bool ok = bytes ? archive->visit(archive->context, name, bytes, size, error)
			      : read_thin_member(archive, member, error) &&
					archive->visit(archive->context, name, archive->bytes.text,
						       archive->bytes.length, error);

	free(name);
	free(member);
	return ok;
}

static bool read_member(struct archive *archive, struct error *error)
{
	archive->header_at = archive->offset;

	const struct ar_hdr *header = (const void *)take(archive, sizeof *header, error);
	char name[sizeof header->ar_name + 1] = "";
	uint64_t size;

	/* A partial header is reported at its start. */
	if (!header)
		return fail_at(archive, archive->header_at, CUT_SHORT, error);

	const char *digits = header->ar_size;

	if (memcmp(header->ar_fmag, ARFMAG, sizeof header->ar_fmag) != 0 ||
	    !scan_decimal(&digits, &size))
		return fail_at(archive, archive->header_at,
			       "expected the header of an archive member", error);
	memcpy(name, header->ar_name, sizeof header->ar_name);

	const size_t index_word = after_prefix(name, "/ ")	  ? 4
				  : after_prefix(name, "/SYM64/") ? 8
								  : 0;
	const bool is_name_table = after_prefix(name, "// ");

	if (archive->thin && !index_word && !is_name_table)
		return visit_member(archive, name, NULL, 0, error);

	/* Members are padded to an even size, but linkers accept a last one that is not. */
	const bool padded =
		size % 2 && (archive->input || size < archive->image_size - archive->offset);
	char *bytes = take(archive, size + padded, error);

	if (!bytes)
		return false;
	if (index_word && archive->input)
		read_index(archive, bytes, (size_t)size, index_word);
	else if (is_name_table)
		buffer_add(&archive->long_names, bytes, (size_t)size);
	return index_word || is_name_table ||
	       visit_member(archive, name, bytes, (size_t)size, error);
}

static bool read_members(struct archive archive, struct error *error)
{
	const char *magic = take(&archive, SARMAG, error);
	bool ok = magic;

	archive.thin = ok && after_prefix(magic, THIN_MAGIC);
	while (ok &&
	       (archive.input ? !input_at_end(archive.input) : archive.offset < archive.image_size))
		ok = read_member(&archive, error);
	if (ok && archive.header_at < archive.last_indexed)
		ok = fail_at(&archive, archive.offset, CUT_SHORT, error);
	buffer_release(&archive.long_names);
	buffer_release(&archive.bytes);
	return ok;
}

bool archive_read(struct input *input, member_visitor *visit, void *context, struct error *error)
{
	const struct archive archive = {
		.path = input_name(input), .input = input, .visit = visit, .context = context};

	return read_members(archive, error) && input_ok(input, error);
}

bool archive_read_mapped(const char *path, void *image, size_t size, member_visitor *visit,
			 void *context, struct error *error)
{
	const struct archive archive = {.path = path,
					.image = image,
					.image_size = size,
					.visit = visit,
					.context = context};

	return read_members(archive, error);
}
