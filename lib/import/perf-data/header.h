/*
 * What perf.data says about itself: its events, its processor and its build-ids. A file has
 * that in sections around the records; a pipe has it in records of perf's own.
 */
#ifndef IMPORT_PERF_DATA_HEADER_H
#define IMPORT_PERF_DATA_HEADER_H

#include "import/perf-data/attrs.h"
#include "import/perf-data/stream.h"
#include "sampling/sampler.h"

enum {
	PIPE_HEADER_BYTES = 16,
	LIMIT_SECTION_BYTES = 64 << 20,
};

/* Starts zeroed, but for the sampler, which gets the processor and build-ids. Release attrs. */
struct data_header {
	struct sampler *sampler;
	struct attrs attrs;
	bool has_siblings; /* the samples are in data.0 and so on, from perf record --threads */
	bool has_trace;	   /* there is a hardware trace, such as Intel PT */
};

/* Reads the sections of a seekable file, and leaves the stream at its records. */
bool data_header_read_file(struct data_header *header, struct stream *stream, struct error *error);
/* Takes in one of perf's own records. False if it is malformed. */
bool data_header_add_record(struct data_header *header, const unsigned char *record, bool swapped);

#endif
