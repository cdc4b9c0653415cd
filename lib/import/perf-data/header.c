#include "import/perf-data/header.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/string-list.h"

enum {
	FILE_HEADER_BYTES = 104,
	SECTION_BYTES = 16,
	FEATURE_WORDS = 4,
	MISC_BUILD_ID_SIZE = 1 << 15,
	UPDATE_NAME = 2,
};

enum feature {
	FEATURE_BUILD_IDS = 2,
	FEATURE_HOST = 3,
	FEATURE_ARCHITECTURE = 6,
	FEATURE_EVENT_NAMES = 12,
	FEATURE_AUXTRACE = 18,
	FEATURE_DIRECTORY = 24,
};

/* A cursor over the next bytes of another, which passes over them. */
static struct cursor take_part(struct cursor *whole, uint64_t size)
{
	struct cursor part = *whole;

	cursor_take(whole, size, 1);
	part.size = whole->at;
	part.overrun = whole->overrun;
	return part;
}

/* The string's length, with its NUL and padding, comes first. */
static const char *take_counted_string(struct cursor *cursor)
{
	struct cursor part = take_part(cursor, cursor_u32(cursor));

	return cursor_string(&part);
}

static bool read_build_id(struct data_header *header, struct cursor *cursor)
{
	const unsigned char *start = cursor_take(cursor, 1, RECORD_HEADER_BYTES);

	if (!start)
		return false;

	const uint64_t size = load_u16(start + 6, cursor->swapped);
	struct cursor entry = take_part(cursor, size - RECORD_HEADER_BYTES);

	cursor_u32(&entry);

	const unsigned char *id = cursor_take(&entry, 1, BUILD_ID_BYTES + 4);
	const char *path = cursor_string(&entry);

	if (!id || !path)
		return false;

	const bool sized = load_u16(start + 4, cursor->swapped) & MISC_BUILD_ID_SIZE &&
			   id[BUILD_ID_BYTES] < BUILD_ID_BYTES;
	char *text = build_id_text(id, sized ? id[BUILD_ID_BYTES] : BUILD_ID_BYTES);

	if (text)
		module_cache_expect(&header->sampler->modules, path, text);
	free(text);
	return true;
}

static bool read_event_names(struct attrs *attrs, struct cursor *cursor)
{
	const uint32_t count = cursor_u32(cursor), attr_size = cursor_u32(cursor);

	for (size_t i = 0; i < count && i < attrs->count; i++) {
		cursor_take(cursor, attr_size, 1);

		const uint32_t ids = cursor_u32(cursor);
		const char *name = take_counted_string(cursor);

		if (!name)
			return false;
		attr_rename(&attrs->list[i], name);
		cursor_take(cursor, ids, 8);
	}
	return !cursor->overrun;
}

static bool read_feature(struct data_header *header, uint64_t feature, struct cursor *cursor)
{
	const char *name;

	header->has_trace |= feature == FEATURE_AUXTRACE;
	switch (feature) {
	case FEATURE_BUILD_IDS:
		while (cursor->at < cursor->size)
			if (!read_build_id(header, cursor))
				return false;
		return true;
	case FEATURE_ARCHITECTURE:
		if ((name = take_counted_string(cursor)))
			header->sampler->processor = processor_named(name);
		return name;
	case FEATURE_EVENT_NAMES:
		return read_event_names(&header->attrs, cursor);
	default:
		return true;
	}
}

static void read_update(struct attrs *attrs, struct cursor *cursor)
{
	const uint64_t kind = cursor_u64(cursor);
	struct attr *attr = attrs_find(attrs, cursor_u64(cursor));
	const char *name = cursor_string(cursor);

	if (kind == UPDATE_NAME && attr && name)
		attr_rename(attr, name);
}

bool data_header_add_record(struct data_header *header, const unsigned char *record, bool swapped)
{
	struct cursor cursor = {record, RECORD_HEADER_BYTES, load_u16(record + 6, swapped), swapped,
				false};

	switch (load_u32(record, swapped)) {
	case RECORD_ATTR:
		if (!attrs_add(&header->attrs, &cursor))
			return false;
		attrs_add_ids(&header->attrs, &cursor);
		return true;
	case RECORD_BUILD_ID:
		cursor.at = 0;
		return read_build_id(header, &cursor);
	case RECORD_FEATURE:
		return read_feature(header, cursor_u64(&cursor), &cursor);
	case RECORD_EVENT_UPDATE:
		read_update(&header->attrs, &cursor);
		return true;
	default:
		return true;
	}
}

struct section {
	uint64_t offset, size;
};

struct file {
	struct data_header *header;
	struct stream *stream;
	uint64_t size;
	struct error *error;
	struct string_list blocks; /* owns the sections that were loaded */
	uint64_t loaded;	   /* their bytes in all, since sections can overlap */
};

static struct section take_section(struct cursor *cursor)
{
	const uint64_t offset = cursor_u64(cursor);

