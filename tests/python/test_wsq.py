"""Recompressing WSQ files."""

import ridgez
from support import TOP, TestCase

PATH = TOP / "tests/golden/images/print.wsq"
FILE = PATH.read_bytes()


class Wsq(TestCase):
    def test_a_file_shrinks_and_comes_back(self):
        stream = ridgez.compress_file(FILE, "fast")
        self.assertLess(len(stream), 0.85 * len(FILE))
        self.assertEqual(ridgez.decompress_file(stream), FILE)
        self.assert_same(ridgez.decompress(stream), ridgez.read(PATH))
        info = ridgez.inspect(stream)
        self.assertEqual((info.content, info.level, info.wsq_images, info.wsq_pixels),
                         ("bytes", "fast", 1, 171 * 150))
        self.assertRaises(ridgez.Error, ridgez.decompress_file, stream, max_pixels=1000)

    def test_an_archive_recompresses_it(self):
        ridgez.pack("wsq.rdza", {"a.wsq": FILE})
        with ridgez.Archive("wsq.rdza") as archive:
            self.assertEqual(archive.read_bytes("a.wsq"), FILE)
            self.assert_same(archive["a.wsq"], ridgez.read(PATH))
            info = archive.info("a.wsq")
            self.assertEqual((info.wsq_images, info.level), (1, "default"))
            self.assertLess(info.bytes, 0.85 * len(FILE))
