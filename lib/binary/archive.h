/* The members of an ar archive. libelf reads neither thin archives nor streams. */
#ifndef BINARY_ARCHIVE_H
#define BINARY_ARCHIVE_H

#include "base/buffer.h"
#include "base/input.h"

/* The name is "ARCHIVE(MEMBER)". The bytes last for the call, and a stream's may be changed. */
typedef bool member_visitor(void *context, const char *name, char *bytes, size_t size,
			    struct error *error);

/* Whether a file that starts with these bytes is an archive, ordinary or thin. */
bool archive_has_magic(const void *bytes, size_t size);
/* Holds one member in memory at a time. */
bool archive_read(struct input *input, member_visitor *visit, void *context, struct error *error);
/*
 * For speed this copies no member, so that only the pages that the visitor wants are read. It may
 * give the archive's path as a member's name, and does not notice a cut between two members.
 */
bool archive_read_mapped(const char *path, void *image, size_t size, member_visitor *visit,
			 void *context, struct error *error);

/* Replaces the buffer's contents with the next bytes: fewer than wanted only at the end. */
void read_bytes(struct input *input, uint64_t wanted, struct buffer *bytes);

#endif
