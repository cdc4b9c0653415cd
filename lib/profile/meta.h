/*
 * A profile's header: keys with JSON values. Starts zeroed. Values stay as the text that was
 * read, so that those of a later release pass through unchanged.
 */
#ifndef PROFILE_META_H
#define PROFILE_META_H

#include <stddef.h>
#include <stdint.h>

#include "base/diag.h"

enum {
	PROFILE_FORMAT = 1,
	WEIGHT_DECIMALS = 3,
	WEIGHT_ONE = 1000
};

#define WEIGHT_MAX (UINT64_C(1000000) * WEIGHT_ONE)

struct meta_entry {
	char *key;
	char *json; /* valid, and on one line */
};

struct meta {
	struct meta_entry *entries; /* by key */
	size_t count, capacity, bytes;
};

/* The JSON text, or NULL. */
const char *meta_get(const struct meta *meta, const char *key);
/* A copy for the caller to free; NULL unless the value is a string. */
char *meta_get_string(const struct meta *meta, const char *key);
/*
 * For scripts: a string without its quotes, or else the JSON; NULL if absent; the caller frees.
 * OBJECT.MEMBER looks inside a value, and format, weight, runs and complete have their defaults.
 */
char *meta_get_plain(const struct meta *meta, const char *key);
/* The profile's weight in a merge, in thousandths. */
uint64_t meta_weight(const struct meta *meta);
uint64_t meta_runs(const struct meta *meta);
/*
 * Older profiles were free to use the keys samples, recording and piece for anything, so a value of
 * the wrong type is taken as absent. For the samples, most callers want profile/evidence.h.
 */
bool meta_samples(const struct meta *meta, uint64_t *samples);
/* From 1; 0 unless the profile is a piece of a recording. */
uint64_t meta_piece(const struct meta *meta);
/* The JSON text that all pieces of one recording share; NULL unless the profile is a piece. */
const char *meta_recording(const struct meta *meta);
/* A profile from exported symbols alone is never complete, whatever it or the setter says. */
bool meta_complete(const struct meta *meta);
void meta_set_complete(struct meta *meta, bool complete);
void meta_set_exported(struct meta *meta);
/* Whether the profile has addresses in the place of names, and awaits prof-resolve. */
bool meta_unresolved(const struct meta *meta);

/*
 * Sets a key from untrusted input. Fails on a bad key, bad JSON, a known key's value of the wrong
 * type, or metadata past the limits. The caller adds the file and line to the error.
 */
bool meta_parse(struct meta *meta, const char *key, const char *json, struct error *error);
/*
 * As meta_parse, for a value from the command line, where strings need no quotes: text that is not
 * JSON becomes a string, and so does any text for a key that must be one.
 */
bool meta_parse_loosely(struct meta *meta, const char *key, const char *text, struct error *error);

/* The setters below check nothing: the key must be valid, and json one valid line. */
void meta_set(struct meta *meta, const char *key, const char *json);
void meta_set_string(struct meta *meta, const char *key, const char *text);
void meta_set_count(struct meta *meta, const char *key, uint64_t count);
void meta_remove(struct meta *meta, const char *key);
/* Sets every key that from has. */
void meta_update(struct meta *meta, const struct meta *from);
/* Removes every key on which other differs. */
void meta_keep_common(struct meta *meta, const struct meta *other);

/* One JSON object, a key to a line, for the caller to free. */
char *meta_to_json(const struct meta *meta);
void meta_release(struct meta *meta);

#endif
