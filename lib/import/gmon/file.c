#include "import/gmon/file.h"

#include <inttypes.h>

#include "base/number.h"
#include "base/text.h"

enum {
	HEADER_BYTES = 20,
	VERSION = 1,
	VERSION_SWAPPED = 1 << 24,
	VERSION_SPROF = 0x1ffff,
	VERSION_BSD44 = 0x51879,
	TAG_HISTOGRAM = 0,
	TAG_ARC = 1,
	TAG_BLOCKS = 2,
	BIN_BYTES = 2,
	WIDEST_BIN = 64 * 1024,
	PROFIL_SCALE_ONE = 65536,
};

struct reader {
	struct gmon_file *file;
	struct input *input;
	const struct binary *binary;
	struct error *error;
	size_t word;
	uint64_t bias;	 /* from the file's addresses to the link's */
	uint64_t record; /* the offset of the one being read */
	bool has_histogram;
};

struct histogram {
	uint64_t low, high, count;
	uint64_t scale; /* as profil(3) takes it; 0 for bins that are spread evenly */
};

#define refuse(reader, ...)                                                                        \
	input_fail_at((reader)->input, (reader)->record, (reader)->error, __VA_ARGS__)

static uint64_t next_word(const struct reader *reader, const unsigned char **at, size_t size)
{
	*at += size;
	return load_word(*at - size, size, binary_is_big_endian(reader->binary));
}

static bool cut_short(const struct reader *reader, const char *what)
{
	return refuse(reader, "%s is cut short, or the file is not from a %zu-bit program like %s",
		      what, reader->word * 8, reader->binary->path);
}

/* A bin for every four bytes, and then rounded up to whole words. */
static bool is_sized_like_glibc(const struct histogram *histogram)
{
	return histogram->count * 4 - (histogram->high - histogram->low) < 16;
}

static bool has_bin_for_each_byte(const struct histogram *histogram)
{
	return histogram->count && histogram->high - histogram->low == histogram->count - 1;
}

/* The runtime works in single precision, and its rounding moves bins in a large program. */
static uint64_t profil_scale(const struct histogram *histogram)
{
	const uint64_t bytes = histogram->count * BIN_BYTES,
		       span = histogram->high - histogram->low;

	return bytes < span ? (uint64_t)((float)bytes / (float)span * (float)PROFIL_SCALE_ONE)
			    : PROFIL_SCALE_ONE;
}

static uint64_t bin_start(const struct histogram *histogram, uint64_t bin)
{
	const uint64_t span = histogram->high - histogram->low, scale = histogram->scale;

	if (scale)
		return histogram->low + 2 * ((bin * PROFIL_SCALE_ONE + scale - 1) / scale);
	return histogram->low + count_scale(span, bin, histogram->count);
}

static bool read_bins(struct reader *reader, struct histogram histogram)
{
	if (histogram.low > histogram.high ||
	    (histogram.count && (histogram.high - histogram.low) / histogram.count > WIDEST_BIN))
		return refuse(reader,
			      "a histogram of %" PRIu64 " bins from %#" PRIx64 " to %#" PRIx64
			      " makes no sense; is the file from a %zu-bit program like %s?",
			      histogram.count, histogram.low, histogram.high, reader->word * 8,
			      reader->binary->path);
	reader->file->low = histogram.low;
	reader->file->high = histogram.high;
	if (reader->file->dialect == GMON_STACKPROF)
		histogram.high++;
	else if (is_sized_like_glibc(&histogram))
		histogram.scale = profil_scale(&histogram);

	const unsigned char *at = histogram.count <= SIZE_MAX / BIN_BYTES
					  ? input_take(reader->input, histogram.count * BIN_BYTES)
					  : NULL;

	if (!at)
		return cut_short(reader, "the histogram");
	for (uint64_t bin = 0; bin < histogram.count; bin++, at += BIN_BYTES)
		if (at[0] || at[1])
			map_add(&reader->file->bins, bin_start(&histogram, bin) + reader->bias,
				bin_start(&histogram, bin + 1) + reader->bias,
				load_word(at, BIN_BYTES, binary_is_big_endian(reader->binary)));
	return true;
}

static struct histogram next_range(const struct reader *reader, const unsigned char **at,
				   size_t word)
{
	struct histogram histogram = {0};

	histogram.low = next_word(reader, at, word);
	histogram.high = next_word(reader, at, word);
	histogram.count = next_word(reader, at, 4);
	return histogram;
}

/* The first histogram tells who wrote the file. eu-stackprof uses its own word size. */
static void choose_dialect(struct reader *reader)
{
	const size_t words[] = {reader->word, reader->word == 8 ? 4 : 8};
	const struct binary *binary = reader->binary;
	GElf_Shdr header;

	for (size_t i = 0; i < 2; i++) {
		size_t available;
		const unsigned char *at = input_peek(reader->input, 2 * words[i] + 4, &available);

		if (available < 2 * words[i] + 4)
			continue;

		const struct histogram first = next_range(reader, &at, words[i]);

		if (has_bin_for_each_byte(&first)) {
			reader->file->dialect = GMON_STACKPROF;
			reader->word = words[i];
			/* It counts from the start of whatever the loader can move. */
			if (binary->header.e_type == ET_DYN && binary->segment_count)
				reader->bias = binary->segments->address - binary->segments->offset;
			return;
		}
		if (!i && is_sized_like_glibc(&first) &&
		    (binary->header.e_type == ET_DYN ||
		     binary_section(binary, ".note.ABI-tag", &header))) {
			reader->file->dialect = GMON_GLIBC;
			return;
		}
	}
}

