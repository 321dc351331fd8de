"""Small IFC and COLLADA files, for the tests and as the fuzzer's samples."""
import io
import zipfile

from harness import png

# Each ends in the unit #9.
UNITS = {
    "m": "#9=IFCSIUNIT(*,.LENGTHUNIT.,$,.METRE.);",
    "mm": "#9=IFCSIUNIT(*,.LENGTHUNIT.,.MILLI.,.METRE.);",
    "dm": "#9=IFCSIUNIT(*,.LENGTHUNIT.,.DECI.,.METRE.);",
    "ft": """#90=IFCSIUNIT(*,.LENGTHUNIT.,$,.METRE.);\n#91=IFCMEASUREWITHUNIT(IFCRATIOMEASURE(0.3048),#90);
#9=IFCCONVERSIONBASEDUNIT(#10,.LENGTHUNIT.,'FOOT',#91);""",
    "in": """#90=IFCSIUNIT(*,.LENGTHUNIT.,.MILLI.,.METRE.);
#91=IFCMEASUREWITHUNIT(IFCLENGTHMEASURE(2.54E1),#90);
#9=IFCCONVERSIONBASEDUNIT(#10,.LENGTHUNIT.,'Zoll',#91);""",
    "yd": """#90=IFCSIUNIT(*,.LENGTHUNIT.,$,.METRE.);\n#91=IFCMEASUREWITHUNIT(IFCRATIOMEASURE(0.3048),#90);
#92=IFCCONVERSIONBASEDUNIT(#10,.LENGTHUNIT.,'FOOT',#91);\n#93=IFCMEASUREWITHUNIT(IFCRATIOMEASURE(3.),#92);
#9=IFCCONVERSIONBASEDUNIT(#10,.LENGTHUNIT.,'YARD',#93);"""}
METRES = {"m": 1, "mm": 0.001, "dm": 0.1, "ft": 0.3048, "in": 0.0254, "yd": 0.9144}
WALL_NAME = r"S\X2\00FC\X0\d wall, ''A''"


def guid(number):
    return f"0{number:021}"


def box(number, x, size=(1, 2, 4)):
    """A placement #N3, in the storey, and a body #N8 that reaches from there by that size."""
    width, depth, height = map(float, size)
    return f"""#{number}0=IFCCARTESIANPOINT(({float(x)},0.,0.));
#{number}1=IFCAXIS2PLACEMENT3D(#{number}0,$,$);\n#{number}3=IFCLOCALPLACEMENT(#17,#{number}1);
#{number}2=IFCCARTESIANPOINT(({width / 2},{depth / 2}));\n#{number}9=IFCAXIS2PLACEMENT2D(#{number}2,$);
#{number}4=IFCRECTANGLEPROFILEDEF(.AREA.,$,#{number}9,{width},{depth});
#{number}5=IFCEXTRUDEDAREASOLID(#{number}4,#7,#11,{height});
#{number}6=IFCSHAPEREPRESENTATION(#8,'Body','SweptSolid',(#{number}5));
#{number}8=IFCPRODUCTDEFINITIONSHAPE($,$,(#{number}6));
"""


def ifc(unit="m", schema="IFC2X3", site=(0, 0), more="", contained="#40"):
    """A red wall of 1 x 2 x 4 in a storey. `more` has further entities."""
    predefined = "" if schema == "IFC2X3" else ",$"
    return f"""ISO-10303-21;\nHEADER;\nFILE_DESCRIPTION((''),'2;1');\nFILE_NAME('','',(''),(''),'','','');
FILE_SCHEMA(('{schema}'));\nENDSEC;\nDATA;\n#1=IFCORGANIZATION($,'o',$,$,$);\n#2=IFCPERSON($,'p',$,$,$,$,$,$);
#3=IFCPERSONANDORGANIZATION(#2,#1,$);\n#4=IFCAPPLICATION(#1,'1','a','a');
#5=IFCOWNERHISTORY(#3,#4,$,.NOCHANGE.,$,$,$,0);\n#6=IFCCARTESIANPOINT((0.,0.,0.));
#7=IFCAXIS2PLACEMENT3D(#6,$,$);\n#8=IFCGEOMETRICREPRESENTATIONCONTEXT($,'Model',3,1.E-05,#7,$);
#10=IFCDIMENSIONALEXPONENTS(1,0,0,0,0,0,0);\n#11=IFCDIRECTION((0.,0.,1.));\n{UNITS[unit]}
#12=IFCSIUNIT(*,.AREAUNIT.,.CENTI.,.SQUARE_METRE.);\n#13=IFCUNITASSIGNMENT((#12,#9));
#14=IFCPROJECT('{guid(14)}',#5,'p',$,$,$,$,(#8),#13);
#15=IFCCARTESIANPOINT(({float(site[0])},{float(site[1])},0.));\n#16=IFCAXIS2PLACEMENT3D(#15,$,$);
#17=IFCLOCALPLACEMENT($,#16);\n#18=IFCSITE('{guid(18)}',#5,$,$,$,#17,$,$,.ELEMENT.,$,$,$,$,$);
#19=IFCRELAGGREGATES('{guid(19)}',#5,$,$,#14,(#18));
#20=IFCBUILDINGSTOREY('{guid(20)}',#5,'Level 1',$,$,#17,$,$,.ELEMENT.,0.);
#21=IFCRELAGGREGATES('{guid(21)}',#5,$,$,#18,(#20));\n#30=IFCCOLOURRGB($,1.,0.,0.);
#31=IFCSURFACESTYLERENDERING(#30,0.,$,$,$,$,$,$,.FLAT.);\n#32=IFCSURFACESTYLE('Red brick',.BOTH.,(#31));
{"#33=IFCPRESENTATIONSTYLEASSIGNMENT((#32));" if schema == "IFC2X3" else ""}
#34=IFCSTYLEDITEM(#105,(#{33 if schema == "IFC2X3" else 32}),$);\n{box(10, 0)}
#40=IFCWALLSTANDARDCASE('{guid(40)}',#5,'{WALL_NAME}',$,$,#103,#108,${predefined});\n{more}
#41=IFCRELCONTAINEDINSPATIALSTRUCTURE('{guid(41)}',#5,$,$,({contained}),#20);\nENDSEC;\nEND-ISO-10303-21;
"""


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return data.getvalue()


