// Four objects, of which a linker keeps more or less according to its options.
#define FUNCTION(name, value)                                                                      \
	extern "C" int name(int x)                                                                 \
	{                                                                                          \
		return value;                                                                      \
	}

extern "C" int in_member(int), overridden(int), callback(int);
extern int (*table[])(int);

inline int shared(int x)
{
	return x * x + 1;
}

static int __attribute__((unused)) local(int x)
{
	return shared(x) * 3;
}

#if defined MAIN
FUNCTION(of_weak, x * 5)
FUNCTION(__attribute__((weak)) overridden, of_weak(x) + 1)
FUNCTION(unreferenced, x * 7)
FUNCTION(in_table, x * 11)
FUNCTION(callback, x * 13)

int (*table[])(int) = {in_table};

extern "C" __attribute__((constructor)) void constructor()
{
	table[0](0);
}

int main(int count, char **)
{
	return local(count) + in_member(count) + overridden(count);
}
#elif defined MEMBER
FUNCTION(of_strong, x * 17)
FUNCTION(overridden, of_strong(x) + 1)
FUNCTION(in_member, local(x) + 1)
#elif defined UNUSED
FUNCTION(in_unused, x * 19)
#else
FUNCTION(in_library, callback(x) + 1)
#endif
