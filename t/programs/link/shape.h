/* Defines a function that no optimisation removes, renames or folds into another. */
#define STEP(name, number)                                                                         \
	__attribute__((noinline, used)) int name(int value)                                        \
	{                                                                                          \
		volatile int step = number;                                                        \
		return value + step;                                                               \
	}

int shape_area(int value);
