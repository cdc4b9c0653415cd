/*
 * usage: perf-synth [-bpxsz] [-a ARCHITECTURE] [-r REGISTER-MASK] <SCRIPT >perf.data
 *
 * Writes the recordings that this machine cannot make.
 *
 *	-b	big-endian
 *	-p	as perf writes to a pipe
 *	-x	with every field that comes before the user stack, and IDENTIFIER
 *	-s	branches in call-stack mode
 *	-z	packed as newer releases do, in records of type 83
 *
 * The script has these lines, events first. Numbers are as in C.
 *
 *	event NAME
 *	buildid HEX PATH
 *	mmap TIME PID START LENGTH OFFSET PATH
 *	fork TIME PID PARENT
 *	exec TIME PID
 *	lost TIME COUNT
 *	round
 *	deferred TIME PID COOKIE N...
 *	sample TIME PID EVENT PERIOD IP [chain N...] [branches FROM TO...] [regs N...] [stack N...]
 */
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
	ATTR_BYTES = 112,
	FIRST_ID = 100,
	MOST = 64
};

struct bytes {
	unsigned char data[1 << 20];
	size_t size;
};

static bool big, piped, extras, call_stack, packed, has_branches, has_chains;
static const char *architecture = "x86_64";
static uint64_t register_mask;
static char *events[MOST];
static size_t event_count;
static struct bytes records, build_ids, scratch, file, *to;

static void put(uint64_t value, size_t size)
{
	for (size_t i = 0; i < size; i++)
		to->data[to->size++] = (unsigned char)(value >> 8 * (big ? size - 1 - i : i));
}

static void put_bytes(const void *bytes, size_t size)
{
	memcpy(to->data + to->size, bytes, size);
	to->size += size;
}

static void put_string(const char *text)
{
	put_bytes(text, strlen(text));
	for (size_t i = strlen(text) % 8; i < 8; i++)
		put(0, 1);
}

static void put_counted_string(const char *text)
{
	put(strlen(text) / 8 * 8 + 8, 4);
	put_string(text);
}

static size_t begin(uint32_t type, uint16_t misc)
{
	put(type, 4);
	put(misc, 2);
	put(0, 2);
	return to->size - 8;
}

static void end(size_t start)
{
	const size_t size = to->size;

	to->size = start + 6;
	put(size - start, 2);
	to->size = size;
}

static uint64_t number(void)
{
	return strtoull(strtok(NULL, " \n"), NULL, 0);
}

/* The fields from the pid to the cpu, which end other records too. */
static void put_identity(uint64_t time, uint64_t pid, uint64_t event, bool sample)
{
	put(pid, 4);
	put(pid, 4);
	put(time, 8);
	if (extras && sample)
		put(0xdead, 8);
	put(FIRST_ID + event, 8);
	if (extras) {
		put(FIRST_ID + event, 8);
		put(0, 8);
	}
	if (extras && !sample)
		put(FIRST_ID + event, 8);
}

struct list {
	uint64_t items[MOST];
	size_t count;
};

static void put_list(const struct list *list)
{
	for (size_t i = 0; i < list->count; i++)
		put(list->items[i], 8);
}

static void put_branches(const struct list *branches)
{
	put(branches->count / 2, 8);
	if (extras)
		put(0, 8);
	for (size_t i = 0; i < branches->count; i += 2) {
		put(branches->items[i], 8);
		put(branches->items[i + 1], 8);
		put(0, 8);
	}
}

static void put_sample(void)
{
	const uint64_t time = number(), pid = number(), event = number(), period = number();
	const uint64_t ip = number();
	const size_t start = begin(PERF_RECORD_SAMPLE,
				   ip >> 63 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER);
	struct list lists[4] = {0}, *list = lists;

	for (char *word; (word = strtok(NULL, " \n"));)
		if (strchr("cbrs", *word))
			list = &lists[strcspn("cbrs", (char[]){*word, 0})];
		else
			list->items[list->count++] = strtoull(word, NULL, 0);
	if (extras)
		put(FIRST_ID + event, 8);
	put(ip, 8);
	put_identity(time, pid, event, true);
	put(period, 8);
	if (has_chains) {
		put(lists[0].count, 8);
		put_list(&lists[0]);
	}
	if (extras) {
		put(4, 4);
		put(0, 4);
	}
	if (has_branches)
		put_branches(&lists[1]);
	if (register_mask) {
		put(PERF_SAMPLE_REGS_ABI_64, 8);
		put_list(&lists[2]);
		put(8 * lists[3].count, 8);
		put_list(&lists[3]);
		put(8 * lists[3].count, 8);
	}
	end(start);
}

