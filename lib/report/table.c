/* The commands give jansson an allocator that never fails; see cli/process.c. */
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

static enum value_kind kind_of(struct value value)
{
	const bool known = value.kind >= VALUE_TEXT ? value.text != NULL : isfinite(value.number);

	return known ? value.kind : VALUE_UNKNOWN;
}

static json_t *take_string(char *text)
{
	json_t *string = json_string(text);

	free(text);
	return string;
}

static json_t *parse_json(const char *text)
{
	json_t *json = json_loads(text, JSON_DECODE_ANY, NULL);

	return json ? json : take_string(printable_copy(text));
}

static json_t *function_to_json(const char *symbol)
{
	json_t *object = json_object();

	json_object_set_new(object, "symbol", take_string(printable_copy(symbol)));
	json_object_set_new(object, "name", take_string(label_function(symbol, 0)));
	return object;
}

static json_t *value_to_json(struct value value)
{
	switch (kind_of(value)) {
	case VALUE_COUNT:
	case VALUE_BYTES:
		return value.count > INT64_MAX ? json_real((double)value.count)
					       : json_integer((json_int_t)value.count);
	case VALUE_SHARE:
	case VALUE_RATIO:
		return json_real(round(value.number * 1e6) / 1e6);
	case VALUE_DAYS:
		return json_pack("{sosb}", "days", value_to_json(AS_COUNT(value.count)), "exact",
				 value.whole != 0);
	case VALUE_PART:
		return json_pack("{sososo}", "count", value_to_json(AS_COUNT(value.count)), "of",
				 value_to_json(AS_COUNT(value.whole)), "share",
				 value_to_json(AS_SHARE(value.count, value.whole)));
	case VALUE_FLAG:
		return json_boolean(value.count);
	case VALUE_TEXT:
		return take_string(printable_copy(value.text));
	case VALUE_JSON:
		return parse_json(value.text);
	case VALUE_FUNCTION:
		return function_to_json(value.text);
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
	json_t *json = parse_json(source);
	char *text = printable_copy(json_is_string(json) ? json_string_value(json) : source);

	json_decref(json);
	return text;
}

static char *value_to_text(const struct table *table, struct value value)
{
	switch (kind_of(value)) {
	case VALUE_COUNT:
		return xstrdup(label_count(value.count).text);
	case VALUE_BYTES:
		return xstrdup(label_bytes(value.count).text);
	case VALUE_SHARE:
		return xstrdup(label_share(value.number).text);
	case VALUE_RATIO:
		return xasprintf("%.2f", value.number);
	case VALUE_DAYS:
		return xasprintf("%s%s day%s", label_count(value.count).text,
				 value.whole ? "" : "+",
				 value.count == 1 && value.whole ? "" : "s");
	case VALUE_PART:
		return part_to_text(value.count, value.whole);
	case VALUE_FLAG:
		return xstrdup(value.count ? "yes" : "no");
	case VALUE_TEXT:
		return printable_copy(value.text);
	case VALUE_JSON:
		return json_to_text(value.text);
	case VALUE_FUNCTION:
		return label_function(value.text, table->name_width);
	default:
		return xstrdup("-");
	}
}

/* A list of facts is laid out as a table of two columns without headings. */
static size_t column_count(const struct table *table)
{
	return table->headings.count ? table->headings.count : 2;
}

static void measure(const struct table *table, const struct string_list *cells, size_t *widths)
{
	for (size_t i = 0; i < cells->count; i++) {
		const size_t column = i % column_count(table), width = label_width(cells->items[i]);

		if (width > widths[column] && width <= WIDEST_COLUMN)
			widths[column] = width;
	}
}

static void lay_out(struct table *table, const struct string_list *cells, const size_t *widths)
{
	for (size_t i = 0; i < cells->count; i++) {
		const size_t column = i % column_count(table), width = label_width(cells->items[i]);
		const bool left = !table->row_count || table->word_columns >> column & 1;
		const bool last = column + 1 == column_count(table);
		const int spare = width < widths[column] ? (int)(widths[column] - width) : 0;

		buffer_printf(&table->text, "%*s%s%*s%s", GAP + (left ? 0 : spare), "",
			      cells->items[i], left && !last ? spare : 0, "", last ? "\n" : "");
	}
}

static void end_section(struct table *table)
{
	size_t *widths = xcalloc(column_count(table), sizeof *widths);

	if (table->cells.count)
		buffer_printf(&table->text, "%s%s\n", table->text.length ? "\n" : "", table->title);
	measure(table, &table->headings, widths);
	measure(table, &table->cells, widths);
	lay_out(table, &table->headings, widths);
	lay_out(table, &table->cells, widths);
	string_list_release(&table->headings);
	string_list_release(&table->cells);
	table->row_count = table->word_columns = 0;
	free(widths);
}

static void begin_section(struct table *table, const char *key, const char *title, json_t *section)
{
	end_section(table);
	table->title = title;
	if (!table->document)
		table->document = json_object();
	json_object_set_new(table->document, key, section);
}

void table_begin_facts(struct table *table, const char *key, const char *title)
{
	table->facts = json_object();
	begin_section(table, key, title, table->facts);
}

void table_begin_rows(struct table *table, const char *key, const char *title)
{
	table->rows = json_array();
	begin_section(table, key, title, table->rows);
}

void table_begin_row(struct table *table)
{
	table->row_count++;
	if (table->as_json) {
		table->facts = json_object();
		json_array_append_new(table->rows, table->facts);
	}
}

void table_add_fact(struct table *table, const char *key, const char *words, struct value value)
{
	if (table->as_json) {
		json_object_set_new(table->facts, key, value_to_json(value));
	} else if (table->row_count) {
		if (table->row_count == 1)
			string_list_add(&table->headings, words);
		if (kind_of(value) >= VALUE_PART)
			table->word_columns |= 1U << table->cells.count % column_count(table);
		string_list_take(&table->cells, value_to_text(table, value));
	} else if (kind_of(value) != VALUE_UNKNOWN) {
		string_list_add(&table->cells, words);
		string_list_take(&table->cells, value_to_text(table, value));
	}
}

void table_add_list(struct table *table, const char *key, const char *words,
		    const struct string_list *list)
{
	json_t *array = json_array();
	struct buffer text = {0};

	for (size_t i = 0; i < list->count; i++) {
		json_array_append_new(array, value_to_json(AS_TEXT(list->items[i])));
		buffer_printf(&text, "%s%s", i ? ", " : "", list->items[i]);
	}
	if (table->as_json)
		json_object_set(table->facts, key, array);
	else
		table_add_fact(table, key, words, AS_TEXT(text.text));
	buffer_release(&text);
	json_decref(array);
}

void table_write(struct table *table, FILE *stream)
{
	end_section(table);
	if (table->as_json) {
		json_dumpf(table->document, stream,
			   JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
		fputc('\n', stream);
	} else if (table->text.length) {
		fputs(table->text.text, stream);
	}
}

bool table_save(struct table *table, const char *path, struct error *error)
{
	struct output output;

	if (!output_open(&output, path, error))
		return false;
	table_write(table, output.stream);
	return output_commit(&output, error);
}

void table_release(struct table *table)
{
	end_section(table);
	buffer_release(&table->text);
	json_decref(table->document);
}
