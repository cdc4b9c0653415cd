app: app.o libshape.so.1.2.3
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ app.o ./libshape.so.1.2.3

libshape.so.1.2.3: shape.c
	$(CC) $(CFLAGS) $(LDFLAGS) -fPIC -shared -o $@ shape.c
