// Inlined methods, templates and lambdas, whose code the optimiser interleaves.
extern "C" int rand();

struct Counter {
	int total = 0;
	int step(int by);
	~Counter()
	{
		if (total == 7)
			rand();
	}
};

// Defined far from its declaration, which is not the line that offsets count from.
inline int Counter::step(int by)
{
	if (__builtin_expect(by < 0, 0))
		return rand();
	return total += by * by;
}

template <typename Action> inline void repeat(int times, Action action)
{
	for (int i = 0; i < times; i++)
		action(i);
}

int main(int argc, char **)
{
	Counter counter;
	auto apart = [](int value) __attribute__((noinline))
	{
		return value * rand();
	};

	repeat(argc, [&](int i) { counter.step(rand() - i); });
	return apart(counter.total);
}
