"""glTF for the fuzzer and the truncation tests. Draco has none: its library is not ours to fuzz."""
from gltf import CORNERS, arm, data_uri, glossy, meshopt, wall
from harness import QUARTERS, png


def packed():
    made = arm(code="B", normalized=True)
    made.attributes["NORMAL"] = made.accessor([(0, 0, 127)] * 4, "b", normalized=True)
    meshopt(made, made.attributes["NORMAL"], filter="OCTAHEDRAL")
    meshopt(made, made.attributes["POSITION"], extension="KHR_meshopt_compression")
    meshopt(made, made.primitive["indices"], "TRIANGLES")
    return made


def shiny():
    made = glossy(png([[(0, 0, 0, 255), (9, 9, 9, 0)]]), data_uri(QUARTERS), specularFactor=[1, 0.5, 0.25])
    made["materials"][0].update(alphaMode="MASK", emissiveFactor=[1, 0, 0], emissiveTexture={"index": 0})
    made.attributes["COLOR_0"] = made.accessor([(255, 9, 9, 200)] * 4, "B", normalized=True)
    return made


def varied():
    made = wall().paint(QUARTERS).require("ACME_new", "KHR_node_visibility")
    made["textures"][0]["extensions"] = {"EXT_texture_webp": {"source": 0},
                                         "KHR_texture_basisu": {"source": 0}}
    shared = {"POSITION": made.accessor([(x, y, z) for z in (0, 1) for x, y in CORNERS], "b")}
    made["meshes"][0]["primitives"] += [
        {"attributes": shared, "mode": 5, "targets": [shared, {}]},
        {"attributes": shared, "mode": 6, "indices": made.accessor([7, 5, 2, 1], "B")}]
    made["nodes"] = [{"mesh": 0, "children": [1], "name": "T\u00fcr\n",
                      "scale": [1e-2, -2.5, 0.30000000000000004]},
                     {"mesh": 0, "extensions": {"KHR_node_visibility": {"visible": False}, "ACME_new": {}}}]
    made["nodes"][0].update({f"k{i}": [None] for i in range(30)}, skin=None, extras="\U0001f600\ud83d")
    copies = {"TRANSLATION": made.accessor([(0, 0, 0), (3, 0, 0)])}
    made["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": copies}}
    return made.animate("", 0, "weights", [0, 1], [0, 0, 1, 1])


def samples():
    return {"gltf/packed.glb": packed().binary(), "gltf/shiny.glb": shiny().binary(),
            "gltf/varied.gltf": varied().text()}
