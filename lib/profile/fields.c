#include "profile/fields.h"

#include "base/alloc.h"
#include "base/limits.h"
#include "base/number.h"
#include "base/text.h"

struct field_list {
	struct name fields[LIMIT_FIELDS];
	size_t count;
};

static bool next_field(const char **cursor, struct name *field)
{
	field->text = skip_blanks(*cursor);
	field->length = strcspn(field->text, " \t");
	*cursor = field->text + field->length;
	return field->length;
}

static int compare_fields(const void *first, const void *second)
{
	const struct name *a = first, *b = second;
	const int order = memcmp(a->text, b->text, a->length < b->length ? a->length : b->length);

	return order ? order : COMPARE(a->length, b->length);
}

static void split(struct field_list *list, const struct names *names, name_id joined)
{
	const char *at = joined == NONE ? "" : names_text(names, joined);

	list->count = 0;
	for (struct name field; next_field(&at, &field);)
		list->fields[list->count++] = field;
}

static name_id join(struct field_list *list, struct names *names)
{
	struct buffer text = {0};

	if (!list->count)
		return NONE;
	sort_array(list->fields, list->count, sizeof *list->fields, compare_fields);
	for (size_t i = 0; i < list->count; i++) {
		if (i && compare_fields(&list->fields[i - 1], &list->fields[i]) == 0)
			continue;
		if (i)
			buffer_add_char(&text, ' ');
		buffer_add(&text, list->fields[i].text, list->fields[i].length);
	}

	const name_id joined = names_intern(names, text.text, text.length);

	buffer_release(&text);
	return joined;
}

static bool scan_whole(const char **at, uint64_t *number)
{
	return scan_decimal(at, number) && (!**at || is_blank(**at));
}

/* Writers give one digit and at most six decimals, and a profile has thousands of these. */
static bool scan_written_share(const char **cursor, uint64_t *value)
{
	const char *at = *cursor;
	uint64_t result;

	if (!is_digit(*at))
		return false;
	result = (uint64_t)(*at++ - '0') * SHARE_ONE;
	if (*at == '.' && is_digit(at[1])) {
		at++;
		for (uint32_t unit = SHARE_ONE / 10; unit && is_digit(*at); unit /= 10)
			result += (uint64_t)(*at++ - '0') * unit;
	}
	if (*at && !is_blank(*at))
		return false;
	*cursor = at;
	*value = result;
	return true;
}

static bool scan_share(const char **at, uint32_t *share)
{
	uint64_t value;

	if (!(scan_written_share(at, &value) || scan_fixed(at, SHARE_DECIMALS, &value)) ||
	    value > SHARE_ONE)
		return false;
	*share = (uint32_t)value;
	return !**at || is_blank(**at);
}

const char *fields_parse(struct facts *facts, struct names *names, const char *text)
{
	struct field_list other;
	bool have_other = false;

	for (const char *at; *(text = skip_blanks(text)); text = at) {
		struct name field;
		uint64_t number;

		if ((at = after_prefix(text, "size="))) {
			if (!scan_whole(&at, &number))
				return "size must be a whole number of bytes";
			facts->size = count_add(facts->size, number);
		} else if ((at = after_prefix(text, "ran="))) {
			if (!scan_share(&at, &facts->ran))
				return "ran must be a number from 0 to 1";
		} else if ((at = after_prefix(text, "first="))) {
			if (!scan_share(&at, &facts->first))
				return "first must be a number from 0 to 1";
		} else if ((at = after_prefix(text, "among="))) {
			if (!scan_whole(&at, &number) || !number || number > UINT32_MAX)
				return "among must be a number of functions";
			facts->among = (uint32_t)number;
		} else if ((at = after_prefix(text, "inlined=1")) && (!*at || is_blank(*at))) {
			/* Any other value stays an unknown field, as earlier releases took it. */
			facts->inlined = true;
		} else {
			at = text;
			next_field(&at, &field);
			if (*text == '=' || !memchr(text, '=', field.length) ||
			    memchr(text, '\r', field.length))
				return "a field must be KEY=VALUE";
			if (!have_other)
				split(&other, names, facts->other);
			have_other = true;
			if (other.count == LIMIT_FIELDS)
				return "more fields on one function than the limit of 100";
			other.fields[other.count++] = field;
		}
	}
	if (!have_other)
		return NULL;
	facts->other = join(&other, names);
	return names->entries[facts->other].length > LIMIT_FIELD_BYTES
		       ? "one function's fields are larger than the limit of 4 KiB"
		       : NULL;
}

static void format_number(struct buffer *line, const char *key, uint64_t value, unsigned decimals)
{
	buffer_add_string(line, key);
	buffer_add_fixed(line, value, decimals);
}

void fields_format(struct buffer *line, const struct facts *facts, const struct names *names)
{
	if (facts->size)
		format_number(line, " size=", facts->size, 0);
	if (facts->ran != NONE)
		format_number(line, " ran=", facts->ran, SHARE_DECIMALS);
	if (facts->first != NONE)
		format_number(line, " first=", facts->first, SHARE_DECIMALS);
	if (facts->among)
		format_number(line, " among=", facts->among, 0);
	if (facts->inlined)
		buffer_add_string(line, " inlined=1");
	if (facts->other != NONE)
		buffer_printf(line, " %s", names_text(names, facts->other));
}

name_id fields_in_common(struct names *names, name_id a, name_id b)
{
	struct field_list first, second;
	size_t kept = 0;

	if (a == b)
		return a;
	split(&first, names, a);
	split(&second, names, b);
	for (size_t i = 0, j = 0; i < first.count && j < second.count;) {
		const int order = compare_fields(&first.fields[i], &second.fields[j]);

		if (order == 0)
			first.fields[kept++] = first.fields[i];
		i += order <= 0;
		j += order >= 0;
	}
	first.count = kept;
	return join(&first, names);
}
