/* The directory of -d, which keeps what earlier recordings put there. */
#ifndef RECORD_OUTPUT_DIRECTORY_H
#define RECORD_OUTPUT_DIRECTORY_H

#include "profile/profile.h"

/* Saves DIRECTORY/NAME.profdata. One that was there becomes NAME@1.profdata, or @2 and so on. */
bool output_directory_save(const char *directory, const char *name, const struct profile *profile,
			   struct error *error);

#endif