static void put_process_record(const char *kind)
{
	const uint64_t time = number(), pid = number();
	size_t start;

	if (*kind == 'm') {
		start = begin(PERF_RECORD_MMAP, PERF_RECORD_MISC_USER);
		put(pid << 32 | pid, 8);
		for (int i = 0; i < 3; i++)
			put(number(), 8);
		put_string(strtok(NULL, "\n"));
	} else if (*kind == 'f') {
		const uint64_t parent = number();

		start = begin(PERF_RECORD_FORK, 0);
		for (int i = 0; i < 4; i++)
			put(i % 2 ? parent : pid, 4);
		put(time, 8);
	} else if (*kind == 'd') {
		struct list chain = {0};

		start = begin(22, PERF_RECORD_MISC_USER);
		put(number(), 8);
		for (char *word; (word = strtok(NULL, " \n"));)
			chain.items[chain.count++] = strtoull(word, NULL, 0);
		put(chain.count, 8);
		put_list(&chain);
	} else if (*kind == 'e') {
		start = begin(PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC);
		put(pid << 32 | pid, 8);
		put_string("prog");
	} else {
		start = begin(PERF_RECORD_LOST, 0);
		put(FIRST_ID, 8);
		put(pid, 8);
	}
	put_identity(time, pid, 0, false);
	end(start);
}

/* Padded with zeros, as before perf stated the length. */
static void put_build_id(void)
{
	const char *hex = strtok(NULL, " ");
	unsigned char id[24] = {0};

	to = piped ? &records : &build_ids;

	const size_t start = begin(67, PERF_RECORD_MISC_USER);

	for (size_t i = 0; i < 20 && hex[2 * i]; i++)
		sscanf(hex + 2 * i, "%2hhx", &id[i]);
	put(UINT32_MAX, 4);
	put_bytes(id, sizeof id);
	put_string(strtok(NULL, "\n"));
	end(start);
}

static void read_script(void)
{
	static char script[1 << 20];

	script[fread(script, 1, sizeof script - 1, stdin)] = '\0';
	has_branches = strstr(script, " branches ");
	has_chains = !has_branches || strstr(script, " chain ");
	for (char *rest = script, *line; (line = strsep(&rest, "\n"));) {
		const char *kind = strtok(line, " ");

		to = &records;
		if (!kind)
			continue;
		if (!strcmp(kind, "event"))
			events[event_count++] = strtok(NULL, "\n");
		else if (!strcmp(kind, "buildid"))
			put_build_id();
		else if (!strcmp(kind, "round"))
			end(begin(68, 0));
		else if (!strcmp(kind, "sample"))
			put_sample();
		else
			put_process_record(kind);
	}
}

/* One zstd frame of raw blocks, cut wherever a record is full. */
static void pack_records(void)
{
	to = &scratch;
	for (size_t at = 0, size; at < records.size; at += size) {
		const size_t start = begin(83, 0);

		size = records.size - at < 50 ? records.size - at : 50;
		put((at ? 0 : 6) + 3 + size, 8);
		if (!at)
			put_bytes("\x28\xb5\x2f\xfd\x00\x00", 6);
		put_bytes((unsigned char[]){(unsigned char)(size << 3), (unsigned char)(size >> 5),
					    0},
			  3);
		put_bytes(records.data + at, size);
		while (to->size % 8)
			put(0, 1);
		end(start);
	}
	records = scratch;
	scratch.size = 0;
}

