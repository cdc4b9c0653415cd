/* From the name that a binary is linked under to the one that it is installed under. */
#ifndef DATABASE_INSTALLED_NAME_H
#define DATABASE_INSTALLED_NAME_H

#include "base/input.h"
#include "base/string-list.h"

/* How closely two names match, as prof-ld(1) specifies. Closer is greater. */
enum likeness {
	UNLIKE,
	ALIKE_BUT_FOR_VARIANT, /* vim and vim.basic */
	ALIKE_BUT_FOR_AFFIXES, /* as-new and x86_64-linux-gnu-as */
	ALIKE_BUT_FOR_VERSION, /* libbfd-2.41.so and libbfd-2.40-system.so */
	ALIKE_AS_BUILT,	       /* lt-prog and prog; libfoo.so.1.2.3 and libfoo.so.1 */
	SAME_NAME,
};

enum likeness installed_name_likeness(const char *linked, const char *installed);

/* Whether the output's directory is named as the suffix is: gold/ld-new for ld.gold, not ld.bfd. */
bool installed_name_is_variant_of_directory(const char *output, const char *installed);

/* Reads an aliases file, and adds in its order the binaries that it gives for a link name. */
bool installed_name_read_aliases(struct input *input, const char *package, const char *linked,
				 struct string_list *binaries, struct error *error);

#endif
