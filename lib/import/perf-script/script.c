#include "import/perf-script/script.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "import/perf-script/sample.h"

/* A frame mostly has the caller that it had before, and comparing is cheaper than hashing. */
struct cached_line {
	const char *text;
	uint32_t length, point;
	name_id next;
};

/* The lines of call chains, which repeat so much that each is parsed only once. */
struct line_cache {
	struct names texts;
	struct cached_line *lines;
	size_t capacity;
	name_id last;
};

struct reader {
	struct input *input;
	struct event_choice *choice;
	struct text_sample sample;
	struct buffer event_name;
	bool in_chain;		 /* a frame on the next line would belong to the sample */
	bool after_head;	 /* the sample's first line was surely one, and no stray text */
	bool has_time, saw_time; /* this sample has a time; any sample had one */
	bool deferred;		 /* the frames are those of earlier samples */
	bool saw_cookie, saw_deferred;
	bool too_many_events;
	/* Callers are few and recur, so apart from the innermost frames they stay in cache. */
	struct line_cache innermost, callers;
	uint64_t samples;
	uint64_t empty; /* samples that have a time and nothing to count */
};

static void add_sample(struct reader *reader)
{
	const name_id event = event_choice_add(reader->choice, reader->event_name.text,
					       reader->event_name.length);
	const enum sample_action action =
		event == NONE ? SAMPLE_SKIP : event_choice_action(reader->choice, event);

	reader->samples++;
	reader->too_many_events |= event == NONE;
	if (action == SAMPLE_RESTART) {
		sampler_reset(reader->sample.sampler);
		frame_counts_reset(reader->sample.counts);
		reader->sample.unplaced = 0;
	}
	if (action != SAMPLE_SKIP)
		text_sample_count(&reader->sample);
}

static void end_sample(struct reader *reader)
{
	if (reader->deferred)
		text_sample_count_deferred(&reader->sample);
	else if (reader->sample.frame_count || reader->sample.branch_count || reader->sample.cookie)
		add_sample(reader);
	else
		reader->empty += reader->has_time;
	reader->sample.frame_count = reader->sample.branch_count = 0;
	reader->sample.cookie = 0;
	reader->in_chain = reader->has_time = reader->deferred = false;
}

static void start_sample(struct reader *reader, const struct printed_head *head)
{
	end_sample(reader);
	reader->sample.period = head->period;
	reader->sample.pid = head->pid;
	reader->in_chain = !head->has_frame;
	if (head->has_frame)
		text_sample_add_frame(
			&reader->sample,
			text_sample_point(&reader->sample, &head->frame, ORIGIN_SAMPLE));
}

/* With no field to print there, the line before a chain is empty. */
static void enter_chain(struct reader *reader)
{
	if (!reader->in_chain) {
		start_sample(reader, &(struct printed_head){.period = 1});
		buffer_reset(&reader->event_name);
	}
}

static void add_frame(struct reader *reader, uint32_t point)
{
	enter_chain(reader);
	text_sample_add_frame(&reader->sample, point);
}

static struct line_cache *known_lines(struct reader *reader)
{
	return reader->sample.frame_count ? &reader->callers : &reader->innermost;
}

static void add_new_frame(struct reader *reader, struct line line,
			  const struct printed_frame *frame)
{
	if (is_cookie(frame)) {
		enter_chain(reader);
		reader->sample.cookie = frame->address;
		reader->saw_cookie = true;
		return;
	}

	const uint32_t point = text_sample_point(&reader->sample, frame, ORIGIN_CHAIN);
	struct line_cache *cache = known_lines(reader);
	const name_id added = names_intern(&cache->texts, line.text, line.length);

	GROW(cache->lines, cache->capacity, cache->texts.count);
	cache->lines[added] = (struct cached_line){names_text(&cache->texts, added),
						   (uint32_t)line.length, point, added};
	cache->last = added;
	add_frame(reader, point);
}

/* Where a line has several of the branch fields, the first is enough. */
static void add_branches(struct reader *reader, struct slice text)
{
	struct printed_branch branch;
	bool numeric = false;

	for (size_t i = 0; take_branch(&text, &branch); i++) {
		if (i && numeric != branch.to.has_address)
			break;
		numeric = branch.to.has_address;
		text_sample_add_branch(&reader->sample, &branch);
	}
}

static bool has_chain(const struct reader *reader)
{
	return reader->in_chain && (reader->sample.frame_count || reader->sample.cookie);
}

/* A tab marks a frame. Text that has lost its tabs must at least have addresses and modules. */
static bool is_chain_frame(const struct reader *reader, struct slice text,
			   const struct printed_head *head, struct printed_frame *frame)
{
	return reader->in_chain && !head->has_time && parse_frame(text, frame) &&
	       (slice_length(frame->module) || frame->inlined || is_blank(*text.start)) &&
	       (reader->sample.frame_count || reader->after_head);
}

/* Source lines, instructions and registers can follow a frame, on lines of their own. */
static bool is_annotation(const struct reader *reader, struct slice text,
			  const struct printed_head *head)
{
	return has_chain(reader) && !head->has_time &&
	       (is_blank(*text.start) || !slice_length(head->event));
}

