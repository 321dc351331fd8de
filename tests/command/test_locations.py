"""Standing tilesets on the globe."""
import itertools
import json

from jobs import JobTest, ball, boxes

TILES = {"format": "tiles", "voxelSize": 0.5, "tileSize": 8, "subtreeSize": 9}
PARIS = {"longitude": 2.2945, "latitude": 48.8584, "height": 80, "heading": 30}
IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]


def corners(box, matrix=IDENTITY):
    for signs in itertools.product((-1, 1), repeat=3):
        point = [box[axis] + sum(sign * box[3 + 3 * i + axis] for i, sign in enumerate(signs))
                 for axis in range(3)]
        yield [sum(matrix[4 * i + axis] * part for i, part in enumerate([*point, 1])) for axis in range(3)]


class Locations(JobTest):
    def setUp(self):
        super().setUp()
        self.write("in/a.obj", ball((10, 2, -5), 5))
        self.write("in/b.obj", boxes(("box", (30, 0, 0), (32, 2, 2))))

    def root(self, name):
        return json.loads((self.folder / "out" / name).read_text())["root"]

    def assert_encloses(self, box, points):
        for point, first in itertools.product(points, (3, 6, 9)):
            half = box[first:first + 3]
            length = sum(part * part for part in half) ** 0.5
            along = sum((point[axis] - box[axis]) * half[axis] for axis in range(3)) / length
            self.assertLess(abs(along), length + 1e-6)

    def assert_master_encloses_its_tilesets(self):
        master = self.root("tileset.json")
        self.assertNotIn("transform", master)
        for child in master["children"]:
            own = self.root(child["content"]["uri"])
            points = list(corners(own["boundingVolume"]["box"], own.get("transform", IDENTITY)))
            self.assert_encloses(child["boundingVolume"]["box"], points)
            self.assert_encloses(master["boundingVolume"]["box"], points)

    def test_the_transform_has_east_north_and_up_turned_by_the_heading(self):
        radius, polar_radius = 6378137, 6356752.314245
        for location, columns in [
            ({"longitude": 0, "latitude": 0}, [(0, 1, 0), (0, 0, 1), (1, 0, 0), (radius, 0, 0)]),
            ({"longitude": 90, "latitude": 0, "height": 100, "heading": 90},
             [(0, 0, -1), (-1, 0, 0), (0, 1, 0), (0, radius + 100, 0)]),
            ({"longitude": 0, "latitude": -90}, [(0, 1, 0), (1, 0, 0), (0, 0, -1), (0, 0, -polar_radius)]),
        ]:
            self.run_job(**TILES, location=location)
            expected = [part for i, column in enumerate(columns) for part in (*column, i == 3)]
            self.assertEqual([round(part, 6) for part in self.root("a.tiles/tileset.json")["transform"]],
                             expected)
            self.assertEqual([tile.file.name for tile in self.tiles() if "transform" in tile.facts],
                             ["tileset.json"] * 2)
            self.assert_master_encloses_its_tilesets()

    def test_a_change_rewrites_only_the_roots_and_the_tileset_reads_as_before(self):
        self.run_job(**TILES)
        before, facts = self.results(), self.report("info", "out/tileset.json")
        self.assertEqual(self.run_job(**TILES, location=PARIS)["skipped"], 2)
        self.assertEqual(sorted(name for name, data in self.results().items() if data != before[name]),
                         ["a.tiles/tileset.json", "b.tiles/tileset.json", "tileset.json"])
        located = self.report("info", "out/tileset.json")
        self.assertEqual({key: located[key] for key in facts if key != "location"},
                         {key: facts[key] for key in facts if key != "location"})
        self.call("info", "out/a.tiles/tileset.json")
        self.run_job(**TILES)
        self.assert_same_results(self.results(), before)

    def test_finishing_gives_the_same_hierarchy(self):
        self.run_job(**TILES, location=PARIS, destination="whole")
        self.run_job("--shard", "0/1", **TILES)
        self.run_job("--finish", **TILES, location=PARIS)
        self.assert_same_results(self.results(), self.results("whole"))

    def test_a_master_holds_tilesets_of_other_locations(self):
        self.run_job(**TILES, pattern="a.obj", location=PARIS)
        for location in ({"longitude": -74, "latitude": 40.7}, None):
            self.run_job(**TILES, pattern="b.obj", location=location)
            self.assertIn("unlike locations", self.errors)
            self.assertEqual(len(self.root("tileset.json")["children"]), 2)
            self.assert_master_encloses_its_tilesets()

    def test_a_wrong_location_is_refused(self):
        for location, words in [
            ([2, 48], '"location" must be an object such as'),
            ({"longitude": 2}, 'needs "latitude" as a number of degrees north, from -90 to 90'),
            ({"longitude": 37, "latitude": -122}, 'needs "latitude"'),
            ({**PARIS, "height": "80m"}, 'needs "height" as a number of metres'),
            ({"lon": 2, "lat": 48}, 'unknown key "lon"; it takes "longitude"'),
        ]:
            with self.subTest(words):
                self.assert_job_refused(words, **TILES, location=location)
        self.run_job(height=4, location=PARIS)
        self.assertIn('"location" is for tiles', self.errors)
