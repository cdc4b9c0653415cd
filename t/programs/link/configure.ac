AC_INIT([shapes], [1.0])
AM_INIT_AUTOMAKE([foreign no-dependencies])
LT_INIT([disable-static])
AC_CHECK_FUNC([fork], [], [AC_MSG_ERROR([a probe failed])])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
