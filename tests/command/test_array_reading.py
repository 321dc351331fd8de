"""Reading .npy, .npz and .nrrd as NumPy, Teem and 3D Slicer save them."""
import gzip
import io
import itertools
import re
import subprocess
import zipfile

import numpy as np
from harness import DEMO_MODEL, CommandTest

SHAPE = (70, 5, 131)  # which ends within a chunk on each axis


def blocky(seed, most=4, shape=SHAPE):
    """Random labels with both large uniform parts and noise."""
    chance = np.random.default_rng(seed)
    coarse = chance.integers(0, most, [side // 16 + 1 for side in shape])
    labels = np.kron(coarse, np.ones((16, 16, 16), int))[tuple(map(slice, shape))]
    return np.where(chance.random(shape) < 0.02, chance.integers(0, most, shape), labels)


def ball(shape=(24, 20, 70)):
    """The signed distance of a sphere, in cells."""
    return np.linalg.norm(np.indices(shape).T - (np.array(shape) - [12.3, 10.4, 9.6]), axis=-1).T - 7.2


def saved(array, save=np.save):
    data = io.BytesIO()
    save(data, array)
    return data.getvalue()


def nrrd(array, **fields):
    """A gzipped file of an array that is indexed [x, y, z]. An underscore in a field's name is a blank."""
    fields = {"type": array.dtype.name.replace("float32", "float"), "dimension": array.ndim,
              "sizes": " ".join(map(str, array.shape)), "endian": "little", "encoding": "gzip", **fields}
    header = "".join(f"{name.replace('_', ' ')}: {text}\n" for name, text in fields.items())
    return f"NRRD0005\n# a comment\n{header}\n".encode() + gzip.compress(array.tobytes("F"), 1)


class ArrayReading(CommandTest):
    def read(self, name, *options, warnings=0):
        """Returns the arrays of the file's conversion to a .npz."""
        found = self.report("convert", name, "back.npz", *options)["warnings"]
        found = [text for text in found if not re.search("no placement|taken for", text)]
        self.assertEqual(len(found), warnings, found)
        with np.load(self.folder / "back.npz") as file:
            return dict(file)

    def assert_holds(self, file, channel, wanted):
        self.assertEqual({"ids", "coverage", "distance"} & file.keys(), {channel} - {None})
        voxels = wanted.size if channel == "distance" else np.count_nonzero(wanted)
        self.assertEqual(len(file["coords"]), voxels)
        found = np.zeros(file["size"])
        found[tuple(file["coords"].T)] = file[channel] if channel else 1
        np.testing.assert_array_equal(found, wanted)

    def test_what_a_bare_array_means_in_every_type_and_order(self):
        labels = blocky(1)
        cases = [(None, labels > 1, kind) for kind in ("?", "u1", ">i8", "<f4")]
        cases += [("ids", labels, kind) for kind in ("i1", "u1", ">u2", "<i2", ">i4", "<u4", "<i8", ">u8")]
        cases += [("ids", labels * 1431655765, "<u4"), ("coverage", labels / 4, ">f8")]
        late = ball((80, 20, 70)).astype(np.float16)  # its first negative number is in the last slab
        cases += [("distance", late, kind) for kind in ("<f2", ">f4", "<f8")]
        for (channel, wanted, kind), order in itertools.product(cases, "CF"):
            with self.subTest(channel, kind=kind, order=order):
                self.write("in.npy", saved(wanted.astype(kind, order)))
                self.assert_holds(self.read("in.npy"), channel, wanted)

    def test_any_shape_and_any_memory(self):
        for shape in [(1, 1, 1), (2, 2, 2), (3, 1, 4), (64, 64, 64), (128, 64, 65)]:
            for array in (np.full(shape, 2), blocky(2, shape=shape) + 1):
                self.write("in.npy", saved(array))
                self.assert_holds(self.read("in.npy", "--memory", "1M"), "ids", array)
        self.write("in.npy", saved(blocky(3)[None, ..., None]))
        self.assert_holds(self.read("in.npy"), "ids", blocky(3))

    def test_bytes_of_any_frequency_and_run_length_survive_compression(self):
        chance = np.random.default_rng(3)
        cells = np.argwhere(np.ones((64, 64, 70)))
        np.savez(self.folder / "in.npz", coords=cells)
        cells = self.read("in.npz")["coords"]  # in the order of the file
        rare = chance.geometric(0.45, len(cells)) + 100 * (np.arange(len(cells)) % 2)
        runs = np.repeat(np.arange(800) % 251, np.arange(800))[:len(cells)]
        np.savez(self.folder / "in.npz", coords=cells, metallic=rare, roughness=runs)
        file = self.read("in.npz")
        np.testing.assert_array_equal([file["metallic"], file["roughness"]], [rare, runs])

    def test_a_dense_array_of_colours(self):
        colours = np.random.default_rng(4).integers(1, 256, (5, 6, 7, 4), np.uint8) | 3
        colours[2] = 0
        for parts in (3, 4):
            file = self.read(self.write("in.npy", saved(colours[..., :parts])))
            self.assertEqual(len(file["coords"]), 4 * 6 * 7)
            wanted = colours[tuple(file["coords"].T)]
            np.testing.assert_array_equal(file["colors"], wanted[:, :3])
        np.testing.assert_allclose(file["alpha"], wanted[:, 3], atol=1)

    def test_one_dense_array_in_a_npz_is_known_by_its_name(self):
        positive = blocky(5) + 0.5
        for save in (np.savez, np.savez_compressed):
            save(self.folder / "in.npz", sdf=positive, origin=[1, 2, 3], voxel_size=0.5, notes=[1])
            with zipfile.ZipFile(self.folder / "in.npz", "a") as archive:
                archive.writestr("README", "no array")
            file = self.read("in.npz", warnings=2)
            self.assert_holds(file, "distance", positive)
            self.assertEqual((list(file["origin"]), file["voxel_size"]), ([1, 2, 3], 0.5))
            self.write("in.npz", saved(blocky(5) > 0, save))
            self.assert_holds(self.read("in.npz"), None, blocky(5) > 0)

    def test_a_format_without_distances_gets_the_cells_that_are_inside(self):
        distances = ball()
        self.write("in.npy", saved(distances))
        self.assertIn("cells that are inside", self.report("convert", "in.npy", "a.svo")["warnings"][-1])
        self.assert_holds(self.read("a.svo"), None, distances < 0)
        self.call("convert", "in.npy", "out.npy", "--with", "occupancy")
        np.testing.assert_array_equal(np.load(self.folder / "out.npy"), distances < 0)
        np.savez(self.folder / "in.npz", distance=distances + 8)
        self.assert_refused(["convert", "in.npz", "out.svo"], 1, "no cell is inside")

    def test_a_band_gives_the_same_inside_as_every_distance(self):
        for band in (1, 2):
            job = ["--with", "distance", "--pad", 2]
            self.call(DEMO_MODEL, 150, "all.npy", *job)
            inside = np.load(self.folder / "all.npy") < 0
            for source, result in (("a.nrrd", "b.binvox"), ("a.npz", "b.vox"), ("a.svoz", "b.svo")):
                with self.subTest(source, band=band):
                    self.call(DEMO_MODEL, 150, source, *job, "--band", band)
                    self.call("convert", source, "b.npy", "--with", "occupancy")
                    np.testing.assert_array_equal(np.load(self.folder / "b.npy"), inside)
                    self.assertEqual(self.report("convert", source, result)["voxels"], inside.sum())
        colours = np.zeros((2, *inside.shape, 3), np.uint8)
        near, solid = self.read("a.svoz"), self.read("b.svo")
        for found, file in zip(colours, (near, solid)):
            found[tuple(file["coords"].T)] = file["colors"]
        cells = tuple(near["coords"][near["distance"] < 0].T)
        np.testing.assert_array_equal(colours[0][cells], colours[1][cells])

    def test_the_narrowest_band_parts_inside_from_outside_where_centres_lie_on_the_surface(self):
        self.write("box.obj", "".join("v {} {} {}\n".format(*at) for at in np.ndindex(2, 2, 2))
                   + "f 1 2 4 3\nf 5 7 8 6\nf 1 5 6 2\nf 3 4 8 7\nf 1 3 7 5\nf 2 6 8 4\n")
        for low, name in itertools.product((-0.25, -0.2501), ("a.nrrd", "a.svoz")):
            bounds = ",".join(map(str, [low] * 3 + [low + 1.5] * 3))
            self.call("box.obj", 15, name, "--with", "distance", "--band", 1, "--bounds", bounds)
            self.assertEqual(self.report("convert", name, "b.svo")["voxels"], 1000)

    def test_rounding_noise_changes_nothing(self):
        mask = blocky(14) > 1
        noise = np.random.default_rng(14).uniform(-2e-7, 2e-7, SHAPE)
        for channel, clean in ((None, mask), ("coverage", blocky(14) / 3)):
            noisy = clean + noise * (clean % 1 == 0)
            np.savez(self.folder / "in.npz", **{channel or "occupancy": noisy})
            for name in (self.write("in.npy", saved(noisy)), "in.npz"):
                self.assert_holds(self.read(name), channel, clean.astype(np.float32))
        np.savez(self.folder / "in.npz", coords=[[0, 0, 0]], coverage=[1 + 2e-7], colors=[[-1e-9, 0, 1.0]])
        file = self.read("in.npz")
        self.assertEqual((file["coverage"].tolist(), file["colors"].tolist()), ([1], [[0, 0, 255]]))

    def test_occupancy_is_where_an_array_of_that_name_is_positive(self):
        mask = blocky(15) > 1
        cells = np.argwhere(np.ones(SHAPE))
        for values in (mask, mask * 2.0 - 1, mask * 2 - 1, mask * np.uint8(255)):
            for arrays in ({"occupancy": values}, {"occupancy": values.ravel(), "coords": cells}):
                np.savez(self.folder / "in.npz", **arrays)
                self.assert_holds(self.read("in.npz"), None, mask)

    def test_a_distance_in_any_unit_is_known_and_gives_the_voxel_size(self):
        for unit, band in itertools.product((1e-9, 0.01, 1, 250), (1.5, 3, np.inf)):
            with self.subTest(unit=unit, band=band):
                distances = (np.clip(ball(), -band, band) * unit).astype(np.float32)
                file = self.read(self.write("in.npy", saved(distances)))
                self.assert_holds(file, "distance", distances)
                self.assertAlmostEqual(file["voxel_size"] / unit, 1, delta=0.01)
        jumping = np.clip(ball() + np.sign(ball()) / 2, -3, 3).astype(np.float32)  # as a mask's transform is
        self.assert_holds(self.read(self.write("in.npy", saved(jumping))), "distance", jumping)
        self.assertIn("taken for a signed", self.report("convert", "in.npy", "a.svoz")["warnings"][0])
        self.write("in.npy", saved(blocky(16) / 3))
        self.assertIn("taken for coverage", self.report("convert", "in.npy", "a.svoz")["warnings"][0])

    def test_our_own_npy_becomes_a_level_set_of_the_right_voxel_size(self):
        wanted = self.report(DEMO_MODEL, 64, "a.npy", "--with", "distance", "--band", 3)["voxel_size"]
        found = re.search(r"are (\S+) wide", self.report("convert", "a.npy", "a.vdb")["warnings"][0])
        self.assertAlmostEqual(float(found[1]) / wanted, 1, delta=0.01)
        self.assertAlmostEqual(self.read("a.npy")["voxel_size"] / wanted, 1, delta=0.01)
        np.savez(self.folder / "in.npz", sdf=blocky(17) - 1.5)
        self.assert_refused(["convert", "in.npz", "b.vdb"], 1, "needs the voxel size.*'voxel_size'")

    def test_other_floats_with_a_negative_one_are_no_distance(self):
        noise = np.random.default_rng(18).normal(size=ball().shape)
        ringing = (ball() < 0) + 0.2 * np.sin(2 * ball()) * np.exp(-abs(ball()))
        scan = np.tanh(-ball()) * 1000
        for array in (noise, ringing, scan, scan + 10 * noise, np.sign(ball()), blocky(18) * 500.0 - 1000):
            self.assert_refused(["convert", self.write("in.npy", saved(array)), "out.svo"], 1,
                                "no even slope.*save a threshold")

    def test_rows_in_any_order_of_which_the_last_counts(self):
        labels = blocky(6, shape=(70, 64, 66))
        labels[-1, -1, -1] = 1
        cells = np.argwhere(labels)  # in Fortran's order
        shuffled = np.random.default_rng(6).permutation(cells)
        for coords, ids in [(cells, labels[tuple(cells.T)]),
                            (np.concatenate([cells[::3], shuffled]).astype(">u2"),
                             np.concatenate([np.full(len(cells[::3]), 9), labels[tuple(shuffled.T)]]))]:
            np.savez(self.folder / "in.npz", coords=coords, ids=ids, colors=coords / 255)
            file = self.read("in.npz", "--memory", "1M")
            self.assert_holds(file, "ids", labels)
            np.testing.assert_array_equal(file["colors"], file["coords"])

    def test_names_go_through_every_format_that_is_read(self):
        names = ["wall", "", "Tür \\ \"ü\" 門 🚪", "two\nlines:=x"]
        np.savez(self.folder / "in.npz", ids=blocky(7, 5), id_names=names)
        for extension in ("npz", "svoz", "nrrd"):
            self.call("convert", "in.npz", f"out.{extension}", *["--with", "id"] * (extension == "nrrd"))
            file = self.read(f"out.{extension}")
            self.assert_holds(file, "ids", blocky(7, 5))
            self.assertEqual(list(file["id_names"]), [names[0], "2" * (extension == "svoz"), *names[2:]])
        np.savez(self.folder / "in.npz", coords=[[0, 0, 0], [1, 0, 0]], ids=[7, 4000000000],
                 named_ids=[7, 4000000000], names=[b"plain", b"not \xff UTF-8"])
        self.read("in.npz")
        file = self.read(self.write("in.npz", (self.folder / "back.npz").read_bytes()))
        self.assertEqual((list(file["named_ids"]), list(file["names"])),
                         ([7, 4000000000], ["plain", "not \udcff UTF-8"]))

    def test_nrrd_as_teem_saves_it(self):
        labels = blocky(8).astype(np.int16)
        self.write("made.nrrd", nrrd(labels, space="LPS", space_directions="(2,0,0) (0,2,0) (0,0,2)",
                                     space_origin="(11,21,31)"))
        for encoding, endian in itertools.product(("raw", "gzip"), ("big", "little")):
            subprocess.run(["teem-unu", "save", "-f", "nrrd", "-e", encoding, "-en", endian, "-i",
                            "made.nrrd", "-o", "in.nrrd"], cwd=self.folder, check=True)
            file = self.read("in.nrrd")
            self.assert_holds(file, "ids", labels)
            self.assertEqual((list(file["origin"]), file["voxel_size"]), ([10, 20, 30], 2))
        file = self.read(self.write("in.nrrd", nrrd(labels, spacings="3 3 3", axis_mins="1 2 3")))
        self.assertEqual((list(file["origin"]), file["voxel_size"]), ([1, 2, 3], 3))

    def test_every_voxel_of_a_nrrd_keeps_its_place_whichever_way_its_axes_point(self):
        labels = blocky(9, shape=(66, 3, 70)).astype(np.uint8)
        for number, (axes, signs) in enumerate(zip(itertools.cycle(itertools.permutations(range(3))),
                                                   itertools.product((0.5, -0.5), repeat=3))):
            steps = np.eye(3)[list(axes)] * signs
            space, to_lps = ("right-anterior-superior", [-1, -1, 1]) if number % 2 else ("LPS", 1)
            directions = " ".join("({},{},{})".format(*step) for step in steps)
            file = self.read(self.write("in.nrrd", nrrd(labels, space=space, space_directions=directions,
                                                        space_origin="(3,-4,5)")))
            centres = (file["origin"] + (file["coords"] + 0.5) * file["voxel_size"]) * to_lps
            indices = (centres - [3, -4, 5]) @ np.linalg.inv(steps)
            np.testing.assert_array_equal(indices, indices.round())
            self.assertEqual((len(indices), indices.min()), (np.count_nonzero(labels), 0))
            np.testing.assert_array_equal(labels[tuple(indices.astype(int).T)], file["ids"])

    def test_our_own_keys_do_not_outlast_an_edit_of_the_numbers(self):
        mask = (blocky(13) > 1).astype(np.uint8)
        edited = nrrd(mask, spacings="nan nan nan").replace(b"\n\n", b"\nvoxelizer_channel:=distance\n\n", 1)
        self.assert_holds(self.read(self.write("in.nrrd", edited)), None, mask)

    def test_the_segments_of_3d_slicer_name_their_labels(self):
        keys = (b"Segment0_Color:=0.5 0.6 0.5\r\nSegment0_LabelValue:=3\r\nSegment0_Name:=liver\r\n"
                b"Segment0_NameAutoGenerated:=0\r\nSegment1_LabelValue:=1\r\nSegment1_Name:=rib\r\n\r\n")
        file = self.read(self.write("in.seg.nrrd", nrrd(blocky(10)).replace(b"\n\n", b"\n" + keys, 1)))
        self.assertEqual(list(file["id_names"]), ["rib", "", "liver"])

    def test_what_cannot_be_read_is_refused_by_its_cause_and_not_called_damaged(self):
        ones = np.ones((3, 3, 3), np.uint8)

        def npz(**arrays):
            return saved(arrays, lambda file, _: np.savez(file, **arrays))

        for name, content, words in [
            ("a.npy", saved(ones * 2.5), "to 2.5.*none is negative"),
            ("a.npy", saved(ones * np.nan), "number nan"), ("a.npy", saved(ones * np.inf), "inf.*clip"),
            ("a.npz", npz(occupancy=ones * 0.7), "0.7.*save a threshold"),
            ("a.npy", saved(ones - 5 * ones.astype(int)), "number -4, and a label.*renumber"),
            ("a.npy", saved(ones[0]), "2 axes"), ("a.npy", saved(ones * 1j), "complex"),
            ("a.npy", saved(ones.astype(object)), "pickled"),
            ("a.npy", saved(ones.astype("u1,u1")), "records"),
            ("a.npy", saved(np.ones((3, 3, 3, 5))), "5 numbers"), ("a.npy", saved(ones[:0]), "has 0 cells"),
            ("a.npz", npz(a=ones, b=ones), "two dense arrays"), ("a.npz", npz(a=[1]), "no voxels to read"),
            ("a.npz", npz(coords=[[0, -1, 0]]), "number -1, and a coordinate.*subtract the least"),
            ("a.npz", npz(coords=[[0, 0.5, 0]]), "number 0.5.*divide by the voxel size"),
            ("a.npz", npz(coords=[[0] * 4]), r"\(1, 3\)"),
            ("a.npz", npz(coords=[[0] * 3], ids=[1, 2]), r"ids.npy, the shape is not \(1, 1\)"),
            ("a.npz", npz(coverage=ones * 2), "coverage goes from 0 to 1"),
            ("a.npz", npz(a=ones, voxel_size=[1, 1, 2]), "anisotropic"),
            ("a.nrrd", nrrd(ones, spacings="1 1 2.5"), "1, 1 and 2.5 is anisotropic"),
            ("a.nrrd", nrrd(ones, space_directions="(0.8,0.6,0) (-0.6,0.8,0) (0,0,1)"), "oblique"),
            ("a.nrrd", nrrd(ones, data_file="a.raw"), "another file"),
            ("a.nrrd", nrrd(ones[0]), "dimension is 2"),
            ("a.nrrd", nrrd(ones, encoding="bzip2"), "bzip2"),
            ("a.nrrd", nrrd(ones, byte_skip=-1), "byte skip"),
            ("a.nrrd", nrrd(np.stack([ones] * 3), kinds="list domain domain domain"), "layers"),
        ]:
            with self.subTest(words):
                self.assert_refused(["convert", self.write(name, content).name, "out.svo"], 1,
                                    f"error: {name}: .*{words}")

    def test_damaged_and_truncated_files_and_bombs_are_named(self):
        labels = blocky(11).astype(np.uint8)
        packed, zipped = nrrd(labels), saved(labels, np.savez)
        empty = saved(labels[:0]).replace(b"(0, 5, 131), }      ", b"(4000, 4000, 4000),}")
        bomb = io.BytesIO()
        with zipfile.ZipFile(bomb, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("a.npy", saved(labels) + bytes(1 << 22))
        for name, content, words in [
            ("a.npy", saved(labels)[:-1], "truncated"), ("a.npy", saved(labels)[:50], "truncated"),
            ("a.npy", empty, "truncated, with 0 of 64000000000"), ("a.npy", b"some text here", "NumPy"),
            ("a.npz", zipped[:-30], "cut short"), ("a.npz", bomb.getvalue(), "more data than its header"),
            ("a.npz", zipped[:900] + b"\x09" + zipped[901:], "checksum"),
            ("a.npz", saved(0, lambda file, _: np.savez(file, coords=[[5, 0, 0]], size=[5] * 3)), "outside"),
            ("a.nrrd", packed[:-20], "truncated"), ("a.nrrd", packed[:-2], "truncated"),
            ("a.nrrd", packed[:40], "truncated"), ("a.nrrd", packed[:-8] + bytes(8), "damaged"),
            ("a.nrrd", nrrd(labels, sizes="4000 4000 4000"), "cannot hold"),
            ("a.nrrd", nrrd(labels, sizes="2 2 2"), "more data than its header"),
        ]:
            with self.subTest(words):
                self.assert_refused(["convert", self.write(name, content).name, "out.svo"], 1,
                                    f"error: {name} is not a valid .*{words}")
