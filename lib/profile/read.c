#include "profile/read.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/limits.h"
#include "base/number.h"
#include "base/text.h"
#include "profile/fields.h"

#define KEY_PREFIX "# profiledb."

enum {
	LARGEST_OFFSET = 65535,
	SAFE_DIGITS = 19, /* so many always fit in 64 bits */
	PREFETCH_BYTES = 8192
};

struct target {
	name_id name;
	uint64_t count;
};

/* A function or inlined frame whose lines are being read. */
struct open_frame {
	frame_id frame;
	uint64_t unused_from; /* it has no record at this offset and discriminator or later */
};

struct reader {
	struct profile *profile;
	struct input *input;
	struct error *error;
	struct open_frame stack[LIMIT_NESTING + 1];
	size_t depth;
	bool versioned, ended;
	bool new_line;		/* no earlier line was for the same place */
	struct target *targets; /* of one line */
	size_t target_count, target_capacity;
	/* The likely ids of the names that come next, up to the input offset guessed_to. */
	name_id guesses[PREFETCH_BATCH];
	size_t guess_count, guesses_used;
	uint64_t guessed_to;
	/* How far the #=first lines have come. */
	size_t listed_frames;
	uint64_t listed_first;
};

#define refuse(reader, ...) input_fail((reader)->input, (reader)->error, __VA_ARGS__)

/* Takes a final ":NUMBER" off the text that ends at *end. */
static inline bool take_count(const char *text, const char **end, uint64_t *count)
{
	const char *digits = *end;

	*count = 0;
	for (uint64_t unit = 1; digits > text && is_digit(digits[-1]); unit *= 10)
		*count += unit * (uint64_t)(*--digits - '0');
	if (digits == *end || digits == text || digits[-1] != ':')
		return false;

	const bool may_have_wrapped = *end - digits > SAFE_DIGITS;

	*end = digits - 1;
	return !may_have_wrapped || scan_decimal(&digits, count);
}

static inline name_id intern(struct reader *reader, const char *text, const char *end)
{
	struct names *names = reader->profile->names;
	const size_t length = (size_t)(end - text);
	const name_id guess = reader->guesses_used < reader->guess_count
				      ? reader->guesses[reader->guesses_used++]
				      : NONE;

	return guess != NONE && names_is(names, guess, text, length)
		       ? guess
		       : names_intern(names, text, length);
}

/*
 * frames_before is the count of frames before this one was looked up. A frame that is not new may
 * have records anywhere.
 */
static struct frame *open_frame(struct reader *reader, frame_id frame, size_t frames_before)
{
	reader->stack[reader->depth++] =
		(struct open_frame){frame, frame < frames_before ? UINT64_MAX : 0};
	return &reader->profile->frames[frame];
}

static bool read_header(struct reader *reader, struct line line)
{
	const char *end = line.text + line.length;
	uint64_t total, head;

	if (*line.text == '\t')
		return refuse(reader, "indented with a tab; the format needs spaces");
	if (!take_count(line.text, &end, &head) || !take_count(line.text, &end, &total))
		return refuse(reader, "expected NAME:TOTAL:HEAD with 64-bit whole numbers: %.80s",
			      line.text);
	reader->depth = 0;

	const size_t frames = reader->profile->frame_count;
	struct frame *function = open_frame(
		reader, profile_frame(reader->profile, intern(reader, line.text, end)), frames);

	function->total = count_add(function->total, total);
	function->head = count_add(function->head, head);
	return true;
}

/* A name may hold spaces and colons: it ends at the first ":DIGITS" that ends a word. */
static bool scan_targets(struct reader *reader, const char *at, const char *line_end)
{
	reader->target_count = 0;
	while (*(at = skip_blanks(at))) {
		const char *name = at, *end;
		uint64_t count;

		for (;; at++) {
			const char *space = memchr(at, ' ', (size_t)(line_end - at));

			end = at = space ? space : line_end;
			if (take_count(name, &end, &count))
				break;
			if (!space || end != at)
				return refuse(reader,
					      "expected CALLEE:COUNT with a 64-bit whole "
					      "number: %.80s",
					      name);
		}
		GROW(reader->targets, reader->target_capacity, reader->target_count + 1);
		reader->targets[reader->target_count++] =
			(struct target){intern(reader, name, end), count};
	}
	return true;
}