static void read_other_line(struct reader *reader, struct line line)
{
	const char *end = line.text + line.length;
	const struct slice text = {
		line.text, find_branches((struct slice){line.text, end}, has_chain(reader))};
	struct printed_head head;
	struct printed_frame frame;
	uint64_t cookie;

	parse_head(text, &head);
	if (parse_deferred_head(text, &cookie)) {
		start_sample(reader, &(struct printed_head){.pid = head.pid});
		reader->sample.cookie = cookie;
		reader->deferred = reader->saw_deferred = reader->after_head = true;
		return;
	}
	if (text.end == end && is_chain_frame(reader, text, &head, &frame)) {
		add_new_frame(reader, line, &frame);
		return;
	}
	if (!is_annotation(reader, text, &head)) {
		start_sample(reader, &head);
		buffer_reset(&reader->event_name);
		buffer_add(&reader->event_name, head.event.start, slice_length(head.event));
		reader->after_head = head.has_time || slice_length(head.event);
		reader->has_time = head.has_time;
		reader->saw_time |= head.has_time;
	}
	if (text.end < end) {
		add_branches(reader, (struct slice){text.end, end});
		end_sample(reader);
	}
}

static bool is_comment(const char *text)
{
	return *text == '|' || (*text == '#' && (!text[1] || is_blank(text[1])));
}

static void read_line(struct reader *reader, struct line line)
{
	struct line_cache *cache = known_lines(reader);
	const name_id known = cache->lines && (reader->in_chain || *line.text == '\t')
				      ? names_find(&cache->texts, line.text, line.length)
				      : NONE;
	struct printed_frame frame;
	const char *record;

	if (known != NONE) {
		cache->lines[cache->last].next = known;
		cache->last = known;
		add_frame(reader, cache->lines[known].point);
	} else if (!line.length) {
		end_sample(reader);
	} else if (*line.text == '\t' &&
		   parse_frame((struct slice){line.text, line.text + line.length}, &frame)) {
		add_new_frame(reader, line, &frame);
	} else if ((record = strstr(line.text, "PERF_RECORD_")) &&
		   (record == line.text || is_blank(record[-1]))) {
		end_sample(reader);
		text_sample_add_record(&reader->sample, record + strlen("PERF_RECORD_"));
	} else if (!is_comment(line.text)) {
		read_other_line(reader, line);
	}
}

/* Consumes lines for as long as each is the one that last followed its predecessor. */
static void read_usual_callers(struct reader *reader)
{
	struct line_cache *cache = &reader->callers;

	while (cache->lines && reader->sample.frame_count <= LIMIT_FRAMES) {
		const name_id next = cache->lines[cache->last].next;
		const struct cached_line *guess = &cache->lines[next];

		if (!input_guess_line(reader->input, guess->text, guess->length))
			return;
		cache->last = next;
		text_sample_add_frame(&reader->sample, guess->point);
	}
}

static bool check_limits(const struct reader *reader, struct error *error)
{
	if (reader->too_many_events)
		return input_fail(reader->input, error, "more events than the limit of %d",
				  LIMIT_EVENTS);
	return reader->sample.frame_count <= LIMIT_FRAMES ||
	       input_fail(reader->input, error,
			  "a call chain is longer than the limit of %d frames", LIMIT_FRAMES);
}

static bool check_samples(const struct reader *reader, struct error *error)
{
	const char *name = input_name(reader->input);
	const uint64_t lines = input_line_number(reader->input);
	const uint64_t dropped = reader->empty + reader->sample.unplaced;

	if (reader->saw_deferred && !reader->saw_cookie)
		diag_warn("%s: ignored its deferred call chains, as no sample shows a cookie; run "
			  "perf script without --no-merge-callchains",
			  name);
	if (reader->samples && dropped)
		diag_warn("%s: dropped %" PRIu64 " samples that perf printed without an address",
			  name, dropped);
	if (reader->samples)
		return true;
	if (reader->empty)
		return fail(error,
			    "%s: none of its %" PRIu64 " samples has an address; run perf script "
			    "with -F +ip,+sym,+symoff,+dso",
			    name, reader->empty);
	if (!lines)
		return fail(error, "%s: the input is empty", name);
	return fail(error,
		    "%s: no sample in its %" PRIu64 " lines; expected perf.data or the output of "
		    "perf script",
		    name, lines);
}

bool script_read(struct input *input, struct sampler *sampler, struct event_choice *choice,
		 struct frame_counts *counts, struct error *error)
{
	struct reader reader = {
		.input = input,
		.choice = choice,
		.sample = {.sampler = sampler, .counts = counts, .mappings.sampler = sampler},
	};

	for (struct line line; check_limits(&reader, error) && input_line(input, &line);) {
		read_line(&reader, line);
		if (reader.in_chain && reader.sample.frame_count)
			read_usual_callers(&reader);
	}
	end_sample(&reader);
	frame_counts_group(counts, sampler->modules.count);

	bool ok = !error->status && input_ok(input, error) && check_limits(&reader, error) &&
		  check_samples(&reader, error);

	/* Every field is optional, so lines of other formats, such as DOT, can parse as frames. */
	if ((!ok || !reader.saw_time) && input_advise(input, INPUT_PERF_SCRIPT, error))
		ok = false;
	text_sample_release(&reader.sample);
	buffer_release(&reader.event_name);
	names_release(&reader.innermost.texts);
	free(reader.innermost.lines);
	names_release(&reader.callers.texts);
	free(reader.callers.lines);
	return ok;
}
