"""The colours of a .vox and the blocks of a .schem."""
import json
import random

from harness import BLUE, CUBE, DEMO_MODEL, GREEN, RED, WALL, WHITE, CommandTest, parent, png, read_svo, svo


def leaf(colour, alpha=127):
    return int.from_bytes(bytes([*colour, alpha]), "little")


def linear(byte):
    return byte / 255 / 12.92 if byte <= 10 else ((byte / 255 + 0.055) / 1.055) ** 2.4


class Palettes(CommandTest):
    def write_cube_of(self, leaves):
        """Writes 512 leaves as the cube in.svo."""
        upper = [[parent(1 + 8 * block + child) for child in range(8)] for block in range(9)]
        self.write("in.svo", svo([8] * 3, *upper, *(leaves[i:i + 8] for i in range(0, 512, 8))))

    def in_vox(self, *options):
        self.facts = self.report("convert", "in.svo", "out.vox", *options)
        self.call("convert", "out.vox", "out.svo")
        return read_svo(self.folder / "out.svo", 4)

    def test_a_vox_is_exact_up_to_255_colours_and_their_alpha(self):
        near = [leaf((i % 16, i // 16, 0)) for i in range(128)] + [leaf(RED, 1 + i) for i in range(127)]
        self.write_cube_of((near * 3)[:512])
        self.assertEqual(self.in_vox(), read_svo(self.folder / "in.svo", 4))
        self.assertEqual(self.facts["warnings"], [])
        self.write_cube_of((near * 3)[:511] + [leaf(BLUE)])
        found = self.in_vox()
        self.assertEqual((len(set(found.values())), found[7, 7, 7]), (255, (*BLUE, 127)))
        self.assertIn("more colours than its palette", self.facts["warnings"][0])

    def test_many_colours_get_a_close_palette_and_walls_stay_opaque(self):
        chance = random.Random(1)
        self.write("wall.obj", WALL)
        self.write("wall.mtl", "newmtl paint\nmap_Kd noise.png\n")
        self.write("noise.png", png([[(x, y, chance.randrange(64)) for x in range(256)] for y in range(256)]))
        # For the first model, a palette of 255 equal cubes of sRGB would have an error of 6.3.
        for model, height, mean in [("wall.obj", 256, 9), (DEMO_MODEL, 100, 1.5),
                                    (self.write_glazed(), 40, 12)]:
            self.call(model, height, "in.svo")
            found, given = self.in_vox(), read_svo(self.folder / "in.svo", 4)
            self.assertEqual([cell for cell in given if (given[cell][3] < 127) != (found[cell][3] < 127)], [])
            compared = json.loads(self.call("compare", "in.svo", "out.vox", "--json", status=1)[0])
            self.assertLess(compared["mean_colour_difference"], mean)

    def test_a_palette_image_keeps_its_order_or_is_read_as_swatches(self):
        self.write_cube_of([leaf((200, 30, 30)), leaf((0, 0, 90)), leaf((0, 0, 0), 5), leaf(WHITE)] * 128)
        row = [(*WHITE, 255), (0, 0, 0, 0), (*RED, 255), (*RED, 255), (*BLUE, 255)]
        for pixels, numbers in [([row], [WHITE, (0, 0, 0), RED, RED, BLUE]),
                                ([[pixel for pixel in row for _ in range(9)]] * 9, [WHITE, RED, BLUE])]:
            found = self.in_vox("--palette", self.write("palette.png", png(pixels)))
            self.assertEqual(list(found.values())[:4],
                             [(*colour, 127) for colour in (RED, BLUE, BLUE, WHITE)])
            self.assertIn(b"".join(bytes([*colour, 255]) for colour in numbers),
                          (self.folder / "out.vox").read_bytes())

    def test_a_palette_that_cannot_serve_is_refused(self):
        for content, words in [(png([[(x, y, 0) for x in range(20)] for y in range(20)]),
                                "more than 256 colours"),
                               (png([[(*GREEN, 0)]]), "transparent"), (b"GIMP Palette", "cannot be decoded")]:
            self.write("bad.png", content)
            self.assert_refused(["cube.obj", 4, "out.vox", "--palette", "bad.png"], 1, f"bad.png: .*{words}")

    def blocks(self, colour, *options):
        shares = " ".join(str(channel / 255) for channel in colour)
        self.write("tinted.obj", "".join(f"{line} {shares}\n" if line[0] == "v" else line + "\n"
                                         for line in CUBE.splitlines()))
        return self.report("tinted.obj", 32, "out.schem", "--solid", *options)["blocks"]

    def test_the_nearest_block_is_by_looks_and_the_counts_are_printed(self):
        # By the distance between their bytes, the first is the nearer to this grey.
        self.write("list.txt", "greenish,100,125,100\nlighter,118,118,118\n")
        self.assertEqual(self.blocks((100, 100, 100), "--blocks", "list.txt"), {"minecraft:lighter": 32768})
        self.assertRegex(self.call("tinted.obj", 32, "out.schem", "--solid")[0],
                         r"\n +32,768  minecraft:\w+\n$")
        for name in self.report(DEMO_MODEL, 60, "out.schem", "--dither")["blocks"]:
            self.assertRegex(name, r"^minecraft:(?!.*glazed)\w*(concrete|wool|terracotta)$")

    def test_dithering_mixes_blocks_to_the_colour_and_leaves_a_blocks_own_alone(self):
        self.write("list.txt", "black #000000\nwhite #ffffff\n")
        for grey in (0, 70, 128, 200, 255):
            found = self.blocks([grey] * 3, "--blocks", "list.txt", "--dither")
            self.assertAlmostEqual(found.get("minecraft:white", 0) / 32768, linear(grey), delta=1 / 16)
        self.assertEqual(self.blocks((142, 33, 33), "--dither"), {"minecraft:red_concrete": 32768})

    def test_a_list_of_blocks_as_people_save_it(self):
        plain = "block,r,g,b\nminecraft:stone,126,126,126\nminecraft:oak_log[axis=y,a=b],123,97,58\n"
        expected = self.report(DEMO_MODEL, 20, "out.schem", "--blocks",
                               self.write("list.csv", plain))["blocks"]
        self.assertEqual(sorted(expected), ["minecraft:oak_log[axis=y,a=b]", "minecraft:stone"])
        for content in [
            plain.replace("\n", "\r\n").encode("utf-8-sig"), plain.encode("utf-16"),
            plain.replace("126", "126.0"),
            plain.replace("\n", "\r"),
            'sep=;\nName;Red;Green;Blue\n;;;\n"stone";126;126;126;\n"oak_log[axis=y,a=b]";123;97;58',
            "# mine\n\nStone  # grey\n oak_log[axis=y,a=b]\nstone\n",
            "stone\t#7E7E7E\noak_log[axis=y,a=b] 7b613a\n",
        ]:
            with self.subTest(content):
                self.write("list.csv", content)
                self.assertEqual(self.report(DEMO_MODEL, 20, "out.schem", "--blocks", "list.csv")["blocks"],
                                 expected)

    def test_a_faulty_list_names_its_line(self):
        for content, words in {
            "stone\nunobtainium\n": "line 2, at 'unobtainium': .*not known",
            "stone,0.5,0.5,0.5": "whole numbers",
            "stone,1.0,0.0,1.0": "whole numbers",
            "stone,1,2": "whole numbers", "stone,1,2,256": "whole numbers", "stone,1,2,3,4": "whole numbers",
            "block,b,g,r\nstone,1,2,3": "line 1", "1,2,3,stone": "block's id",
            "st\u00f6ne,1,2,3": "block's id",
            "log[axis=y,1,2,3": "block's id", "stone\nstone,1,2,3": "line 2.*listed before",
            "air,1,2,3": "empty cells",
            "# nothing\n": "no block", "s\0t\0": "zero byte",
            "".join(f"b{i},1,2,3\n" for i in range(4097)): "4,096",
        }.items():
            with self.subTest(words):
                self.write("bad.txt", content)
                self.assert_refused(["cube.obj", 4, "out.schem", "--blocks", "bad.txt"], 1,
                                    f"bad.txt: .*{words}")
