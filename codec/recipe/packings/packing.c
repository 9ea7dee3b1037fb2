/* The table of packings, the raw packing, and the ending that LZW and the fax codings share. */
#include "codec/recipe/packings/packing.h"

static ridgez_status unpack_raw(const uint8_t *packed, size_t size, const rdz_rows *rows)
{
    if (size < rows->size)
        return RIDGEZ_ERROR_DAMAGED;
    memcpy(rows->data, packed, rows->size);
    return RIDGEZ_OK;
}

static ridgez_status pack_raw(rdz_packer *packer, const rdz_rows *rows, void *model)
{
    (void)model;
    rdz_emit_bytes(packer, rows->data, rows->size);
    return RIDGEZ_OK;
}

static const rdz_packing raw_packing = {.unpack = unpack_raw, .pack = pack_raw, .max_ratio = 1};

const rdz_packing *const rdz_packings[RDZ_PACKINGS] = {
    [RDZ_PACKING_RAW] = &raw_packing,
    [RDZ_PACKING_DECIMAL] = &rdz_decimal_packing,
    [RDZ_PACKING_PACKBITS] = &rdz_packbits_packing,
    [RDZ_PACKING_RLE8] = &rdz_rle8_packing,
    [RDZ_PACKING_LZW] = &rdz_lzw_packing,
    [RDZ_PACKING_DEFLATE] = &rdz_deflate_packing,
    [RDZ_PACKING_FAX_RUNS] = &rdz_fax_packing,
    [RDZ_PACKING_G3] = &rdz_fax_packing,
    [RDZ_PACKING_G3_2D] = &rdz_fax_packing,
    [RDZ_PACKING_G4] = &rdz_fax_packing,
};

void rdz_emit_ending(rdz_packer *packer, rdz_ending_model *model, uint32_t marker,
                     unsigned marker_bits)
{
    uint64_t marker_end = 8 * packer->size + packer->bit_count + marker_bits;
    bool has_marker = marker_end <= 8 * (uint64_t)packer->actual_size &&
                      rdz_actual_bits(packer, marker_bits) == marker;
    if (rdz_code_flag(packer->coder, &model->has_marker, has_marker))
        rdz_emit_bits(packer, marker, marker_bits);

    unsigned spare_bits = rdz_bits_to_byte(packer->bit_count);
    if (!spare_bits)
        return;
    uint32_t actual = rdz_actual_bits(packer, spare_bits);
    uint32_t spare = rdz_correct(packer->coder, &model->spare_is_zero, actual, 0, spare_bits);
    rdz_emit_bits(packer, spare, spare_bits);
}
