/* ARCHIVES, Parity: each column of a grid must be a codeword. */
#include "record.h"

enum {
    PIECE = 2048,
    FIELDS = 18
};

static Int product(Int a, Int b)
{
    Int sum = 0;
    for (; b > 0; b >>= 1) {
        if (b & 1)
            sum ^= a;
        a = a << 1 ^ (a & 0x80 ? 0x11D : 0);
    }
    return sum;
}

/* The grid's rows of checks, from its pieces, which begin at the position. */
static uint8_t *take_checks(Bytes file, Int at, Int start, Int size, Int width, Int rows)
{
    uint8_t *checks = allocate(rows * width, 1);
    for (Int done = 0; done < rows * width;) {
        Record piece = record_at(file, at);
        Int columns = min(PIECE, width - done % width);
        require(piece.kind == PARITY && piece.extra == rows &&
                    piece.content.size - piece.content.at == FIELDS + columns &&
                    take_unsigned(&piece.content, 48) == at - start &&
                    take_unsigned(&piece.content, 48) == size &&
                    take_unsigned(&piece.content, 48) == width,
                "not the next piece of the parity");
        for (Int i = 0; i < columns; i++)
            checks[done++] = (uint8_t)take_unsigned(&piece.content, 8);
        at = piece.end;
    }
    return checks;
}

void check_piece(Bytes file, Record piece)
{
    Int start = piece.start - take_unsigned(&piece.content, 48);
    Int size = take_unsigned(&piece.content, 48), width = take_unsigned(&piece.content, 48);
    Int rows = piece.extra;
    require(start >= 0 && rows >= 1 && rows <= 8 && width >= 1 && width <= size + 4096 &&
                (size + width - 1) / width + rows <= 255,
            "a grid is out of range");
    if (piece.start != start + size) /* the first piece stands for all */
        return;

    const uint8_t *checks = take_checks(file, piece.start, start, size, width, rows);
    Int zeros = (width - size % width) % width;
    for (Int i = 0, root = 1; i < rows; i++, root = product(root, 2))
        for (Int column = 0; column < width; column++) {
            Int sum = 0;
            for (Int at = column - zeros; at < size; at += width)
                sum = product(sum, root) ^ (at < 0 ? 0 : file.data[start + at]);
            for (Int row = 0; row < rows; row++)
                sum = product(sum, root) ^ checks[row * width + column];
            require(sum == 0, "a column of the parity is no codeword");
        }
}
