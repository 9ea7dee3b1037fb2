"""The arithmetic coder, with the caller's chances."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

import ridgez
from support import TestCase

RANDOM = np.random.default_rng(1)
CHANCES = RANDOM.uniform(0.001, 0.999, (40, 50))
BITS = RANDOM.random(CHANCES.shape) < CHANCES


def code_of(bits, chances):
    encoder = ridgez.Encoder()
    encoder.encode_bits(bits, chances)
    return encoder.finish()


class Coder(TestCase):
    def test_arrays_come_back_near_their_ideal_length(self):
        encoder = ridgez.Encoder()
        costs = encoder.encode_bits(BITS, CHANCES)
        expected = -np.log2(np.where(BITS, CHANCES, 1 - CHANCES))
        np.testing.assert_allclose(costs, expected, rtol=1e-6)
        self.assertAlmostEqual(encoder.ideal_bits, expected.sum())
        code = encoder.finish()
        self.assertAlmostEqual(len(code), expected.sum() / 8, delta=2)
        decoder = ridgez.Decoder(bytearray(code))
        self.assert_same(decoder.decode_bits(CHANCES), BITS)
        decoder.finish()

    def test_single_bits_give_the_same_code(self):
        code = code_of(BITS.T, CHANCES.T)
        encoder, decoder = ridgez.Encoder(), ridgez.Decoder(code)
        for bit, chance in zip(BITS.T.flat, CHANCES.T.flat):
            encoder.encode_bit(bit, chance)
            self.assertEqual(decoder.decode_bit(chance), bit)
        self.assertEqual(encoder.finish(), code)

    def test_any_type_of_number_will_do(self):
        code = code_of([1, 0, 1], [0.25, 0.25, 0.25])
        self.assertEqual(code_of(np.float32([1, 0, 1]), 0.25), code)
        self.assertEqual(code_of([True, False, True], np.full(3, 0.25, ">f4")), code)
        self.assertEqual(ridgez.Decoder(code_of([], [])).decode_bits([]).size, 0)

    def test_an_impossible_bit_costs_16_bits(self):
        encoder = ridgez.Encoder()
        self.assertEqual(encoder.encode_bits([1, 0], [0, 1]).tolist(), [16, 16])
        decoder = ridgez.Decoder(encoder.finish())
        self.assertEqual([decoder.decode_bit(0), decoder.decode_bit(1)], [True, False])

    def test_a_refused_call_codes_nothing(self):
        code = code_of(BITS, CHANCES)
        encoder, decoder = ridgez.Encoder(), ridgez.Decoder(code)
        for bad, error in ((np.nan, ValueError), (-0.1, ValueError), (1.5, ValueError),
                           (np.inf, ValueError), (None, TypeError), ("0.5", TypeError)):
            self.assertRaisesRegex(error, "0 to 1", encoder.encode_bit, True, bad)
            self.assertRaisesRegex(error, "0 to 1", encoder.encode_bits, [0, 1], [0.5, bad])
            self.assertRaisesRegex(error, "0 to 1", decoder.decode_bit, bad)
            self.assertRaisesRegex(error, "0 to 1", decoder.decode_bits, [0.5, bad])
        self.assertRaisesRegex(ValueError, "0 or 1", encoder.encode_bit, 0.5, True)
        self.assertRaisesRegex(ValueError, "0 or 1", encoder.encode_bits, CHANCES, BITS)
        self.assertRaisesRegex(ValueError, "shape", encoder.encode_bits, BITS, CHANCES[0])
        encoder.encode_bits(decoder.decode_bits(CHANCES), CHANCES)
        self.assertEqual(encoder.finish(), code)
        self.assertRaisesRegex(ValueError, "finished", encoder.encode_bit, True, 0.5)
        self.assertRaisesRegex(ValueError, "finished", encoder.finish)

    def test_a_wrong_length_is_noticed(self):
        code = code_of(BITS, CHANCES)
        self.assertRaisesRegex(ridgez.Error, "run out", ridgez.Decoder(code[:-9]).decode_bits,
                               CHANCES)
        self.assertRaisesRegex(ridgez.Error, "run out", ridgez.Decoder(b"").decode_bit, 0.5)
        self.assertRaisesRegex(ridgez.Error, "does not end", ridgez.Decoder(code).finish)

    def test_threads_take_turns(self):
        encoder, bits = ridgez.Encoder(), np.tile(BITS, (10, 10))
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(encoder.encode_bits, [bits] * 8, [0.4] * 8))
        self.assertEqual(encoder.finish(), code_of(np.tile(bits, (8, 1)), 0.4))
