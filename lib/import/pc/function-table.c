#include "import/pc/function-table.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "binary/binary.h"
#include "import/pc/columns.h"

struct row {
	uint64_t start, length;
	name_id name;
	char type; /* nm's letter, or 0 */
	/* In "00001000 d name" only the other lines can tell whether d is a type or a length. */
	bool doubtful;
};

struct table {
	struct input *input;
	struct ranges *ranges;
	struct error *error;
	struct row *rows;
	size_t count, capacity;
	bool thumb, from_nm, demangled;
};

/* One letter, with a name after it. */
static bool is_type(const char *at)
{
	return *at && !is_digit(*at) && at[1] == ' ' && at[2];
}

/* nm pads its numbers to the width of an address, and puts one space after them. */
static bool is_nm_number(const char *at)
{
	const size_t digits = strspn(at, "0123456789abcdef");

	return (digits == 8 || digits == 16) && at[digits] == ' ';
}

/* The name, or NULL. */
static const char *parse_columns(struct row *row, const char *at)
{
	const bool padded = is_nm_number(at);

	if (!column_hex(&at, &row->start))
		return NULL;
	if (padded && is_type(at)) {
		const char *name = at + 2;

		row->type = *at;
		row->doubtful = column_hex(&at, &row->length);
		return name;
	}

	const bool padded_length = is_nm_number(at);

	if (!column_hex(&at, &row->length) || !*at)
		return NULL;
	if (!padded || !padded_length || !is_type(at))
		return at;
	row->type = *at;
	return at + 2;
}

static bool take_row(void *context, const char *line)
{
	struct table *table = context;
	struct row row = {0};
	const char *name = parse_columns(&row, line);

	/* nm leaves the address of an undefined symbol blank. */
	if (!name && is_type(line) && strchr("Uwv", *line))
		return true;
	if (!name)
		return input_fail(table->input, table->error,
				  "expected START LENGTH NAME with numbers in hex, or a line of "
				  "nm -S, but got '%.60s'",
				  line);
	if (row.length > UINT64_MAX - row.start)
		return input_fail(table->input, table->error,
				  "the function ends beyond the last address");
	if (symbol_is_marker(name))
		return true;
	/* After a tab nm -l gives the source file, and after an @ comes the version. */
	row.name = names_intern(&table->ranges->names, name, 1 + strcspn(name + 1, "\t@"));
	row.start &= ~(uint64_t)table->thumb;
	table->from_nm |= row.type && !row.doubtful;
	table->demangled |= strchr(names_text(&table->ranges->names, row.name), '(') != NULL;
	GROW(table->rows, table->capacity, table->count + 1);
	table->rows[table->count++] = row;
	return true;
}

/* The longest first. */
static int compare_rows(const void *first, const void *second)
{
	const struct row *a = first, *b = second;

	return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(b->length, a->length);
}

static bool is_code(const struct table *table, const struct row *row)
{
	return !table->from_nm || !row->type || strchr("tTwWi", row->type);
}

/* Data ends a function that has no length. What nm lists inside a sized one is just a label. */
static void add_ranges(const struct table *table)
{
	const struct row *rows = table->rows;
	const struct row *sized = NULL; /* of those so far, the one that ends last */

	for (size_t i = 0, next = 0; i < table->count; i++) {
		const struct row *row = &rows[i];
		const bool inside = sized && row->start - sized->start < sized->length;

		while (next < table->count && rows[next].start <= row->start)
			next++;
		if (!is_code(table, row))
			continue;
		if (row->length) {
			ranges_add(table->ranges, row->start, row->start + row->length, row->name);
			if (!sized || row->start + row->length > sized->start + sized->length)
				sized = row;
		} else if (!inside || !row->type) {
			ranges_add(table->ranges, row->start,
				   next < table->count ? rows[next].start : ENDLESS, row->name);
		}
	}
}

bool function_table_read(struct ranges *ranges, struct input *input, bool thumb,
			 struct error *error)
{
	struct table table = {input, ranges, error, .thumb = thumb};
	const bool ok = columns_read(input, take_row, &table, error);

	if (ok) {
		sort_array(table.rows, table.count, sizeof *table.rows, compare_rows);
		add_ranges(&table);
	}
	free(table.rows);
	if (ok && table.demangled)
		diag_warn("%s: no linker will match demangled names; run nm without -C",
			  input_name(input));
	return ok && (ranges->count || fail(error, "%s: it lists no function", input_name(input)));
}