static void add_record(struct reader *reader, struct record addition)
{
	if (reader->new_line)
		profile_append_record(reader->profile, addition);
	else
		profile_add_records(reader->profile, &addition, 1);
}

/* Writers sort lines by location. While locations rise, a record is new and needs no lookup. */
static void note_location(struct reader *reader, struct location location)
{
	struct open_frame *open = &reader->stack[reader->depth - 1];
	const uint64_t key = (uint64_t)location.offset << 32 | location.discriminator;

	reader->new_line = key >= open->unused_from && key != UINT64_MAX;
	if (reader->new_line)
		open->unused_from = key + 1;
}

/* Of two mentions on one line the last counts, as it does for LLVM. */
static bool read_targets(struct reader *reader, struct record key, const char *at, const char *end)
{
	if (at == end)
		return true;
	if (!scan_targets(reader, at, end))
		return false;
	for (size_t i = 0; i < reader->target_count; i++)
		by_name_set(&reader->profile->last_mentions, reader->targets[i].name, i);
	for (size_t i = 0; i < reader->target_count; i++) {
		key.target = reader->targets[i].name;
		key.count = reader->targets[i].count;
		if (by_name_get(&reader->profile->last_mentions, key.target) == i)
			add_record(reader, key);
	}
	return true;
}

static bool read_inlined(struct reader *reader, struct location site, const char *text,
			 const char *end)
{
	uint64_t total;

	if (!take_count(text, &end, &total))
		return refuse(reader, "expected a count or CALLEE:TOTAL: %.80s", text);
	if (reader->depth > LIMIT_NESTING)
		return refuse(reader, "frames nest deeper than the limit of %d", LIMIT_NESTING);

	const size_t frames = reader->profile->frame_count;
	const frame_id inlined =
		profile_inlined(reader->profile, reader->stack[reader->depth - 1].frame, site,
				intern(reader, text, end));
	struct frame *frame = open_frame(reader, inlined, frames);

	frame->total = count_add(frame->total, total);
	return true;
}

static bool read_attribute(struct reader *reader, struct frame *frame, const char *text)
{
	const char *checksum = after_prefix(text, "!CFGChecksum:");
	const char *at = checksum ? checksum : after_prefix(text, "!Attributes:");
	uint64_t value;

	if (equal(text, "!Flat")) {
		frame->flat = true;
		return true;
	}
	if (!at)
		return refuse(reader, "expected !CFGChecksum, !Attributes or !Flat: %.80s", text);
	at = skip_blanks(at);
	if (!scan_decimal(&at, &value) || *at || (!checksum && value > UINT32_MAX))
		return refuse(reader, "not a whole number in range: %.80s", text);
	if (checksum) {
		frame->checksum = value;
		frame->has_checksum = true;
	} else {
		frame->attributes |= (uint32_t)value;
	}
	return true;
}

static bool scan_location(const char **at, struct location *location)
{
	uint64_t offset, discriminator = 0, largest = LARGEST_OFFSET;

	if (!scan_decimal(at, &offset))
		return false;
	/* LLVM does not check an offset that has a discriminator. */
	if (**at == '.') {
		++*at;
		if (!scan_decimal(at, &discriminator))
			return false;
		largest = UINT32_MAX;
	}
	*location = (struct location){(uint32_t)offset, (uint32_t)discriminator};
	return offset <= largest && discriminator <= UINT32_MAX && *(*at)++ == ':' && **at == ' ';
}

