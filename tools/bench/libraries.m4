AC_CHECK_LIB([jbig], [jbg_enc_init], [have_jbig=yes], [have_jbig=no])
AM_CONDITIONAL([HAVE_JBIG], [test "$have_jbig" = yes])
