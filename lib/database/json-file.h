/* The JSON files of a database: policy.json and metadata.json. */
#ifndef DATABASE_JSON_FILE_H
#define DATABASE_JSON_FILE_H

#include <jansson.h>

#include "base/input.h"
#include "profile/meta.h"

/* The object that is all of the input, for the caller to json_decref. */
json_t *json_file_read(struct input *input, struct error *error);
/* The text of a value, on one line, for the caller to free. */
char *json_file_text(const json_t *value);

/*
 * Reads a metadata.json into an empty header. A weight too great for any profile is read as
 * WEIGHT_MAX, since it is only going to be clamped.
 */
bool metadata_read(struct meta *meta, struct input *input, struct error *error);

#endif