	return (struct section){offset, cursor_u64(cursor)};
}

static bool fail_at(const struct file *file, uint64_t offset, const char *cause)
{
	return input_fail_at(file->stream->input, offset, file->error, "%s", cause);
}

static bool check_section(const struct file *file, struct section section)
{
	return (section.offset <= file->size && section.size <= file->size - section.offset) ||
	       fail_at(file, file->size, "the recording is cut short");
}

static bool load(struct file *file, struct section section, struct cursor *cursor)
{
	*cursor = (struct cursor){.swapped = file->stream->swapped};
	if (!check_section(file, section))
		return false;
	if ((file->loaded += section.size) > LIMIT_SECTION_BYTES)
		return fail_at(file, section.offset, "the header is over the limit of 64 MiB");

	void *bytes = xmalloc((size_t)section.size + 1);

	string_list_take(&file->blocks, bytes);
	cursor->bytes = bytes;
	cursor->size = (size_t)section.size;
	return pread(input_seekable_fd(file->stream->input), bytes, cursor->size,
		     (off_t)section.offset) == (ssize_t)cursor->size ||
	       fail_errno(file->error, "%s: cannot read", input_name(file->stream->input));
}

/* An entry is an attr, and then where its ids are. */
static bool read_attrs(struct file *file, struct section section, uint64_t entry_size)
{
	struct cursor table, ids;

	if (!load(file, section, &table))
		return false;
	while (table.at < table.size) {
		const uint64_t offset = section.offset + table.at;
		struct cursor attr = take_part(&table, entry_size - SECTION_BYTES);
		const struct section id_section = take_section(&table);

		if (table.overrun || !attrs_add(&file->header->attrs, &attr))
			return fail_at(file, offset,
				       "an event is malformed, or past the limit of 4096");
		if (!load(file, id_section, &ids))
			return false;
		attrs_add_ids(&file->header->attrs, &ids);
	}
	return true;
}

static bool read_feature_section(struct file *file, unsigned feature, struct section section)
{
	struct cursor content;

	file->header->has_siblings |= feature == FEATURE_DIRECTORY;
	if (!check_section(file, section))
		return false;
	if (feature != FEATURE_BUILD_IDS && feature != FEATURE_ARCHITECTURE &&
	    feature != FEATURE_EVENT_NAMES)
		section.size = 0;
	return load(file, section, &content) &&
	       (read_feature(file->header, feature, &content) ||
		fail_at(file, section.offset, "a section of the header is malformed"));
}

/*
 * A table after the records has a section for each bit that is set.
 *
 * The bits are stored in longs, so a 32-bit big-endian writer swaps the halves of each 64-bit
 * word. perf always sets FEATURE_HOST, and its position shows whether that happened.
 */
static bool read_features(struct file *file, struct cursor *start, uint64_t offset)
{
	uint64_t bits[FEATURE_WORDS], count = 0;
	struct cursor table;

	for (size_t i = 0; i < FEATURE_WORDS; i++) {
		bits[i] = cursor_u64(start);
		count += (uint64_t)__builtin_popcountll(bits[i]);
	}

	const unsigned swap =
		!(*bits >> FEATURE_HOST & 1) && *bits >> (32 + FEATURE_HOST) & 1 ? 32 : 0;
	bool ok = load(file, (struct section){offset, count * SECTION_BYTES}, &table);

	for (unsigned feature = 0; ok && feature < 64 * FEATURE_WORDS; feature++)
		if (bits[feature / 64] >> (feature % 64 ^ swap) & 1)
			ok = read_feature_section(file, feature, take_section(&table));
	return ok;
}

static bool read_sections(struct file *file, struct cursor *start)
{
	cursor_take(start, 1, PIPE_HEADER_BYTES);

	const uint64_t entry_size = cursor_u64(start);
	const struct section attrs = take_section(start), data = take_section(start);

	take_section(start);
	if (!data.size)
		return fail_at(file, data.offset,
			       "the recording was never finished: perf record was killed, or is "
			       "still running");
	if (!check_section(file, data) || !read_attrs(file, attrs, entry_size) ||
	    !read_features(file, start, data.offset + data.size))
		return false;
	file->stream->end = data.offset + data.size;
	return input_skip(file->stream->input, data.offset) ||
	       fail_at(file, data.offset, "the recording is cut short");
}

bool data_header_read_file(struct data_header *header, struct stream *stream, struct error *error)
{
	struct stat status;
	struct cursor start;

	if (fstat(input_seekable_fd(stream->input), &status) != 0)
		return fail_errno(error, "%s: cannot read", input_name(stream->input));

	struct file file = {header, stream, (uint64_t)status.st_size, .error = error};
	const bool ok = load(&file, (struct section){0, FILE_HEADER_BYTES}, &start) &&
			read_sections(&file, &start);

	string_list_release(&file.blocks);
	return ok;
}