def source(name, values, params):
    numbers = " ".join(str(number) for value in values for number in value)
    listed = "".join(f'<param name="{param}" type="float"/>' for param in params)
    return (f'<source id="{name}"><float_array id="{name}-a" count="{len(values) * len(params)}">{numbers}'
            f'</float_array><technique_common><accessor source="#{name}-a" count="{len(values)}" '
            f'stride="{len(params)}">{listed}</accessor></technique_common></source>')


SQUARE = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
UVS = source("uv", [point[:2] for point in SQUARE], "ST")
UV_INPUT = '<input semantic="TEXCOORD" source="#uv" offset="0" set="0"/>'
TEXTURE = '<texture texture="sampler" texcoord="UV"/>'
RED_COLOUR = "<diffuse><color>1 0 0 1</color></diffuse>"


def collada(shading=RED_COLOUR, image='<image id="picture"><init_from>a.png</init_from></image>',
            points=SQUARE, indices="0 1 2 0 2 3", triangles=2, sources=UVS, inputs=UV_INPUT, uv_set=0,
            libraries="", in_node="", nodes="", version="1.4.1"):
    """A square wall. Each argument replaces or adds the part that it names."""
    sampler = ('<newparam sid="surface"><surface type="2D"><init_from>picture</init_from></surface>'
               '</newparam><newparam sid="sampler"><sampler2D><source>surface</source></sampler2D></newparam>'
               if version == "1.4.1" else
               '<newparam sid="sampler"><sampler2D><instance_image url="#picture"/></sampler2D></newparam>')
    return f"""<?xml version="1.0" encoding="utf-8"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="{version}">
<asset><contributor><author>a</author></contributor><unit meter="1"/><up_axis>Y_UP</up_axis></asset>
<library_images>{image}</library_images><library_effects><effect id="effect"><profile_COMMON>{sampler}
<technique sid="t"><phong>{shading}</phong></technique></profile_COMMON></effect></library_effects>
<library_materials><material id="paint"><instance_effect url="#effect"/></material></library_materials>
<library_geometries><geometry id="square"><mesh>{source("points", points, "XYZ")}{sources}
<vertices id="vertices"><input semantic="POSITION" source="#points"/></vertices>
<triangles count="{triangles}" material="m"><input semantic="VERTEX" source="#vertices" offset="0"/>{inputs}
<p>{indices}</p></triangles></mesh></geometry></library_geometries>{libraries}
<library_visual_scenes><visual_scene id="scene"><node id="wall">{in_node}<instance_geometry url="#square">
<bind_material><technique_common><instance_material symbol="m" target="#paint">
<bind_vertex_input semantic="UV" input_semantic="TEXCOORD" input_set="{uv_set}"/></instance_material>
</technique_common></bind_material></instance_geometry></node>{nodes}</visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#scene"/></scene></COLLADA>"""


CAMERAS = """<library_cameras><camera id="c" name="c"><optics><technique_common><perspective><xfov>40</xfov>
</perspective></technique_common></optics></camera></library_cameras><library_lights><light id="l">
<technique_common><point><color>1 1 1</color></point></technique_common></light></library_lights>"""
SLIDE = f"""<library_animations><animation id="slide">{source("times", [(0,), (1,)], ["TIME"])}
{source("places", [(0,), (3,)], "X")}<sampler id="s"><input semantic="INPUT" source="#times"/>
<input semantic="OUTPUT" source="#places"/></sampler><channel source="#s" target="wall/move.X"/></animation>
</library_animations>"""
MOVE = '<translate sid="move">0 0 0</translate>'


def samples():
    more_inputs = ('<input semantic="NORMAL" source="#points" offset="0"/>'
                   '<input semantic="TEXCOORD" source="#uv" offset="0" set="3"/>')
    embedded = f'<image id="picture"><data>{png([[(0, 0, 255)]]).hex()}</data></image><image id="none"/>'
    escapes = "/* a; b */ " + box(11, 2) + rf"#50=ifcSlab('{guid(50)}',#5,'\S\d\X\E4\X4\0001F600\X0\ it's',"
    return {
        "ifc/yards.ifc": ifc("yd", more=escapes + "\n$,$,#113,#118,$,$);", contained="#40,#50"),
        "ifc/inches.ifc": zipped({"a.ifc": ifc("in")}),
        "dae/wall.dae": collada(f"<diffuse>{TEXTURE}</diffuse><transparency><float>1</float></transparency>",
                                embedded, inputs=UV_INPUT + more_inputs, libraries=CAMERAS + SLIDE,
                                in_node=MOVE + '<instance_camera url="#c"/><extra/>')}
