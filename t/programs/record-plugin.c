/* A library to load and unload. */
static volatile int sink;

#define APART __attribute__((noipa))

APART __attribute__((constructor)) static void plugin_constructor(void)
{
	sink++;
}

APART void plugin_first(void)
{
	sink += 2;
}

APART void plugin_second(void)
{
	sink += 3;
}

APART void plugin_unused(void)
{
	sink += 4;
}
