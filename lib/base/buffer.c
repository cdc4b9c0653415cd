#include "base/buffer.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

void buffer_add(struct buffer *buffer, const void *bytes, size_t length)
{
	GROW(buffer->text, buffer->capacity, buffer->length + length + 1);
	if (length)
		memcpy(buffer->text + buffer->length, bytes, length);
	buffer->length += length;
	buffer->text[buffer->length] = '\0';
}

void buffer_add_char(struct buffer *buffer, char byte)
{
	buffer_add(buffer, &byte, 1);
}

void buffer_add_string(struct buffer *buffer, const char *text)
{
	buffer_add(buffer, text, strlen(text));
}

/* The length of the printable UTF-8 character at text, or 0. */
static size_t printable_length(const unsigned char *text)
{
	static const uint32_t least[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};

	if (*text < 0xc0 || *text > 0xf4)
		return *text >= ' ' && *text < 0x7f;

	const size_t length = *text < 0xe0 ? 2 : *text < 0xf0 ? 3 : 4;
	uint32_t code = *text & (0x7fu >> length);

	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text[i] & 0x3fu);
	}
	if (code < least[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		return 0;
	/* XML forbids these two. */
	return code == 0xfffe || code == 0xffff ? 0 : length;
}

void buffer_add_printable(struct buffer *buffer, const char *text)
{
	buffer_add(buffer, "", 0);
	while (*text) {
		const size_t length = printable_length((const unsigned char *)text);

		if (length)
			buffer_add(buffer, text, length);
		else
			buffer_printf(buffer, "\\x%02x", (unsigned char)*text);
		text += length ? length : 1;
	}
}

char *printable_copy(const char *text)
{
	struct buffer printable = {0};

	buffer_add_printable(&printable, text);
	return printable.text;
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(buffer, format, arguments);
	va_end(arguments);
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments)
{
	va_list copy;

	va_copy(copy, arguments);
	const int length = vsnprintf(NULL, 0, format, copy);
	va_end(copy);
	if (length < 0)
		out_of_memory();
	GROW(buffer->text, buffer->capacity, buffer->length + (size_t)length + 1);
	vsnprintf(buffer->text + buffer->length, (size_t)length + 1, format, arguments);
	buffer->length += (size_t)length;
}

void buffer_reset(struct buffer *buffer)
{
	buffer->length = 0;
	buffer_add(buffer, "", 0);
}

char *buffer_detach(struct buffer *buffer)
{
	buffer_add(buffer, "", 0);

	char *text = buffer->text;

	*buffer = (struct buffer){0};
	return text;
}

void buffer_release(struct buffer *buffer)
{
	free(buffer->text);
	*buffer = (struct buffer){0};
}
