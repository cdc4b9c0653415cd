lib_LTLIBRARIES = libshape.la
libshape_la_SOURCES = shape.c
libshape_la_LDFLAGS = -version-info 3:3:2
bin_PROGRAMS = app
app_SOURCES = app.c
app_LDADD = libshape.la
