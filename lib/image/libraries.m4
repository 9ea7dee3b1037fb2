PKG_CHECK_MODULES([PNG], [libpng >= 1.6], [],
    [AC_MSG_ERROR([libpng is missing (Debian: libpng-dev, Fedora: libpng-devel)])])

dnl RIDGEZ_IMAGE_FORMAT(FORMAT, option, module, packages)
AC_DEFUN([RIDGEZ_IMAGE_FORMAT], [
AC_ARG_WITH([$2], [AS_HELP_STRING([--without-$2], [build without $1 files])])
AS_IF([test "$with_$2" != no], [PKG_CHECK_MODULES([$1], [$3], [with_$2=yes], [
    AS_IF([test "$with_$2" = yes], [AC_MSG_ERROR([$1 needs $3 ($4)])])
    AC_MSG_WARN([no $3 ($4): ridgez will not read or write $1])])])
AM_CONDITIONAL([HAVE_$1], [test "$with_$2" = yes])
AS_IF([test "$with_$2" = yes], [AC_DEFINE([HAVE_$1], [1], [Define to read and write $1.])])
])

dnl Before 4.5, libtiff's error handlers were global.
RIDGEZ_IMAGE_FORMAT([TIFF], [tiff], [libtiff-4 >= 4.5], [Debian: libtiff-dev, Fedora: libtiff-devel])
RIDGEZ_IMAGE_FORMAT([BMP], [bmp], [stb], [Debian: libstb-dev])
