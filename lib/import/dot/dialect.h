/* What the labels of a DOT graph mean, which depends on who wrote it. */
#ifndef IMPORT_DOT_DIALECT_H
#define IMPORT_DOT_DIALECT_H

#include "import/common/name-counts.h"
#include "import/dot/parse.h"

/* A label, decoded and cut into lines. Starts zeroed. */
struct label {
	struct buffer text;
	const char **lines; /* without empty ones and leading blanks */
	size_t count, capacity;
};

/* The state of adding one graph to counts. */
struct dot_reader {
	const struct dot_graph *graph;
	const struct dialect *dialect; /* of the graphs so far, or NULL */
	struct name_counts *counts;
	uint32_t *functions; /* by node: its position in counts, or NONE if it is no function */
	struct label label;
	const char *costs, *edges; /* what the counts measure; the dialect sets them */
	const char *input;
	struct error *error;
};

/* Decodes an attribute into reader->label. */
const struct label *dot_reader_label(struct dot_reader *reader,
				     const struct dot_attributes *attributes,
				     enum dot_attribute which);
/* Makes the node a function that ran. module may be NULL. The result lasts until the next call. */
struct name_counts_function *dot_reader_add_function(struct dot_reader *reader, size_t node,
						     const char *module, const char *name,
						     size_t length);
/* An edge was seen, so it counts at least 1. Does nothing unless both ends are functions. */
void dot_reader_add_call(struct dot_reader *reader, const struct dot_edge *edge, uint64_t count);
/* Whether the id is the prefix and a number, as N12 is. */
bool id_is_numbered(const char *id, const char *prefix);

struct dialect {
	const char *profiler;
	const char *advice;			      /* how to get mangled names */
	bool (*recognise)(struct dot_reader *reader); /* NULL accepts any graph */
	bool (*read)(struct dot_reader *reader);
};

extern const struct dialect gprof2dot_dialect, pprof_dialect, sediment_dialect, plain_dialect;

#endif