static bool read_histogram(struct reader *reader)
{
	struct gmon_file *file = reader->file;

	if (!reader->has_histogram)
		choose_dialect(reader);

	const unsigned char *at =
		input_take(reader->input, 2 * reader->word + 4 + 4 + GMON_UNIT_BYTES + 1);

	if (!at)
		return cut_short(reader, "the histogram");

	const struct histogram histogram = next_range(reader, &at, reader->word);
	const uint32_t rate = (uint32_t)next_word(reader, &at, 4);

	if (reader->has_histogram &&
	    (rate != file->rate || strncmp(file->unit, (const char *)at, GMON_UNIT_BYTES) != 0))
		return refuse(reader, "this histogram differs from the first in its rate or unit");
	reader->has_histogram = true;
	file->rate = rate;
	memcpy(file->unit, at, GMON_UNIT_BYTES);
	return read_bins(reader, histogram);
}

static bool read_arc(struct reader *reader, size_t count_size)
{
	const unsigned char *at = input_take(reader->input, 2 * reader->word + count_size);

	if (!at)
		return cut_short(reader, "an arc");

	const uint64_t from = next_word(reader, &at, reader->word) + reader->bias;
	const uint64_t self = next_word(reader, &at, reader->word) + reader->bias;
	const uint64_t count = next_word(reader, &at, count_size);

	if (count)
		map_add(&reader->file->arcs, from, self, count);
	return true;
}

/* The counts of gcc's long-gone -a option, which are in another unit than ticks. */
static bool skip_blocks(struct reader *reader)
{
	const unsigned char *at = input_take(reader->input, 4);

	return (at && input_skip(reader->input, next_word(reader, &at, 4) * 2 * reader->word)) ||
	       cut_short(reader, "a table of basic blocks");
}

static bool read_record(struct reader *reader, unsigned tag)
{
	switch (tag) {
	case TAG_HISTOGRAM:
		return read_histogram(reader);
	case TAG_ARC:
		return read_arc(reader, 4);
	case TAG_BLOCKS:
		return skip_blocks(reader);
	default:
		return refuse(reader,
			      "unknown record type %u; is the file from a %zu-bit program like %s?",
			      tag, reader->word * 8, reader->binary->path);
	}
}

static bool read_tagged(struct reader *reader)
{
	const unsigned char *at = input_take(reader->input, HEADER_BYTES);

	if (!at)
		return refuse(reader, "the header is cut short");
	at += strlen("gmon");

	const uint64_t version = next_word(reader, &at, 4);

	if (version == VERSION_SWAPPED)
		return refuse(reader, "not written by %s, which has the other byte order",
			      reader->binary->path);
	if (version == VERSION_SPROF)
		return refuse(reader, "this is LD_PROFILE's output, which only sprof reads; "
				      "prof-record can profile a shared library");
	if (version != VERSION)
		return refuse(reader, "unknown gmon.out version %" PRIu64, version);
	while ((at = input_take(reader->input, 1))) {
		reader->record = input_offset(reader->input) - 1;
		if (!read_record(reader, *at))
			return false;
	}
	return true;
}

static bool touches_code(const struct binary *binary, const struct histogram *histogram)
{
	for (size_t i = 0; i < binary->segment_count; i++) {
		const struct segment *segment = &binary->segments[i];

		if (segment->executable && segment->address < histogram->high &&
		    histogram->low < segment->address + segment->memory_size)
			return true;
	}
	return false;
}

/* BSD's format has no magic number, so anything else at all ends up here. */
static bool refuse_unknown(const struct reader *reader)
{
	return !input_advise(reader->input, INPUT_GMON, reader->error) &&
	       refuse(reader, "neither a gmon.out file nor a whole BSD header that fits %s",
		      reader->binary->path);
}

static bool read_bsd(struct reader *reader)
{
	const size_t old_size = 3 * reader->word, new_size = 2 * reader->word + 24;
	size_t available, header_size = old_size;
	const unsigned char *at = input_peek(reader->input, new_size, &available);

	if (available < old_size)
		return refuse_unknown(reader);

	struct histogram histogram = next_range(reader, &at, reader->word);

	if (available >= 2 * reader->word + 12 && next_word(reader, &at, 4) == VERSION_BSD44) {
		header_size = new_size;
		reader->file->rate = (uint32_t)next_word(reader, &at, 4);
	}
	/* Here the count is of the bytes before the arcs. */
	if (histogram.count < header_size || histogram.count % BIN_BYTES ||
	    !touches_code(reader->binary, &histogram) || !input_take(reader->input, header_size))
		return refuse_unknown(reader);
	histogram.count = (histogram.count - header_size) / BIN_BYTES;
	if (!read_bins(reader, histogram))
		return false;
	while (!input_at_end(reader->input)) {
		reader->record = input_offset(reader->input);
		if (!read_arc(reader, reader->word))
			return false;
	}
	return true;
}

bool gmon_read(struct gmon_file *file, struct input *input, const struct binary *binary,
	       struct error *error)
{
	struct reader reader = {file, input, binary, error, .word = binary_word_size(binary)};
	const bool tagged = input_starts_with(input, "gmon");

	file->dialect = GMON_EMBEDDED;
	if (input_at_end(input))
		return refuse(&reader, "it is empty; a program writes gmon.out if it was compiled "
				       "and linked with -pg, and exits normally");
	return (tagged ? read_tagged(&reader) : read_bsd(&reader)) && input_ok(input, error);
}

void gmon_release(struct gmon_file *file)
{
	map_release(&file->bins);
	map_release(&file->arcs);
}
