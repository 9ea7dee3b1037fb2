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

dnl A shared libtiff is not linked, but loaded by the name that linking it records.
AS_IF([test "$with_tiff" = yes], [
    other_libs=$LIBS LIBS="$TIFF_LIBS $LIBS"
    AC_LINK_IFELSE([AC_LANG_CALL([], [TIFFClose])],
        [tiff_soname=$($OBJDUMP -p conftest$EXEEXT | sed -n 's/^ *NEEDED *libtiff\./libtiff./p')])
    LIBS=$other_libs])
AS_IF([test -n "$tiff_soname"], [
    AC_DEFINE_UNQUOTED([TIFF_SONAME], ["$tiff_soname"], [The name to load libtiff by.])
    TIFF_LIBS=
    AC_SEARCH_LIBS([dlopen], [dl])])
