// flags:
unsigned checksum(const unsigned char *bytes, unsigned long length)
{
	unsigned low = 1, high = 0;

	for (unsigned long i = 0; i < length; i++) {
		low = (low + bytes[i]) % 65521;
		high = (high + low) % 65521;
	}
	return high << 16 | low;
}
