/* The functions of libtiff that ridgez calls. See library.h. */
#ifndef RDZ_TIFF_LIBRARY_H
#define RDZ_TIFF_LIBRARY_H

#include "lib/image/library.h"

#include <tiffio.h>

#ifdef TIFF_SONAME
#define rdz_tiff_load(remark) rdz_load_library(TIFF_SONAME, "libtiff", remark)

#define TIFFClientOpenExt RDZ_LOADED(TIFF_SONAME, TIFFClientOpenExt)
#define TIFFClose RDZ_LOADED(TIFF_SONAME, TIFFClose)
#define TIFFComputeStrip RDZ_LOADED(TIFF_SONAME, TIFFComputeStrip)
#define TIFFComputeTile RDZ_LOADED(TIFF_SONAME, TIFFComputeTile)
#define TIFFGetField RDZ_LOADED(TIFF_SONAME, TIFFGetField)
#define TIFFGetFieldDefaulted RDZ_LOADED(TIFF_SONAME, TIFFGetFieldDefaulted)
#define TIFFGetStrileOffset RDZ_LOADED(TIFF_SONAME, TIFFGetStrileOffset)
#define TIFFIsCODECConfigured RDZ_LOADED(TIFF_SONAME, TIFFIsCODECConfigured)
#define TIFFIsTiled RDZ_LOADED(TIFF_SONAME, TIFFIsTiled)
#define TIFFOpenOptionsAlloc RDZ_LOADED(TIFF_SONAME, TIFFOpenOptionsAlloc)
#define TIFFOpenOptionsFree RDZ_LOADED(TIFF_SONAME, TIFFOpenOptionsFree)
#define TIFFOpenOptionsSetErrorHandlerExtR                                                         \
    RDZ_LOADED(TIFF_SONAME, TIFFOpenOptionsSetErrorHandlerExtR)
#define TIFFOpenOptionsSetWarningHandlerExtR                                                       \
    RDZ_LOADED(TIFF_SONAME, TIFFOpenOptionsSetWarningHandlerExtR)
#define TIFFReadEncodedStrip RDZ_LOADED(TIFF_SONAME, TIFFReadEncodedStrip)
#define TIFFReadEncodedTile RDZ_LOADED(TIFF_SONAME, TIFFReadEncodedTile)
#define TIFFReadScanline RDZ_LOADED(TIFF_SONAME, TIFFReadScanline)
#define TIFFReverseBits RDZ_LOADED(TIFF_SONAME, TIFFReverseBits)
#define TIFFScanlineSize64 RDZ_LOADED(TIFF_SONAME, TIFFScanlineSize64)
#define TIFFSetField RDZ_LOADED(TIFF_SONAME, TIFFSetField)
#define TIFFSetMode RDZ_LOADED(TIFF_SONAME, TIFFSetMode)
#define TIFFSetSubDirectory RDZ_LOADED(TIFF_SONAME, TIFFSetSubDirectory)
#define TIFFSwabArrayOfShort RDZ_LOADED(TIFF_SONAME, TIFFSwabArrayOfShort)
#define TIFFWriteDirectory RDZ_LOADED(TIFF_SONAME, TIFFWriteDirectory)
#define TIFFWriteScanline RDZ_LOADED(TIFF_SONAME, TIFFWriteScanline)
#else
#define rdz_tiff_load(remark) RIDGEZ_OK
#endif

#endif
