// A later release: every function now takes a long, and added is new.
#define KEPT __attribute__((noipa))

KEPT long idle(long value)
{
	return value * 7;
}

KEPT long last(long value)
{
	return value + 1;
}

KEPT long added(long value)
{
	return value + 2;
}

KEPT long second(long value)
{
	return last(added(value)) + 3;
}

KEPT long first(long value)
{
	return second(value) + 4;
}

int main(int argc, char **)
{
	return first(argc) != 11;
}
