/* Works for two seconds beneath a stack that fills each sample. */
#include <time.h>

static void descend(int depth)
{
	volatile char frame[200] = {0};

	if (depth)
		descend(depth - 1);
	while (!depth && clock() < 2 * CLOCKS_PER_SEC)
		for (int i = 0; i < 10000000; i++)
			frame[0]++;
	frame[1]++;
}

int main(void)
{
	descend(50);
	return 0;
}
