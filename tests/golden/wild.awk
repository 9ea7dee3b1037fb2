# Prints a model file but for its CRC, as escapes for printf %b. The weights are random over their
# whole ranges, so sums wrap and clamp as they never do in a trained model.
# `shape` is the file's 11 bytes from step to head_rate, and `hidden` the units of each layer.

function random(below) {
    seed = seed * 16807 % 2147483647
    return seed % below
}

function put(value, size) {
    if (value < 0)
        value += 256 ^ size
    while (size--)
        printf "\\0%o", int(value / 256 ^ size) % 256
}

function noise(size) {
    while (size--)
        put(random(256), 1)
}

function has(flag) {
    return int(field[8] / flag) % 2
}

BEGIN {
    seed = 1
    printf "\\0211Z\\0000M\\0001"
    split(shape, field)
    for (i = 1; i <= 11; i++)
        put(field[i], 1)
    step = field[1]
    inputs = 24 * (field[2] + 1) + 16 - 8 * has(1) + 8 * has(8)
    if (field[6])
        inputs += 12 + (field[4] + 1 + field[5]) * (2 * field[6] + step)
    put(layers = split(hidden, units), 1)
    for (i = 1; i <= layers; i++) {
        put(units[i], 2)
        noise(units[i] * inputs)
        for (unit = 0; unit < units[i]; unit++)
            put(unit % 4 ? random(2 ^ 14) : random(2 ^ 25) - 2 ^ 24, 4)
        inputs = units[i]
    }
    noise((2 ^ step - 1) * ((has(16) ? 64 : 1) * inputs + 2) + has(4) * 2 * 16384)
}
