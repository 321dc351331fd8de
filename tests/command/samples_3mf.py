"""Small 3MF files that touch every feature. Most are stored, so that a changed byte changes their XML."""
from zipfile import ZIP_STORED

import threemf as mf
from harness import QUARTERS

DISPLAYS = """<m:pbmetallicdisplayproperties id="20"><m:pbmetallic metallicness="1" roughness="0.2"/>
</m:pbmetallicdisplayproperties><m:pbspeculardisplayproperties id="21">
<m:pbspecular specularcolor="#C08040" glossiness="0.5"/></m:pbspeculardisplayproperties>
<m:translucentdisplayproperties id="22"><m:translucent attenuation="20 5 60"/>
</m:translucentdisplayproperties>
<m:pbmetallictexturedisplayproperties id="23" metallictextureid="105" roughnesstextureid="105"/>
<m:pbspeculartexturedisplayproperties id="24" speculartextureid="105" glossinesstextureid="106"/>"""


def materials():
    groups = [DISPLAYS, mf.bases(2, "#FF0000", "#00FF0080", attributes='displaypropertiesid="22"'),
              mf.colours(3, "#FF0000", "#00FF00", "#0000FF80", "#FFFFFF"),
              mf.colours(4, "#101010", "#202020", "#303030", attributes='displaypropertiesid="21"'),
              mf.texture(5, "/3D/a.png", style="mirror", attributes='displaypropertiesid="23"'),
              mf.texture(6, "a.png", [(-1, 0), (2, 0), (2, 1), (0, 1)], "none", 'displaypropertiesid="24"'),
              '<m:compositematerials id="7" matid="2" matindices="0 1" displaypropertiesid="20">'
              '<m:composite values="0.2 0.8"/></m:compositematerials>',
              mf.layers(8, "2 3", "1 {0}"), mf.layers(9, "3 5", "1 {0}", "multiply"),
              mf.layers(10, "7 5 6", "0 {0} {0}", "mix mix")]
    extras = [f'pid="{group}" p1="0" p2="1" p3="2"' for group in range(2, 11)]
    box = mf.cube(1, 'pid="2" pindex="1" name="box"', extras)
    return mf.model("".join(groups) + box, attributes='unit="inch"')


def bambu():
    parts = [mf.settings("part", 'id="1" subtype="normal_part"', name="body", extruder=2),
             mf.settings("part", 'id="2" subtype="negative_part"', name="hole")]
    paint = ['paint_color="4"', 'paint_color="0C80C443"', 'paint_color="481"', 'paint_color="0C486"']
    root = mf.model(mf.assembly(3, 'p:path="/3D/a.model" objectid="1"', 'p:path="/3D/a.model" objectid="2"'),
                    f'<item objectid="3" {mf.moved(1, 2, 3)}/>', 'requiredextensions="p"')
    return root, {"3D/a.model": mf.model(mf.cube(1, "", paint) + mf.cube(2, 'type="other"'), ""),
                  "Metadata/custom_gcode_per_layer.xml": '<a><layer type="2"/></a>',
                  **mf.bambu(mf.settings("object", 'id="3"', "".join(parts), name="thing", extruder=1))}


def prusa():
    volumes = [mf.settings("volume", 'firstid="0" lastid="11"', name="body", extruder=3),
               mf.settings("volume", 'firstid="12" lastid="23"', volume_type="ParameterModifier")]
    cura = '<metadatagroup><metadata name="cura:infill_mesh">True</metadata></metadatagroup>'
    lattice = mf.mesh(mf.WALL_POINTS, mf.WALL_FACES, inside="<b:beamlattice/>")
    root = mf.model(mf.thing(mf.cubes_in_a_row(2)) + mf.thing(cura + lattice, 2),
                    '<item objectid="1"/><item objectid="2"/>')
    return root, mf.prusa(mf.settings("object", 'id="1"', "".join(volumes)))


def metal():
    display = ('<m:pbmetallicdisplayproperties id="2"><m:pbmetallic name="a" metallicness="0.75" '
               'roughness="0.25"/></m:pbmetallicdisplayproperties>')
    base = mf.bases(3, "#FF0000", attributes='displaypropertiesid="2"')
    return mf.model(display + base + mf.cube(1, 'pid="3" pindex="0"'))


def samples():
    return {"3mf/cube.3mf": mf.package(mf.model(mf.cube())),
            "3mf/materials.3mf": mf.package(materials(), {"3D/a.png": QUARTERS}, ZIP_STORED),
            "3mf/metal.3mf": mf.package(metal()),
            "3mf/bambu.3mf": mf.package(*bambu(), ZIP_STORED),
            "3mf/prusa.3mf": mf.package(*prusa(), ZIP_STORED)}
