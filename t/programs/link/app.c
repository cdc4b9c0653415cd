/* A program whose functions run in another order than they are written in. */
#include <stdio.h>

#include "shape.h"

STEP(app_last, 1)
STEP(app_idle, 2)
STEP(app_second, 3)
STEP(app_spare, 4)
STEP(app_third, 5)
STEP(app_first, 6)

int main(int argc, char **argv)
{
	int value = app_last(app_third(app_second(app_first(argc))));

	(void)argv;
	if (argc > 1)
		value = app_idle(app_spare(value));
	printf("%d\n", shape_area(value));
	return 0;
}
