/* The library of app.c. */
#include "shape.h"

STEP(shape_last, 10)
STEP(shape_idle, 20)
STEP(shape_second, 30)
STEP(shape_first, 40)

int shape_area(int value)
{
	return value < 0 ? shape_idle(value) : shape_last(shape_second(shape_first(value)));
}