static bool read_body(struct reader *reader, struct line line)
{
	const char *at = line.text, *end = line.text + line.length;

	while (*at == ' ')
		at++;
	if (*at == '#')
		return true;
	if (!reader->depth)
		return refuse(reader, "an indented line before any NAME:TOTAL:HEAD line");
	if ((size_t)(at - line.text) < reader->depth)
		reader->depth = (size_t)(at - line.text);

	struct record record = {.frame = reader->stack[reader->depth - 1].frame, .target = NONE};
	const char *start = at;

	if (*at == '!')
		return read_attribute(reader, &reader->profile->frames[record.frame], at);
	if (!scan_location(&at, &record.location))
		return refuse(reader,
			      "expected 'OFFSET[.DISCRIMINATOR]: ', with an offset up to "
			      "65535: %.80s",
			      start);
	at = skip_blanks(at);

	const char *vtables = *at == 'v' ? after_prefix(at, "vtables ") : NULL;

	if (!vtables && !is_digit(*at))
		return read_inlined(reader, record.location, at, end);
	note_location(reader, record.location);
	record.kind = RECORD_VTABLE;
	if (vtables)
		return read_targets(reader, record, vtables, end);
	if (!scan_decimal(&at, &record.count) || (*at && *at != ' '))
		return refuse(reader, "the count is not a 64-bit whole number: %.80s", start);
	record.kind = RECORD_COST;
	add_record(reader, record);
	record.kind = RECORD_CALL;
	return read_targets(reader, record, at, end);
}

static bool read_format(struct reader *reader, const char *value)
{
	const char *at = value;
	uint64_t format;

	if (reader->versioned)
		return refuse(reader,
			      "a new profile starts, but the one before lacks its '" KEY_PREFIX
			      "end' line: it was cut short");
	if (!scan_decimal(&at, &format) || *at || !format)
		return refuse(reader, "profiledb.format is not a version number: %.40s", value);
	if (format > PROFILE_FORMAT)
		return refuse(reader,
			      "profiledb.format %" PRIu64 " is newer than format %d, which "
			      "this release reads; upgrade profiledb",
			      format, PROFILE_FORMAT);
	reader->versioned = true;
	return true;
}

static bool read_key(struct reader *reader, const char *text)
{
	const char *colon = strchr(text, ':'), *format = after_prefix(text, "format:");

	if (equal(text, "end")) {
		reader->ended = true;
		return true;
	}
	if (format && !reader->versioned && reader->depth) {
		input_unread_line(reader->input);
		reader->ended = true;
		return true;
	}
	if (format)
		return read_format(reader, skip_blanks(format));
	if (!colon)
		return !reader->versioned ||
		       refuse(reader, "expected '" KEY_PREFIX "KEY: VALUE' or '" KEY_PREFIX
				      "end'; is the file cut short?");

	char *key = xstrndup(text, (size_t)(colon - text));
	struct profile *profile = reader->profile;
	bool ok = meta_parse(&profile->meta, key, colon + 1, reader->error);

	if (ok && equal(key, "symbols") && !profile->may_be_unresolved &&
	    meta_unresolved(&profile->meta))
		ok = fail(reader->error,
			  "the profile is unresolved: it has addresses and no names; "
			  "pass it through prof-resolve first");
	free(key);
	return ok || refuse(reader, "%s", reader->error->message);
}

static bool read_fields(struct reader *reader, const char *text)
{
	const char *fault = "a #= line before any function";

	if (reader->depth) {
		struct facts *known = &reader->profile->frames[reader->stack[0].frame].facts;
		struct facts facts = *known;

		if (!(fault = fields_parse(&facts, reader->profile->names, text)))
			*known = facts;
	}
	/* In a profile without our format line, a faulty #= line is an ordinary comment. */
	return !fault || !reader->versioned || refuse(reader, "%s", fault);
}

/* Each number is the next function's first, less that of the function before. */
static bool read_first_steps(struct reader *reader, const char *at)
{
	struct profile *profile = reader->profile;

	for (uint64_t step; *(at = skip_blanks(at));) {
		if (!scan_decimal(&at, &step) || step > SHARE_ONE - reader->listed_first)
			return refuse(reader, "#=first takes whole numbers whose sum is at most %d",
				      SHARE_ONE);
		while (reader->listed_frames < profile->frame_count &&
		       profile->frames[reader->listed_frames].parent != NONE)
			reader->listed_frames++;
		if (reader->listed_frames == profile->frame_count)
			return refuse(reader, "#=first has more numbers than there are functions");
		reader->listed_first += step;
		profile->frames[reader->listed_frames++].facts.first =
			(uint32_t)reader->listed_first;
	}
	return true;
}

