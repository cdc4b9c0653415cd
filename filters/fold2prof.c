/* Convert folded stacks. */
#include "cli/converter.h"
#include "import/fold/fold.h"

int main(int argc, char **argv)
{
	return converter_main("fold2prof", "Make a profile from folded stacks.", fold_read, argc,
			      argv);
}
