/* Convert a call graph in Graphviz's DOT language. */
#include "cli/converter.h"
#include "import/dot/dot.h"

int main(int argc, char **argv)
{
	return converter_main("dot2prof",
			      "Make a profile from a DOT call graph: gprof2dot's, pprof's, "
			      "sediment's or a plain one.",
			      dot_read, argc, argv);
}
