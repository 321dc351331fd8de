"""Samples of STL, OBJ, MTL, PLY and OFF. None that is cut short can pass for a whole one, but OBJ and MTL."""
from harness import RED, WALL
from test_ply import FORMATS, INDICES, MATERIALS, RGB, off, triangles
from test_stl import PLAIN, facet, solid, triangle_at

CONCAVE = facet("4 0 0", "4,0 1 0", "1.0, 1.0, 0", "1 4D0 0", "0 4.0E+00-0.0E+00", "0 0 0",
                normal="normal nan")
SOLIDS = ("\ufeff# a comment\n" + solid("empty\0\0") + "solid first part\r\ncolor 1 0.4 0\n" + CONCAVE
          + "SOLID\n" + triangle_at(5).upper() + "end solid")
LIBRARY = """# Blender 4.2.0 MTL File: 'None'\nnewmtl paint\nKd 1 0.2 0\nNs 250\nKe 2 1 0\nPm 1\nPr 0.5
map_Pm -imfchan b metal.png\nmap_Pr rough.png\nmap_Ke -s 2 2 glow.png\n\x1a"""
WHITE_WALL = (WALL.replace("wall.mtl", "../materials/paints.mtl").replace(" 0\nv", " 0 1 1 1\nv", 4)
              + "vn 0 0 1\nvn nan\nf 1//1 2//9 3//x\n\0\n")


def samples():
    text, little, big = FORMATS
    glass = ("material", [*RGB, "float opacity"], [(*RED, 0.5)])
    return {
        "stl/text.stl": PLAIN[:PLAIN.rindex(" part")], "stl/solids.stl": SOLIDS,
        "obj/white.obj": WHITE_WALL, "mtl/blender.mtl": LIBRARY,
        "ply/materials.ply": triangles(little, MATERIALS, on_faces=INDICES),
        "ply/vertex-materials.ply": triangles(big, MATERIALS, on_vertices=INDICES, materials_first=True),
        "ply/glass.ply": triangles(text, glass, materials_first=True),
        "off/vertices.off": off(("255 0 0", "0 255 0 255", "0 0 9"), ("7", "", "")).rstrip(),
        "off/scales.off": off(("0 0 -1 0 1",) * 3, ("255 0 0 9", "0 .4 1", "1 1 0"), "STNOFF")}
