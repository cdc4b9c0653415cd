#include "report/table.h"

#include <math.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/output.h"
#include "base/text.h"
#include "report/label.h"

enum {
	GAP = 2,
	/* A longer cell pushes the rest of its own row aside, and no other. */
	WIDEST_COLUMN = 120,
};

struct value as_share(double part, double whole)
{
	return whole > 0 ? (struct value){.kind = VALUE_SHARE, .number = part / whole} : UNKNOWN;
}

struct value as_ratio(double part, double whole)
{
	return whole > 0 ? (struct value){.kind = VALUE_RATIO, .number = part / whole} : UNKNOWN;
}

struct value as_text(const char *text)
{
	return text ? (struct value){.kind = VALUE_TEXT, .text = text} : UNKNOWN;
}

struct value as_json(const char *json)
{
	return json ? (struct value){.kind = VALUE_JSON, .text = json} : UNKNOWN;
}

static json_t *checked(json_t *json)
{
	if (!json)
		out_of_memory();
	return json;
}

static void set_member(json_t *object, const char *key, json_t *value)
{
	if (json_object_set_new(object, key, value) != 0)
		out_of_memory();
}

static json_t *printable_string(const char *text)
{
	char *printable = label_text(text);
	json_t *string = json_string(printable);

	free(printable);
	return string;
}

static json_t *parse_json(const char *text)
{
	json_t *json = json_loads(text, JSON_DECODE_ANY, NULL);

	return json ? json : printable_string(text);
}

static json_t *value_to_json(struct value value)
{
	json_t *object;
	char *name;

	switch (value.kind) {
	case VALUE_COUNT:
	case VALUE_BYTES:
		return value.count > INT64_MAX ? json_real((double)value.count)
					       : json_integer((json_int_t)value.count);
	case VALUE_SHARE:
	case VALUE_RATIO:
		return json_real(round(value.number * 1e6) / 1e6);
	case VALUE_PART:
		object = checked(json_object());
		set_member(object, "count", value_to_json(AS_COUNT(value.count)));
		set_member(object, "of", value_to_json(AS_COUNT(value.whole)));
		set_member(object, "share",
			   value_to_json(as_share((double)value.count, (double)value.whole)));
		return object;
	case VALUE_FLAG:
		return json_boolean(value.count);
	case VALUE_TEXT:
		return printable_string(value.text);
	case VALUE_JSON:
		return parse_json(value.text);
	case VALUE_FUNCTION:
		object = checked(json_object());
		name = label_function(value.text, 0);
		set_member(object, "symbol", printable_string(value.text));
		set_member(object, "name", json_string(name));
		free(name);
		return object;
	default:
		return json_null();
	}
}

static char *part_to_text(uint64_t count, uint64_t whole)
{
	if (!whole)
		return xasprintf("%s of 0", label_count(count).text);
	return xasprintf("%s of %s (%s)", label_count(count).text, label_count(whole).text,
			 label_share((double)count / (double)whole).text);
}

/* A string goes without its quotes. */
static char *json_to_text(const char *source)
{
	json_t *json = checked(parse_json(source));
	char *text = label_text(json_is_string(json) ? json_string_value(json) : source);

	json_decref(json);
	return text;
}

static char *value_to_text(const struct table *table, struct value value)
{
	switch (value.kind) {
	case VALUE_COUNT:
		return xstrdup(label_count(value.count).text);
	case VALUE_BYTES:
		return xstrdup(label_bytes(value.count).text);
	case VALUE_SHARE:
		return xstrdup(label_share(value.number).text);
	case VALUE_RATIO:
		return xasprintf("%.2f", value.number);
	case VALUE_PART:
		return part_to_text(value.count, value.whole);
	case VALUE_FLAG:
		return xstrdup(value.count ? "yes" : "no");
	case VALUE_TEXT:
		return label_text(value.text);
	case VALUE_JSON:
		return json_to_text(value.text);
	case VALUE_FUNCTION:
		return label_function(value.text, table->name_width);
	default:
		return xstrdup("-");
	}
}

