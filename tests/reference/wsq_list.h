/* WSQ FILES: The list. */
#ifndef REFERENCE_WSQ_LIST_H
#define REFERENCE_WSQ_LIST_H

#include "fields.h"

typedef struct {
    Int gap, size;
    Bytes code, bytes;
} WsqImage;

/* A file without WSQ images has a count of 0, and is all rest. */
typedef struct {
    Int count;
    WsqImage *images;
    Int rest_size;
} WsqList;

/* Takes the list, and decodes its images. */
WsqList take_wsq_list(Bytes *in, Int file_size, const char *weights);
/* The file that the images and the rest make. */
Bytes with_wsq_images(WsqList list, Bytes rest);

#endif
