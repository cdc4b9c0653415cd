#include "import/perf-data/data.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"
#include "import/perf-data/header.h"

enum {
	COPY_BYTES = 64 * 1024,
	/* How many records one file of a directory gives before the others have a turn. */
	RECORDS_IN_A_TURN = 64,
	LIMIT_SIBLINGS = 4096,
};

struct reader {
	struct data_header header;
	struct event_choice *choice;
	struct queue queue;
	struct map totals; /* each counter's last value, by id */
	uint64_t samples, unknown_samples;
	uint64_t time; /* of the last record */
};

static void apply_due(struct reader *reader)
{
	for (const struct event *event; (event = queue_take(&reader->queue));)
		sampler_add(reader->header.sampler, event);
}

static void push(struct reader *reader, const struct event *event)
{
	if (sampler_wants(event))
		queue_push(&reader->queue, event);
	if (!event->time || reader->queue.bytes > LIMIT_QUEUE_BYTES)
		apply_due(reader);
}

static void add_sample(struct reader *reader, struct attr *attr, const struct event *event)
{
	if (attr->event == NONE)
		attr->event = event_choice_add(reader->choice, attr->name, strlen(attr->name));

	const enum sample_action action = event_choice_action(reader->choice, attr->event);

	reader->samples++;
	if (action == SAMPLE_RESTART) {
		queue_drop_samples(&reader->queue);
		sampler_reset(reader->header.sampler);
	}
	if (action != SAMPLE_SKIP)
		push(reader, event);
}

/* Under :S, a sample reads a group of counters, and each weighs what it gained since the last. */
static void add_counters(struct reader *reader, struct event *event)
{
	for (size_t i = 0; i < event->sample.counters.count; i++) {
		uint64_t id;
		const uint64_t value = event_counter(event, i, &id);
		struct attr *attr = attrs_find(&reader->header.attrs, id);

		if (!attr)
			continue;

		uint64_t *total = map_at(&reader->totals, id, 0);

		event->sample.period = value > *total ? value - *total : 0;
		*total = value;
		if (event->sample.period)
			add_sample(reader, attr, event);
	}
}

/* False if the record is malformed. */
static bool add_record(struct reader *reader, const unsigned char *record, bool swapped)
{
	const uint32_t type = load_u32(record, swapped);
	struct event event;

	if (type == RECORD_FINISHED_ROUND && !reader->header.has_siblings) {
		queue_end_round(&reader->queue);
		apply_due(reader);
	}
	if (type >= RECORD_ATTR)
		return data_header_add_record(&reader->header, record, swapped);

	struct attr *attr = attrs_of_record(&reader->header.attrs, record);

	if (!attr) {
		reader->unknown_samples += type == PERF_RECORD_SAMPLE;
		return true;
	}
	if (!event_decode(&event, &attr->layout, record))
		return false;
	if (event.time)
		reader->time = event.time;
	if (type != PERF_RECORD_SAMPLE)
		push(reader, &event);
	else if (event.sample.counters.count)
		add_counters(reader, &event);
	else
		add_sample(reader, attr, &event);
	return true;
}

/* False at the end of the stream, or with the error set. */
static bool read_records(struct reader *reader, struct stream *stream, uint64_t count,
			 struct error *error)
{
	for (const unsigned char *record; count && (record = stream_next(stream, error)); count--)
		if (!add_record(reader, record, stream->swapped))
			return stream_fail(stream, "a record is malformed", error);
	return !count;
}

/*
 * The files data.0, data.1 and so on of perf record --threads have no rounds. The one that is
 * furthest behind in time is read next, and the queue sorts the records.
 */
static void read_siblings(struct reader *reader, const struct stream *first, struct error *error)
{
	struct stream *siblings = xcalloc(LIMIT_SIBLINGS, sizeof *siblings);
	size_t count = 0;

	while (count < LIMIT_SIBLINGS) {
		char *path = xasprintf("%s.%zu", input_name(first->input), count);
		struct input *input =
			!count || access(path, F_OK) == 0 ? input_open(path, error) : NULL;

		free(path);
		if (!input)
			break;
		siblings[count++] = (struct stream){
			.input = input, .end = UINT64_MAX, .swapped = first->swapped};
	}
	while (count) {
		struct stream *behind = siblings;

		for (size_t i = 1; i < count; i++)
			if (siblings[i].time < behind->time)
				behind = &siblings[i];
		if (!error->status && read_records(reader, behind, RECORDS_IN_A_TURN, error)) {
			behind->time = reader->time;
		} else {
			input_close(behind->input);
			stream_release(behind);
			*behind = siblings[--count];
		}
	}
	free(siblings);
}

