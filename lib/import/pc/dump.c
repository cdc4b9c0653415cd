#include "import/pc/dump.h"

#include <inttypes.h>

#include "base/number.h"
#include "base/text.h"
#include "import/pc/columns.h"

#define RECORDER_MAGIC "\177pcrec1"
#define RECORDER_HOOK "__cyg_profile_func_enter"

enum {
	RECORDER_MAGIC_BYTES = 8, /* the last is the word size */
	TEXT_TEST_BYTES = 256,
};

struct dump {
	struct trace *trace;
	struct input *input;
	struct dump_format format;
	struct error *error;
};

static void count(const struct dump *dump, const uint64_t *addresses, uint64_t times)
{
	/* The call is before its return address, which may be the start of another function. */
	const uint64_t back = dump->format.returns ? 1U + dump->trace->thumb : 0;

	if (dump->format.pairs)
		trace_call(dump->trace, addresses[0] - back, addresses[1], times);
	else
		trace_hit(dump->trace, addresses[0], times);
}

/* A count never starts with 0, so that a second address is seldom taken for one. */
static bool take_line(void *context, const char *line)
{
	const struct dump *dump = context;
	const bool pairs = dump->format.pairs;
	uint64_t addresses[2] = {0}, times = 1;
	const char *at = line;
	const bool addressed =
		column_hex(&at, &addresses[0]) && (!pairs || column_hex(&at, &addresses[1]));

	if (addressed && *at && (*at != '0' || !at[1]))
		column_decimal(&at, &times);
	if (addressed && (!*at || *at == '#')) {
		count(dump, addresses, times);
		return true;
	}
	return input_fail(dump->input, dump->error,
			  "expected %s in hex and perhaps a decimal count, but got '%.60s'%s",
			  pairs ? "a caller and a callee" : "an address", line,
			  addressed && !pairs ? "; callers and callees need --pairs" : "");
}

static bool read_text(struct dump *dump)
{
	size_t available;
	const char *start = (const char *)input_peek(dump->input, TEXT_TEST_BYTES, &available);

	for (size_t i = 0; i < available && i < TEXT_TEST_BYTES && !starts_as_utf16(start); i++)
		if ((unsigned char)start[i] < '\t')
			return !input_advise(dump->input, INPUT_ADDRESSES, dump->error) &&
			       input_fail_at(dump->input, i, dump->error,
					     "this is not text; for raw words, give --raw WIDTH");
	return columns_read(dump->input, take_line, dump, dump->error);
}

static bool take_words(const struct dump *dump, uint64_t *words, size_t count)
{
	const size_t width = dump->format.width;
	const unsigned char *bytes = input_take(dump->input, count * width);

	for (size_t i = 0; bytes && i < count; i++)
		words[i] = load_word(bytes + i * width, width, dump->format.order == ORDER_BIG);
	return bytes;
}

static bool cut_short(const struct dump *dump, const char *what)
{
	return input_fail_at(dump->input, input_offset(dump->input), dump->error,
			     "the dump ends in the middle of %s", what);
}

static bool read_raw(struct dump *dump)
{
	const struct binary *binary = &dump->trace->binary;
	uint64_t addresses[2] = {0};

	/* Any bytes at all parse as words, so the format is checked first. */
	if (input_advise(dump->input, INPUT_RAW_ADDRESSES, dump->error))
		return false;
	if (dump->format.order == ORDER_OF_BINARY)
		dump->format.order = binary_is_big_endian(binary) ? ORDER_BIG : ORDER_LITTLE;
	while (take_words(dump, addresses, dump->format.pairs ? 2 : 1))
		count(dump, addresses, 1);
	return input_at_end(dump->input) ||
	       cut_short(dump, dump->format.pairs ? "a pair" : "a word");
}

static void find_offset(struct trace *trace, uint64_t hook)
{
	const struct ranges *ranges = &trace->ranges;

	for (size_t i = 0; i < ranges->count; i++)
		if (equal(range_name(ranges, &ranges->list[i]), RECORDER_HOOK))
			trace->offset = (hook & ~(uint64_t)trace->thumb) - ranges->list[i].start;
}

/* The hook is given the very start of the callee. A table may lack some functions. */
static bool fits_build(const struct trace *trace, uint64_t callee)
{
	const uint64_t address = trace_address(trace, callee);
	const struct piece *piece = ranges_piece_at(&trace->ranges, address);

	return !trace->binary.elf || !piece || piece->start == address;
}

static bool read_slots(const struct dump *dump, uint64_t slot_count)
{
	uint64_t slot[3]; /* return address, callee, count */

	for (uint64_t i = 0; i < slot_count; i++) {
		const uint64_t offset = input_offset(dump->input);

		if (!take_words(dump, slot, 3))
			return cut_short(dump, "the recorder's buffer");
		if (!slot[2])
			continue;
		if (!fits_build(dump->trace, slot[1]))
			return input_fail_at(dump->input, offset, dump->error,
					     "not recorded by this build of %s, where no function "
					     "starts at %#" PRIx64,
					     dump->trace->binary.path,
					     trace_address(dump->trace, slot[1]));
		count(dump, slot, slot[2]);
	}
	return true;
}

/* Whatever follows the buffer is ignored, since a debugger may dump whole pages. */
static bool read_recorder(struct dump *dump)
{
	enum {
		ONE,
		SLOT_COUNT,
		HOOK,
		LOST,
		HEADER_WORDS
	};
	uint64_t header[HEADER_WORDS];
	size_t available;
	const unsigned char *start = input_peek(dump->input, RECORDER_MAGIC_BYTES + 1, &available);

	if (available <= RECORDER_MAGIC_BYTES)
		return cut_short(dump, "the recorder's header");
	dump->format.width = start[RECORDER_MAGIC_BYTES - 1];
	dump->format.order = start[RECORDER_MAGIC_BYTES] ? ORDER_LITTLE : ORDER_BIG;
	dump->format.pairs = dump->format.returns = true;
	input_skip(dump->input, RECORDER_MAGIC_BYTES);

	const bool sound = dump->format.width >= 2 && dump->format.width <= 8;

	if (sound && !take_words(dump, header, HEADER_WORDS))
		return cut_short(dump, "the recorder's header");
	if (!sound || header[ONE] != 1)
		return input_fail_at(dump->input, 0, dump->error,
				     "the recorder's header is damaged");
	if (!dump->format.offset_known)
		find_offset(dump->trace, header[HOOK]);
	if (!read_slots(dump, header[SLOT_COUNT]))
		return false;
	if (header[LOST])
		diag_warn("%s: the recorder had no room for %" PRIu64
			  " calls; build it with PC_RECORDER_SLOTS above %" PRIu64,
			  input_name(dump->input), header[LOST], header[SLOT_COUNT]);
	return true;
}

bool dump_read(struct trace *trace, struct input *input, struct dump_format format,
	       struct error *error)
{
	struct dump dump = {trace, input, format, error};
	const bool ok = input_starts_with(input, RECORDER_MAGIC) ? read_recorder(&dump)
			: format.width				 ? read_raw(&dump)
								 : read_text(&dump);

	return ok && input_ok(input, error) && trace_finish(trace, input_name(input), error);
}
