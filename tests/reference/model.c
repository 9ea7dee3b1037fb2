/* MODEL FILES */
#include "model.h"

enum {
    BARE = 1,
    NO_MAP = 2,
    TABLE = 4,
    LOCAL = 8,
    GATED = 16,
    OVERLAP = 32,
    GIVEN_MAP = 64
};

static Int take_in(Bytes *in, Int bits, Int low, Int high)
{
    Int value = take_unsigned(in, bits);
    require(value >= low && value <= high, "a field of the model is out of range");
    return value;
}

static int32_t *take_array(Bytes *in, Int bits, Int count)
{
    int32_t *array = allocate(count, sizeof *array);
    for (Int i = 0; i < count; i++)
        array[i] = (int32_t)take_signed(in, bits);
    return array;
}

static Layer take_layer(Bytes *in, Int inputs)
{
    Layer layer = {.inputs = inputs, .units = take_in(in, 16, 1, 512)};
    layer.weight = take_array(in, 8, layer.units * inputs);
    layer.bias = take_array(in, 32, layer.units);
    for (Int unit = 0; unit < layer.units; unit++)
        require(magnitude(layer.bias[unit]) <= power(24), "a bias is out of range");
    return layer;
}

static void pass_training_record(Bytes *in)
{
    take_in(in, 8, 0, 3);
    Int previous = -1;
    for (Int prints = take_unsigned(in, 32); prints > 0; prints--)
        previous = take_in(in, 32, previous + 1, power(32) - 1);
}

Model read_model(const char *path)
{
    Bytes in = read_file(path);
    require(take_unsigned(&in, 32) == 0x895A004D, "not a model file");
    Int version = take_unsigned(&in, 8);
    require(version == 1 || version == 3, "not a model file of version 1 or 3");
    Model m = {0};
    m.step = take_unsigned(&in, 8);
    require(m.step == 1 || m.step == 2 || m.step == 4, "the model's step is out of range");
    m.rows = take_in(&in, 8, 1, 15);
    m.radius = take_in(&in, 8, 1, (24 - m.step) / 2);
    m.above = take_in(&in, 8, 0, 7);
    m.below = take_in(&in, 8, 0, 7);
    m.side = take_in(&in, 8, 0, 7);
    m.match_radius = take_in(&in, 8, 0, 7);
    Int flags = take_in(&in, 8, 0, 127);
    m.channel = m.side > 0;
    m.bare = flags & BARE;
    m.no_map = flags & NO_MAP;
    m.local = flags & LOCAL;
    m.gated = flags & GATED;
    m.overlap = flags & OVERLAP;
    require(!(m.bare && m.local), "the model is both BARE and LOCAL");
    m.given_map = flags & GIVEN_MAP;
    require(!m.given_map || (version == 3 && !m.bare && !m.channel),
            "the model may not have GIVEN_MAP");
    m.near_rate = take_unsigned(&in, 8);
    m.wide_rate = take_unsigned(&in, 8);
    m.head_rate = take_unsigned(&in, 8);

    m.bits = 24 * (m.rows + 1);
    m.inputs = m.bits + 8 + (m.bare ? 0 : 8) + (m.local ? 8 : 0) + (m.given_map ? 48 : 0);
    if (m.channel)
        m.inputs += 12 + (m.above + 1 + m.below) * (2 * m.side + m.step);
    m.activations = m.inputs;
    m.layers = take_in(&in, 8, 0, 4);
    for (Int i = 0; i < m.layers; i++) {
        m.layer[i] = take_layer(&in, m.activations);
        m.activations = m.layer[i].units;
    }
    require(m.activations <= MOST_UNITS, "the model has too many activations");
    m.nodes = power(m.step) - 1;
    m.head = take_array(&in, 8, (m.gated ? 64 : 1) * m.nodes * m.activations);
    m.head_bias = take_array(&in, 16, m.nodes);
    m.table = flags & TABLE ? take_array(&in, 16, 16384) : allocate(16384, sizeof *m.table);
    if (version == 3)
        pass_training_record(&in);

    m.last_bytes = crc(in.data, in.at);
    take_crc(&in, 0, 32, "the model's CRC fails");
    require(in.at == in.size, "bytes follow the model");
    return m;
}

Model revised_model(Model m)
{
    m.revised = true;
    m.adapts = m.near_rate > 0 && m.layers > 0 && !m.bare;
    m.learns = m.adapts && m.wide_rate > 0;
    m.deep = m.learns && m.channel && m.overlap;
    m.banks = m.deep ? 6 : m.learns && (m.channel || m.overlap) ? 4 : m.learns;
    if (m.learns)
        m.wide_rate = m.head_rate = 0;
    if (m.banks > 1)
        m.near_rate /= 2;
    return m;
}
