/*
 * A report, built once and shown either as aligned text or as JSON. It is a series of sections,
 * each a list of facts (a JSON object) or a table whose rows are such lists (an array of objects).
 */
#ifndef REPORT_TABLE_H
#define REPORT_TABLE_H

#include <jansson.h>
#include <stdint.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/string-list.h"

enum value_kind {
	VALUE_UNKNOWN, /* "-", or null */
	VALUE_COUNT,
	VALUE_BYTES,
	VALUE_SHARE,
	VALUE_RATIO,
	VALUE_DAYS, /* "3 days" or "3+ days", or {"days": 3, "exact": false} */
	VALUE_PART, /* "3 of 4 (75.0%)", or {"count": 3, "of": 4, "share": 0.75} */
	VALUE_FLAG,
	VALUE_TEXT,
	VALUE_JSON,
	VALUE_FUNCTION, /* its name, or {"symbol": ..., "name": ...} */
};

/* A value is also unknown if its text is NULL, or its number came of dividing by 0. */
struct value {
	enum value_kind kind;
	uint64_t count, whole;
	double number;
	const char *text;
};

#define UNKNOWN ((struct value){.kind = VALUE_UNKNOWN})
#define AS_COUNT(n) ((struct value){.kind = VALUE_COUNT, .count = (n)})
#define AS_BYTES(n) ((struct value){.kind = VALUE_BYTES, .count = (n)})
#define AS_DAYS(n, exact) ((struct value){.kind = VALUE_DAYS, .count = (n), .whole = (exact)})
#define AS_PART(n, all) ((struct value){.kind = VALUE_PART, .count = (n), .whole = (all)})
#define AS_FLAG(truth) ((struct value){.kind = VALUE_FLAG, .count = (truth)})
#define AS_FUNCTION(symbol) ((struct value){.kind = VALUE_FUNCTION, .text = (symbol)})
#define AS_SHARE(a, b) ((struct value){.kind = VALUE_SHARE, .number = (double)(a) / (double)(b)})
#define AS_RATIO(a, b) ((struct value){.kind = VALUE_RATIO, .number = (double)(a) / (double)(b)})
#define AS_TEXT(string) ((struct value){.kind = VALUE_TEXT, .text = (string)})
#define AS_JSON(source) ((struct value){.kind = VALUE_JSON, .text = (source)})

/* Starts zeroed but for the first three members. */
struct table {
	bool as_json;
	size_t name_width; /* as label_function takes it */
	size_t row_limit;  /* for the tables that could be long */

	size_t row_count; /* in this section */
	json_t *document, *rows, *facts;
	struct buffer text;
	const char *title;
	struct string_list headings, cells;
	unsigned word_columns; /* a bit for each column that is not all numbers, so aligns left */
};

/*
 * Each of these two ends the section before, and the title lasts until its own ends. Keys are for
 * JSON; titles and words are for text, where an empty section is left out.
 */
void table_begin_facts(struct table *table, const char *key, const char *title);
void table_begin_rows(struct table *table, const char *key, const char *title);
/* Starts a row. Every row must get the same facts, whose words head the columns. */
void table_begin_row(struct table *table);
void table_add_fact(struct table *table, const char *key, const char *words, struct value value);
/* Texts with commas between, or an array. */
void table_add_list(struct table *table, const char *key, const char *words,
		    const struct string_list *list);

void table_write(struct table *table, FILE *stream);
/* To a path as output_open takes it. */
bool table_save(struct table *table, const char *path, struct error *error);
void table_release(struct table *table);

#endif
