"""FBX files that touch every part of the reader, for the fuzzer and the truncation tests."""
from fbx import AUTOMATIC, CONSTANT, CUBIC, TICKS, Array, Letter, Scene, layer, record, shape_fields
from harness import QUARTERS

L_SHAPE = [(2, 1, 0), (1, 1, 0), (1, 2, 0), (0, 2, 0), (0, 0, 0), (2, 0, 0)]


def shading():
    return [layer("Normal", "ByPolygon", [(0, 0, 1)] * 6), layer("Tangent", "AllSame", [(1, 0, 0)]),
            layer("Binormal", "AllSame", [(0, 1, 0)]), layer("Color", "ByVertice", [(1, 0.5, 0, 1)] * 8),
            layer("UV", "ByPolygonVertex", [(0, 0), (1, 0), (1, 1), (0, 1)], [0, 1, 2, 3] * 6, "map"),
            layer("Material", "ByPolygon", [0, 1] * 3)]


def still(version):
    scene = Scene(version, UpAxis=2, FrontAxis=1, FrontAxisSign=-1, UnitScaleFactor=2.54)
    scene.template("Model", {"InheritType": 0})
    levels = scene.model("levels", {"Lcl Scaling": (1, 2, 1), "PreRotation": (0, 30, 0)}, subtype="LodGroup")
    model, geometry = scene.box("near", {"GeometricScaling": (-1, 1, 1), "RotationOrder": 4}, levels,
                                layers=shading())
    scene.connect(geometry, scene.model("far", parent=levels))
    scene.mesh("floor", L_SHAPE, [range(6)], {"Visibility": 1.0})
    plain = scene.material(model, "plain", {"DiffuseColor": (1, 0, 0), "Opacity": 0.5})
    layers = scene.add("LayeredTexture", "layers", "", None, [record("BlendModes", 2)], plain, "DiffuseColor")
    scene.texture(layers, None, "a.png", {"UVSet": "map", "Rotation": (0, 0, 90)}, QUARTERS)
    scene.material(model, "metal", {"Maya|baseColor": (0, 1, 0), "Maya|metalness": 1.0})
    return scene


def moving(version):
    scene = Scene(version, "Maya")
    upper = scene.model("upper", subtype="LimbNode")
    lower = scene.model("lower", {"InheritType": 2, "RotationPivot": (0, 1, 0)}, upper, "LimbNode")
    _, geometry = scene.box("arm")
    method = [record("SkinningType", "Blend"), record("Indexes", Array("i", [2])),
              record("BlendWeights", Array("d", [0.5]))]
    scene.skin(geometry, [(upper, (0, 0, 0), {0: 1, 2: 0.5}), (lower, (0, 1, 0), {2: 0.5, 3: 1})], method)
    channel = scene.shapes(geometry, 30.0, {50: {7: (1, 0, 0)}, 100: {7: (0, 1, 0)}})
    stack, base = scene.stack("wave", 0, 3)
    repeat = record("Post-Extrapolation", children=[record("Type", Letter("M")), record("Repetition", 2)])
    scene.animate(base, upper, "Lcl Scaling", CUBIC, (1, 0), Y={0: 1, 1: 2})
    scene.animate(base, channel, "DeformPercent", CONSTANT, fields=[repeat], DeformPercent={0: 0, 1: 80})
    over = scene.add("AnimationLayer", "over", values={"Weight": 50.0}, target=stack)
    scene.animate(over, lower, "Lcl Rotation", AUTOMATIC, Z={0: 0, 1: 40, 2: 60})
    return scene


def old():
    scene = Scene(6100)
    extras = [*shading(), layer("Texture", "AllSame", [0]),
              record("Shape", "bulge", children=shape_fields({7: (1, 0, 0)}))]
    model, _ = scene.box("box", {"bulge": 50.0}, layers=extras)
    scene.material(model, "plain", {"Diffuse": (1, 0, 0)})
    scene.texture(model, None, "a.png", content=QUARTERS)
    scene.old_take("slide", model, ["Transform", "T", "X"], 0, 0.0, Letter("U"), Letter("s"), 1.0, 0.0,
                   Letter("r"), 0.5,
                   TICKS, 2.0, Letter("C"), Letter("n"), 2 * TICKS, 3.0, Letter("L"))
    return scene


def samples():
    return {"fbx/still-text.fbx": still(7400).text(), "fbx/still.fbx": still(7400).binary(),
            "fbx/moving-text.fbx": moving(7500).text(), "fbx/moving.fbx": moving(7500).binary(),
            "fbx/big-endian.fbx": still(7100).binary(">"),
            "fbx/old-text.fbx": old().text(), "fbx/old.fbx": old().binary()}
