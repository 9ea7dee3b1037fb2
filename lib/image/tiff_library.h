/* libtiff, loaded at the first TIFF. With the dozen libraries that it needs, it would take most of
 * the time of every short run. Without TIFF_SONAME it is static, and linked as usual. */
#ifndef RDZ_TIFF_LIBRARY_H
#define RDZ_TIFF_LIBRARY_H

#include "lib/image/remark.h"

#include <tiffio.h>

#ifdef TIFF_SONAME
#include <dlfcn.h>

/* Call it before any function of libtiff. It may be called again, and from any thread. */
static inline ridgez_status rdz_tiff_load(rdz_remark *remark)
{
    if (dlopen(TIFF_SONAME, RTLD_NOW))
        return RIDGEZ_OK;
    return rdz_fail(remark, RIDGEZ_ERROR_UNSUPPORTED, "cannot load libtiff: %s", dlerror());
}

/* Each place of call remembers its function, since dlsym takes a lock that all threads share. */
#define RDZ_LOADED(function)                                                                       \
    ({                                                                                             \
        static _Thread_local __typeof__(function) *found;                                          \
        found ? found                                                                              \
              : (found = (__typeof__(found))dlsym(dlopen(TIFF_SONAME, RTLD_NOW), #function));      \
    })

/* A function that is missing from this list fails to link. */
#define TIFFClientOpenExt RDZ_LOADED(TIFFClientOpenExt)
#define TIFFClose RDZ_LOADED(TIFFClose)
#define TIFFComputeStrip RDZ_LOADED(TIFFComputeStrip)
#define TIFFComputeTile RDZ_LOADED(TIFFComputeTile)
#define TIFFGetField RDZ_LOADED(TIFFGetField)
#define TIFFGetFieldDefaulted RDZ_LOADED(TIFFGetFieldDefaulted)
#define TIFFIsCODECConfigured RDZ_LOADED(TIFFIsCODECConfigured)
#define TIFFIsTiled RDZ_LOADED(TIFFIsTiled)
#define TIFFLastDirectory RDZ_LOADED(TIFFLastDirectory)
#define TIFFOpenOptionsAlloc RDZ_LOADED(TIFFOpenOptionsAlloc)
#define TIFFOpenOptionsFree RDZ_LOADED(TIFFOpenOptionsFree)
#define TIFFOpenOptionsSetErrorHandlerExtR RDZ_LOADED(TIFFOpenOptionsSetErrorHandlerExtR)
#define TIFFOpenOptionsSetWarningHandlerExtR RDZ_LOADED(TIFFOpenOptionsSetWarningHandlerExtR)
#define TIFFReadDirectory RDZ_LOADED(TIFFReadDirectory)
#define TIFFReadEncodedStrip RDZ_LOADED(TIFFReadEncodedStrip)
#define TIFFReadEncodedTile RDZ_LOADED(TIFFReadEncodedTile)
#define TIFFReadScanline RDZ_LOADED(TIFFReadScanline)
#define TIFFScanlineSize64 RDZ_LOADED(TIFFScanlineSize64)
#define TIFFSetField RDZ_LOADED(TIFFSetField)
#define TIFFSetMode RDZ_LOADED(TIFFSetMode)
#define TIFFSwabArrayOfShort RDZ_LOADED(TIFFSwabArrayOfShort)
#define TIFFWriteDirectory RDZ_LOADED(TIFFWriteDirectory)
#define TIFFWriteScanline RDZ_LOADED(TIFFWriteScanline)
#else
#define rdz_tiff_load(remark) RIDGEZ_OK
#endif

#endif
