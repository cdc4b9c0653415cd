#include "link/go-build.h"

#include "base/text.h"
#include "binary/object-file.h"

/* Go has data to relocate at run time only in its position-independent build modes. */
static void check_object(void *context, const struct object *object)
{
	bool *position_dependent = context;
	bool is_go = false;

	for (size_t i = 1; i < object->section_count; i++) {
		const char *name = object_section_name(object, i);

		if (after_prefix(name, ".data.rel.ro"))
			return;
		is_go = is_go || equal(name, ".go.buildinfo");
	}
	*position_dependent = is_go;
}

bool go_lost_no_pie(const struct link_line *line)
{
	bool position_dependent = false;

	/* A static PIE is no compiler's default, and so was asked for. */
	if (!line->pie || line->no_dynamic_linker || !line->has_settings)
		return false;
	for (size_t i = 0; i < line->inputs.count; i++)
		if (equal(base_name(line->inputs.items[i]), "go.o"))
			object_visit_file(line->inputs.items[i], check_object, &position_dependent);
	return position_dependent;
}
