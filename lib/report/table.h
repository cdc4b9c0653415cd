/*
 * A report, built once and shown either as aligned text or as JSON. It is a series of sections,
 * each a list of facts (a JSON object) or a table (an array of objects).
 */
#ifndef REPORT_TABLE_H
#define REPORT_TABLE_H

#include <jansson.h>
#include <stdint.h>

#include "base/buffer.h"

enum value_kind {
	VALUE_UNKNOWN, /* "-", or null */
	VALUE_COUNT,
	VALUE_BYTES,
	VALUE_SHARE,
	VALUE_RATIO,
	VALUE_PART, /* "3 of 4 (75.0%)", or {"count": 3, "of": 4, "share": 0.75} */
	VALUE_FLAG,
	VALUE_TEXT,
	VALUE_JSON,
	VALUE_FUNCTION, /* its name, or {"symbol": ..., "name": ...} */
};

struct value {
	enum value_kind kind;
	uint64_t count, whole;
	double number;
	const char *text;
};

#define UNKNOWN ((struct value){.kind = VALUE_UNKNOWN})
#define AS_COUNT(n) ((struct value){.kind = VALUE_COUNT, .count = (n)})
#define AS_BYTES(n) ((struct value){.kind = VALUE_BYTES, .count = (n)})
#define AS_PART(n, all) ((struct value){.kind = VALUE_PART, .count = (n), .whole = (all)})
#define AS_FLAG(truth) ((struct value){.kind = VALUE_FLAG, .count = (truth)})
#define AS_FUNCTION(symbol) ((struct value){.kind = VALUE_FUNCTION, .text = (symbol)})

/* Each is unknown when the whole is 0, or the text NULL. */
struct value as_share(double part, double whole);
struct value as_ratio(double part, double whole);
struct value as_text(const char *text);
struct value as_json(const char *json);

/* The key is for JSON, and the words for text. */
struct heading {
	const char *key, *words;
};

struct cell {
	char *text;
	bool is_number;
};

/* Starts zeroed but for the first three members. */
struct table {
	bool as_json;
	size_t name_width; /* as label_function takes it */
	size_t row_limit;  /* for the tables that could be long */

	json_t *document, *section;
	struct buffer text;
	struct heading title;
	const struct heading *columns; /* NULL in a list of facts */
	size_t column_count;
	struct cell *cells;
	size_t cell_count, cell_capacity;
};

/* Each of these two ends the section before. The strings last until the next one ends. */
void table_begin_facts(struct table *table, const char *key, const char *title);
/* The columns end with a zeroed one. As text, a table without rows is left out. */
void table_begin_rows(struct table *table, const char *key, const char *title,
		      const struct heading *columns);

void table_add_fact(struct table *table, const char *key, const char *words, struct value value);
/* One value for each column. */
void table_add_row(struct table *table, const struct value *values);

/* To a path as output_open takes it. */
bool table_save(struct table *table, const char *path, struct error *error);
void table_release(struct table *table);

#endif
