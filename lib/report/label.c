#include "report/label.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/text.h"
#include "binary/demangle.h"

#define ELLIPSIS "..."

static bool continues_character(char byte)
{
	return (byte & 0xc0) == 0x80;
}

size_t label_width(const char *text)
{
	size_t width = 0;

	for (; *text; text++)
		width += !continues_character(*text);
	return width;
}

static const char *skip_characters(const char *text, size_t count)
{
	while (count--)
		do
			text++;
		while (continues_character(*text));
	return text;
}

static void set_demangled(struct buffer *label, const char *symbol, enum demangle_style style)
{
	char *name = demangle(symbol, style);
	/* A clone's suffix goes with the parameters, but it tells two functions apart. */
	const char *suffix = strchr(symbol, '.');

	buffer_reset(label);
	buffer_add_printable(label, name);
	if (style == DEMANGLE_NAME && suffix && after_prefix(symbol, "_Z") &&
	    !strchr(symbol, '$') && !equal(name, symbol))
		buffer_add_printable(label, suffix);
	free(name);
}

/* Empties angle brackets that open after a name. Rust's <T as Trait>::f opens with one. */
static void drop_template_arguments(struct buffer *label)
{
	char *text = buffer_detach(label);
	size_t depth = 0;

	buffer_reset(label);
	for (const char *at = text; *at; at++) {
		const char *sign = depth ? NULL : after_prefix(at, "operator");

		if (sign) {
			sign += strspn(sign, "<>=-");
			buffer_add(label, at, (size_t)(sign - at));
			at = sign - 1;
		} else if (*at == '<' && at > text) {
			if (!depth++)
				buffer_add_string(label, "<" ELLIPSIS ">");
		} else if (depth) {
			depth -= *at == '>' && at[-1] != '-';
		} else {
			buffer_add_char(label, *at);
		}
	}
	free(text);
}

/* The end of a qualified name says the most. */
static void drop_outer_scopes(struct buffer *label, size_t width)
{
	char *text = buffer_detach(label);
	const char *rest = skip_characters(text, label_width(text) - (width - strlen(ELLIPSIS)));
	const char *scope = strstr(rest, "::");

	buffer_printf(label, "%s%s", scope ? ELLIPSIS : "", scope ? scope : text);
	free(text);
}

static void drop_middle(struct buffer *label, size_t width)
{
	char *text = buffer_detach(label);
	const size_t kept = width - strlen(ELLIPSIS), head = kept / 2;

	buffer_add(label, text, (size_t)(skip_characters(text, head) - text));
	buffer_add_string(label, ELLIPSIS);
	buffer_add_string(label, skip_characters(text, label_width(text) - (kept - head)));
	free(text);
}

char *label_function(const char *symbol, size_t width)
{
	struct buffer label = {0};

	set_demangled(&label, symbol, DEMANGLE_FULL);
	if (width && label_width(label.text) > width)
		set_demangled(&label, symbol, DEMANGLE_NAME);
	if (width && label_width(label.text) > width)
		drop_template_arguments(&label);
	if (width && label_width(label.text) > width)
		drop_outer_scopes(&label, width);
	if (width && label_width(label.text) > width)
		drop_middle(&label, width);
	return buffer_detach(&label);
}

struct label label_count(uint64_t count)
{
	struct label label = {0};

	if (count >= 1000)
		label = label_count(count / 1000);

	const size_t length = strlen(label.text);

	snprintf(label.text + length, sizeof label.text - length, length ? ",%03u" : "%u",
		 (unsigned)(count % 1000));
	return label;
}

struct label label_bytes(uint64_t bytes)
{
	static const char prefixes[] = "KMGTPE";
	double amount = (double)bytes / 1024;
	size_t prefix = 0;
	struct label label;

	for (; amount >= 999.95; prefix++)
		amount /= 1024;
	if (bytes < 1000)
		snprintf(label.text, sizeof label.text, "%" PRIu64 " B", bytes);
	else
		snprintf(label.text, sizeof label.text, "%.1f %ciB", amount, prefixes[prefix]);
	return label;
}

struct label label_share(double share)
{
	struct label label;

	if (share > 0 && share < 0.0005)
		return (struct label){"<0.1%"};
	if (share < 1 - 1e-9 && share >= 0.9995)
		return (struct label){">99.9%"};
	snprintf(label.text, sizeof label.text, "%.1f%%", share * 100);
	return label;
}
