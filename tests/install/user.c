/* A program that knows only the installed library: it takes an image through a stream and back. */
#include <ridgez.h>

#include <stdio.h>
#include <string.h>

int main(void)
{
    uint8_t bits[64 * 8];
    for (size_t i = 0; i < sizeof bits; i++)
        bits[i] = (uint8_t)(0x0f0f >> i / 16 % 8);
    ridgez_image image = {.bitmap = {64, 64, bits}}, decoded;
    ridgez_buffer stream;
    if (ridgez_compress(&image, NULL, &stream))
        return 1;
    ridgez_status status = ridgez_decompress(stream.data, stream.size, NULL, &decoded);
    int wrong = status || memcmp(decoded.bitmap.bits, bits, sizeof bits) != 0;
    ridgez_image_free(&decoded);
    ridgez_buffer_free(&stream);
    puts(ridgez_version());
    return wrong;
}