static void put_attr(size_t event)
{
	const size_t start = to->size;
	const uint64_t more = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ADDR | PERF_SAMPLE_STREAM_ID |
			      PERF_SAMPLE_CPU | PERF_SAMPLE_RAW;

	put(PERF_TYPE_HARDWARE, 4);
	put(ATTR_BYTES, 4);
	/* Reading a pipe, perf may name an event by this number. */
	put(strcmp(events[event], "instructions") ? PERF_COUNT_HW_CPU_CYCLES
						  : PERF_COUNT_HW_INSTRUCTIONS,
	    8);
	put(1, 8);
	put(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
		    PERF_SAMPLE_PERIOD | (has_branches ? PERF_SAMPLE_BRANCH_STACK : 0) |
		    (has_chains ? PERF_SAMPLE_CALLCHAIN : 0) |
		    (register_mask ? PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER : 0) |
		    (extras ? more : 0),
	    8);
	put(PERF_FORMAT_ID, 8);
	put(UINT64_C(1) << (big ? 63 - 18 : 18), 8); /* sample_id_all */
	while (to->size < start + 72)
		put(0, 8);
	put(!has_branches ? 0
			  : (call_stack ? PERF_SAMPLE_BRANCH_CALL_STACK : PERF_SAMPLE_BRANCH_ANY) |
				    (extras ? 1 << 17 : 0),
	    8);
	put(register_mask, 8);
	while (to->size < start + ATTR_BYTES)
		put(0, 8);
}

static void put_feature(int feature)
{
	if (feature == 2) {
		put_bytes(build_ids.data, build_ids.size);
	} else if (feature != 12) {
		put_counted_string(feature == 3 ? "secret-host" : architecture);
	} else {
		put(event_count, 4);
		put(ATTR_BYTES, 4);
		for (size_t i = 0; i < event_count; i++) {
			put_attr(i);
			put(1, 4);
			put_counted_string(events[i]);
			put(FIRST_ID + i, 8);
		}
	}
}

static const int features[] = {2, 3, 6, 12};

static void put_pipe(void)
{
	put(16, 8);
	for (size_t i = 0; i < event_count; i++) {
		const size_t start = begin(64, 0);

		put_attr(i);
		put(FIRST_ID + i, 8);
		end(start);
	}
	for (size_t i = 1; i < 4; i++) {
		const size_t start = begin(80, 0);

		put((uint64_t)features[i], 8);
		put_feature(features[i]);
		end(start);
	}
	put_bytes(records.data, records.size);
}

static void put_file(void)
{
	const size_t attrs = 104 + 8 * event_count, data = attrs + (ATTR_BYTES + 16) * event_count;
	const uint64_t header[] = {104,
				   ATTR_BYTES + 16,
				   attrs,
				   data - attrs,
				   data,
				   records.size,
				   0,
				   0,
				   1 << 2 | 1 << 3 | 1 << 6 | 1 << 12,
				   0,
				   0,
				   0};

	for (size_t i = 0; i < sizeof header / sizeof *header; i++)
		put(header[i], 8);
	for (size_t i = 0; i < event_count; i++)
		put(FIRST_ID + i, 8);
	for (size_t i = 0; i < event_count; i++) {
		put_attr(i);
		put(104 + 8 * i, 8);
		put(8, 8);
	}
	put_bytes(records.data, records.size);
	for (size_t i = 0; i < 4; i++) {
		const size_t before = scratch.size;

		to = &scratch;
		put_feature(features[i]);
		to = &file;
		put(data + records.size + 4 * 16 + before, 8);
		put(scratch.size - before, 8);
	}
	put_bytes(scratch.data, scratch.size);
}

int main(int argc, char **argv)
{
	for (int option; (option = getopt(argc, argv, "bpxsza:r:")) != -1;) {
		big |= option == 'b';
		piped |= option == 'p';
		extras |= option == 'x';
		call_stack |= option == 's';
		packed |= option == 'z';
		if (option == 'a')
			architecture = optarg;
		if (option == 'r')
			register_mask = strtoull(optarg, NULL, 0);
	}
	read_script();
	if (packed)
		pack_records();
	to = &file;
	put(UINT64_C(0x32454c4946524550), 8);
	(piped ? put_pipe : put_file)();
	return fwrite(file.data, file.size, 1, stdout) != 1;
}
