"""A model file recognises the prints that it was trained on."""

import subprocess
import unittest

import ridgez
from support import STRANGER, TOP, X

PRINTS = [TOP / f"corpus/prints/{name}.png" for name in ("101_1", "102_1", "104_1")]


class Training(unittest.TestCase):
    def test_a_training_print_gives_no_bound(self):
        command = "ridgez-lab train -q --hidden 4 --rows 1 --radius 2 --steps 1 -o model"
        subprocess.run([*command.split(), *PRINTS], check=True, capture_output=True)
        for x, trained_on in (STRANGER, True), (X, False):
            found = ridgez.entropy(x, model="model")
            self.assertEqual((found.seen_in_training, found.is_bound), (trained_on, not trained_on))
        found = ridgez.mi(STRANGER[20:, 30:], STRANGER, model="model")
        self.assertEqual((found.seen_in_training, found.is_bound), (True, False))
