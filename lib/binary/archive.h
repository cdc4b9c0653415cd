/* The members of an ar archive, ordinary or thin, from a stream. libelf reads neither. */
#ifndef BINARY_ARCHIVE_H
#define BINARY_ARCHIVE_H

#include "base/buffer.h"
#include "base/input.h"

/* The name is "ARCHIVE(MEMBER)". The bytes last for the call, and may be changed. */
typedef bool member_visitor(void *context, const char *name, struct buffer *bytes,
			    struct error *error);

/* Consumes nothing. */
bool archive_follows(struct input *input);
bool archive_read(struct input *input, member_visitor *visit, void *context, struct error *error);

/* Replaces the buffer's contents with the next bytes: fewer than wanted only at the end. */
void read_bytes(struct input *input, uint64_t wanted, struct buffer *bytes);

#endif