static bool copy_input(struct input *input, int fd, struct error *error)
{
	size_t length;

	for (const void *bytes; (bytes = input_peek(input, COPY_BYTES, &length)) && length;) {
		const ssize_t written = TEMP_FAILURE_RETRY(write(fd, bytes, length));

		if (written < 0)
			return fail_errno(error, "%s: cannot write a temporary copy",
					  input_name(input));
		input_take(input, (size_t)written);
	}
	return input_ok(input, error);
}

/* A file has its build-ids and event names at the end, and they are needed first. */
static struct input *seekable_copy(struct input *input, struct error *error)
{
	const char *directory = getenv("TMPDIR");
	char *path = xasprintf("%s/perf2prof.XXXXXX", directory && *directory ? directory : "/tmp");
	const int fd = mkostemp(path, O_CLOEXEC);
	struct input *copy = NULL;

	if (fd < 0) {
		error_set(error, STATUS_SYSTEM, "%s: cannot make a temporary file: %s", path,
			  strerror(errno));
	} else {
		unlink(path);
		if (copy_input(input, fd, error)) {
			lseek(fd, 0, SEEK_SET);
			copy = input_from_descriptor(input_name(input), fd, error);
		} else {
			close(fd);
		}
	}
	free(path);
	return copy;
}

/* May replace the stream's input with a seekable copy, which the caller closes. */
static bool read_header(struct reader *reader, struct stream *stream, struct error *error)
{
	size_t available;
	const unsigned char *start = input_peek(stream->input, PIPE_HEADER_BYTES, &available);

	if (available < PIPE_HEADER_BYTES) {
		stream->offset = available;
		return stream_fail(stream, "the recording is cut short", error);
	}
	stream->swapped = (*start == '2') != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
	if (load_u64(start + 8, stream->swapped) == PIPE_HEADER_BYTES)
		return input_skip(stream->input, PIPE_HEADER_BYTES);
	if (input_seekable_fd(stream->input) < 0 &&
	    !(stream->input = seekable_copy(stream->input, error)))
		return false;
	return data_header_read_file(&reader->header, stream, error);
}

static bool check_samples(const struct reader *reader, const char *name, struct error *error)
{
	if (reader->samples && reader->unknown_samples)
		diag_warn("%s: skipped %" PRIu64 " samples of no known event", name,
			  reader->unknown_samples);
	if (reader->samples)
		return true;
	if (reader->unknown_samples)
		return fail(error, "%s: none of its %" PRIu64 " samples is of a known event", name,
			    reader->unknown_samples);
	return fail(error, "%s: the recording has no samples; %s", name,
		    reader->header.has_trace
			    ? "turn its trace into some with perf inject --itrace=i100usle --strip"
			    : "record for longer, or raise the frequency with perf record -F");
}

bool data_read(struct input *input, struct sampler *sampler, struct event_choice *choice,
	       struct error *error)
{
	struct reader reader = {.header.sampler = sampler, .choice = choice};
	struct stream stream = {.input = input, .end = UINT64_MAX};
	struct stat status;

	if (fstat(input_seekable_fd(input), &status) == 0)
		sampler->modules.recorded_by = status.st_mtime;
	sampler->processor = processor_native();
	if (read_header(&reader, &stream, error))
		read_records(&reader, &stream, UINT64_MAX, error);
	if (!error->status && reader.header.has_siblings)
		read_siblings(&reader, &stream, error);
	if (!error->status && check_samples(&reader, input_name(input), error)) {
		queue_end(&reader.queue);
		apply_due(&reader);
	}
	queue_release(&reader.queue);
	if (stream.input != input)
		input_close(stream.input);
	stream_release(&stream);
	attrs_release(&reader.header.attrs);
	map_release(&reader.totals);
	return !error->status;
}