static bool read_line(struct reader *reader, struct line line)
{
	const char *rest;

	if (*line.text == ' ')
		return read_body(reader, line);
	if (*line.text != '#')
		return !line.length || read_header(reader, line);
	if (line.text[1] == '=' && is_blank(line.text[2]))
		return read_fields(reader, line.text + 2);
	if (reader->versioned && (rest = after_prefix(line.text, "#=first ")))
		return read_first_steps(reader, rest);
	return !(rest = after_prefix(line.text, KEY_PREFIX)) || read_key(reader, rest);
}

/*
 * Prefetches the names on the coming lines, taking any word before a colon for one. A wrong guess
 * costs only time.
 */
static void guess_names(struct reader *reader)
{
	struct name names[PREFETCH_BATCH];
	size_t count = 0, available;
	const char *start = (const char *)input_peek(reader->input, 0, &available), *at = start;
	const char *end = start + (available < PREFETCH_BYTES ? available : PREFETCH_BYTES);

	while (count < PREFETCH_BATCH && at < end) {
		const char *stop = memchr(at, *at == '#' ? '\n' : ':', (size_t)(end - at));

		if (!stop)
			break;
		if (*stop == ':')
			names[count++] = (struct name){at, (size_t)(stop - at)};
		/* Counts, locations and white space all come no later than the colon in ASCII. */
		for (at = stop + 1; at < end && (unsigned char)*at <= ':' && *at != '#';)
			at++;
	}
	names_guess(reader->profile->names, names, count, reader->guesses);
	reader->guess_count = count;
	reader->guesses_used = 0;
	reader->guessed_to =
		input_offset(reader->input) + (size_t)((count < PREFETCH_BATCH ? end : at) - start);
}

static bool next_line(struct reader *reader, struct line *line)
{
	if (input_offset(reader->input) >= reader->guessed_to)
		guess_names(reader);
	return input_line(reader->input, line);
}

static bool read_profile(struct profile *profile, struct input *input,
			 const struct profile_watcher *watcher, struct error *error)
{
	struct reader reader = {.profile = profile, .input = input, .error = error};
	bool ok = true;

	for (struct line line; ok && !reader.ended && next_line(&reader, &line);)
		ok = read_line(&reader, line) &&
		     (!watcher || watcher->check(watcher->context, profile, error) ||
		      refuse(&reader, "%s", error->message));
	free(reader.targets);
	if (!ok || !input_ok(input, error))
		return false;
	if (reader.versioned && !reader.ended)
		return refuse(&reader, "cut short: the '" KEY_PREFIX "end' line is missing");
	if (!input_offset(input))
		return fail(error, "%s: empty, not a profile", input_name(input));
	return profile->frame_count || refuse(&reader, "the profile has no function");
}

bool profile_read_watched(struct profile *profile, struct input *input,
			  const struct profile_watcher *watcher, struct error *error)
{
	const bool first = !input_offset(input), ok = read_profile(profile, input, watcher, error);

	if (!ok && first)
		input_advise(input, INPUT_PROFILE, error);
	return ok;
}

bool profile_read_next(struct profile *profile, struct input *input, struct error *error)
{
	return profile_read_watched(profile, input, NULL, error);
}

bool profile_follows(struct input *input)
{
	for (struct line line; input_line(input, &line);) {
		if (line.length && (*line.text != '#' || after_prefix(line.text, KEY_PREFIX))) {
			input_unread_line(input);
			return true;
		}
	}
	return false;
}

bool profile_expect_end(struct input *input, struct error *error)
{
	if (profile_follows(input))
		return input_fail(input, error,
				  "a second profile starts here; combine them with prof-merge");
	return input_ok(input, error);
}

bool profile_read(struct profile *profile, struct input *input, struct error *error)
{
	return profile_read_next(profile, input, error) && profile_expect_end(input, error);
}

bool profile_load(struct profile *profile, const char *path, struct error *error)
{
	struct input *input = input_open(path, error);
	const bool ok = input && profile_read(profile, input, error);

	input_close(input);
	return ok;
}
