/* The text of a #= line. */
#ifndef PROFILE_FIELDS_H
#define PROFILE_FIELDS_H

#include "base/buffer.h"
#include "profile/profile.h"

/* Adds what the text after "#=" says to the facts; sizes add up. Returns NULL, or the fault. */
const char *fields_parse(struct facts *facts, struct names *names, const char *text);
/* Appends " KEY=VALUE" for each fact that is known. */
void fields_format(struct buffer *line, const struct facts *facts, const struct names *names);
/* The fields that two values of facts.other share. */
name_id fields_in_common(struct names *names, name_id a, name_id b);

#endif