static void add_cell(struct table *table, struct value value)
{
	GROW(table->cells, table->cell_capacity, table->cell_count + 1);
	table->cells[table->cell_count++] =
		(struct cell){value_to_text(table, value), value.kind < VALUE_PART};
}

struct column {
	size_t width;
	bool has_words;
};

/* The first row of a table is its headings, which follow the alignment of the rest. */
static struct column *measure_columns(const struct table *table)
{
	struct column *columns = xcalloc(table->column_count, sizeof *columns);

	for (size_t i = 0; i < table->cell_count; i++) {
		struct column *column = &columns[i % table->column_count];
		const size_t width = label_width(table->cells[i].text);

		if (width > column->width && width <= WIDEST_COLUMN)
			column->width = width;
		column->has_words |=
			!table->columns || (i >= table->column_count && !table->cells[i].is_number);
	}
	return columns;
}

static void lay_out(struct table *table)
{
	struct column *columns = measure_columns(table);

	buffer_printf(&table->text, "%s%s\n", table->text.length ? "\n" : "", table->title.words);
	for (size_t i = 0; i < table->cell_count; i++) {
		const struct column *column = &columns[i % table->column_count];
		const bool last = (i + 1) % table->column_count == 0;
		const size_t width = label_width(table->cells[i].text);
		const int spare = width < column->width ? (int)(column->width - width) : 0;

		buffer_printf(&table->text, "%*s%s%*s%s", GAP + (column->has_words ? 0 : spare), "",
			      table->cells[i].text, column->has_words && !last ? spare : 0, "",
			      last ? "\n" : "");
	}
	free(columns);
}

static void drop_cells(struct table *table)
{
	while (table->cell_count)
		free(table->cells[--table->cell_count].text);
}

static void end_section(struct table *table)
{
	if (table->cell_count > (table->columns ? table->column_count : 0))
		lay_out(table);
	drop_cells(table);
}

static void start_section(struct table *table, struct heading title, const struct heading *columns)
{
	end_section(table);
	table->title = title;
	table->columns = columns;
	if (!table->as_json)
		return;
	if (!table->document)
		table->document = checked(json_object());
	table->section = columns ? json_array() : json_object();
	set_member(table->document, title.key, table->section);
}

void table_begin_facts(struct table *table, const char *key, const char *title)
{
	start_section(table, (struct heading){key, title}, NULL);
	table->column_count = 2;
}

void table_begin_rows(struct table *table, const char *key, const char *title,
		      const struct heading *columns)
{
	start_section(table, (struct heading){key, title}, columns);
	for (table->column_count = 0; columns->key; columns++, table->column_count++)
		if (!table->as_json)
			add_cell(table, as_text(columns->words));
}

void table_add_fact(struct table *table, const char *key, const char *words, struct value value)
{
	if (table->as_json) {
		set_member(table->section, key, value_to_json(value));
	} else if (value.kind != VALUE_UNKNOWN) {
		add_cell(table, as_text(words));
		add_cell(table, value);
	}
}

void table_add_row(struct table *table, const struct value *values)
{
	json_t *row = table->as_json ? checked(json_object()) : NULL;

	for (size_t i = 0; i < table->column_count; i++)
		if (row)
			set_member(row, table->columns[i].key, value_to_json(values[i]));
		else
			add_cell(table, values[i]);
	if (row && json_array_append_new(table->section, row) != 0)
		out_of_memory();
}

bool table_save(struct table *table, const char *path, struct error *error)
{
	struct output output;

	end_section(table);
	if (!output_open(&output, path, error))
		return false;
	if (table->as_json) {
		json_dumpf(table->document, output.stream,
			   JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
		fputc('\n', output.stream);
	} else {
		fputs(table->text.text, output.stream);
	}
	return output_commit(&output, error);
}

void table_release(struct table *table)
{
	drop_cells(table);
	free(table->cells);
	buffer_release(&table->text);
	json_decref(table->document);
}
