dnl RIDGEZ_IMAGE_FORMAT(FORMAT, option, module, packages, library, function)
dnl Looks for the library of an optional format, and defines HAVE_FORMAT if it is there.
dnl A shared library is not linked, but loaded when needed (see load_library.h). Its soname is read
dnl from a test program that calls the function, and is defined as FORMAT_SONAME.
AC_DEFUN([RIDGEZ_IMAGE_FORMAT], [
AC_ARG_WITH([$2], [AS_HELP_STRING([--without-$2], [build without $1 files])])
AS_IF([test "$with_$2" != no], [PKG_CHECK_MODULES([$1], [$3], [with_$2=yes], [
    AS_IF([test "$with_$2" = yes], [AC_MSG_ERROR([$1 needs $3 ($4)])])
    AC_MSG_WARN([no $3 ($4): ridgez will not open $1 files])])])
AM_CONDITIONAL([HAVE_$1], [test "$with_$2" = yes])
soname=
AS_IF([test "$with_$2" = yes], [
    AC_DEFINE([HAVE_$1], [1], [Define to open $1 files.])
    other_libs=$LIBS LIBS="$$1_LIBS $LIBS"
    AC_LINK_IFELSE([AC_LANG_CALL([], [$6])],
        [soname=$($OBJDUMP -p conftest$EXEEXT | sed -n 's/^ *NEEDED *$5\./$5./p')])
    LIBS=$other_libs])
AS_IF([test -n "$soname"], [
    AC_DEFINE_UNQUOTED([$1_SONAME], ["$soname"], [The name to load $5 by.])
    $1_LIBS=
    AC_SEARCH_LIBS([dlopen], [dl])])
])

dnl Before 4.5, libtiff's error handlers were global.
RIDGEZ_IMAGE_FORMAT([TIFF], [tiff], [libtiff-4 >= 4.5],
    [Debian: libtiff-dev, Fedora: libtiff-devel], [libtiff], [TIFFClose])
RIDGEZ_IMAGE_FORMAT([JPEG], [jpeg], [libjpeg],
    [Debian: libjpeg-dev, Fedora: libjpeg-turbo-devel], [libjpeg], [jpeg_mem_src])
RIDGEZ_IMAGE_FORMAT([JPEG2000], [jpeg2000], [libopenjp2 >= 2.3],
    [Debian: libopenjp2-7-dev, Fedora: openjpeg2-devel], [libopenjp2], [opj_decode])
