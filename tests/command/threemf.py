"""Writing small 3MF files."""
import zipfile

from archives import zipped

SCHEMAS = "http://schemas.microsoft.com/3dmanufacturing"
NAMESPACES = " ".join(f'xmlns{prefix}="{SCHEMAS}/{path}"' for prefix, path in [
    ("", "core/2015/02"), (":m", "material/2015/02"), (":p", "production/2015/06"),
    (":b", "beamlattice/2017/02"), (":s", "slice/2015/07"), (":t", "trianglesets/2021/07")])
ROOT = "3D/3dmodel.model"
CUBE_POINTS = [(x, y, z) for z in (0, 1) for y in (0, 1) for x in (0, 1)]
CUBE_FACES = [(0, 2, 3), (0, 3, 1), (4, 5, 7), (4, 7, 6), (0, 1, 5), (0, 5, 4),
              (2, 6, 7), (2, 7, 3), (0, 4, 6), (0, 6, 2), (1, 3, 7), (1, 7, 5)]
# A square that stands upright, with its corners counterclockwise from the bottom left.
WALL_POINTS = [(0, 0, 0), (1, 0, 0), (1, 0, 1), (0, 0, 1)]
WALL_FACES = [(0, 1, 2), (0, 2, 3)]
SQUARE = [(0, 0), (1, 0), (1, 1), (0, 1)]


def relationships(target):
    return (f'<Relationships><Relationship Id="r" Target="{target}" '
            f'Type="{SCHEMAS}/2013/01/3dmodel"/></Relationships>')


def model(resources, build='<item objectid="1"/>', attributes=""):
    return (f'<?xml version="1.0"?>\n<model {NAMESPACES} {attributes}>\n'
            f"<resources>{resources}</resources>\n<build>{build}</build></model>")


def package(text, members=None, method=zipfile.ZIP_DEFLATED):
    """`text` is the root part."""
    return zipped({"_rels/.rels": relationships("/" + ROOT), ROOT: text, **(members or {})}, method)


def mesh(points, faces, extras=(), inside=""):
    """`extras` has more attributes for the first triangles."""
    extras = [*extras, *[""] * len(faces)]
    vertices = "".join(f'<vertex x="{x}" y="{y}" z="{z}"/>' for x, y, z in points)
    triangles = "".join(f'<triangle v1="{a}" v2="{b}" v3="{c}" {extra}/>'
                        for (a, b, c), extra in zip(faces, extras))
    return f"<mesh><vertices>{vertices}</vertices><triangles>{triangles}</triangles>{inside}</mesh>"


def thing(content, number=1, attributes=""):
    return f'<object id="{number}" {attributes}>{content}</object>'


def cube(number=1, attributes="", extras=()):
    return thing(mesh(CUBE_POINTS, CUBE_FACES, extras), number, attributes)


def wall(group, number=1):
    """Its four corners have the group's first four entries."""
    extras = [f'pid="{group}" p1="{a}" p2="{b}" p3="{c}"' for a, b, c in WALL_FACES]
    return thing(mesh(WALL_POINTS, WALL_FACES, extras), number)


def cubes_in_a_row(count):
    """One mesh, with a gap of one cube after each."""
    return mesh([(x + 2 * i, y, z) for i in range(count) for x, y, z in CUBE_POINTS],
                [[corner + 8 * i for corner in face] for i in range(count) for face in CUBE_FACES])


def moved(x=0, y=0, z=0):
    return f'transform="1 0 0 0 1 0 0 0 1 {x} {y} {z}"'


def assembly(number, *components):
    entries = "".join(f"<component {text}/>" for text in components)
    return thing(f"<components>{entries}</components>", number)


def bases(number, *colours, attributes=""):
    entries = "".join(f'<base name="base {i}" displaycolor="{colour}"/>' for i, colour in enumerate(colours))
    return f'<basematerials id="{number}" {attributes}>{entries}</basematerials>'


def colours(number, *values, attributes=""):
    entries = "".join(f'<m:color color="{value}"/>' for value in values)
    return f'<m:colorgroup id="{number}" {attributes}>{entries}</m:colorgroup>'


def texture(number, path, uvs=SQUARE, style="wrap", attributes=""):
    """The group has that number, and its image 100 more."""
    entries = "".join(f'<m:tex2coord u="{u}" v="{v}"/>' for u, v in uvs)
    return (f'<m:texture2d id="{number + 100}" path="{path}" contenttype="image/png" tilestyleu="{style}"/>'
            f'<m:texture2dgroup id="{number}" texid="{number + 100}" {attributes}>'
            f"{entries}</m:texture2dgroup>")


def layers(number, groups, entries, methods=""):
    """`entries` is a pattern, in which {0} is the corner's number."""
    multis = "".join(f'<m:multi pindices="{entries.format(corner)}"/>' for corner in range(4))
    return (f'<m:multiproperties id="{number}" pids="{groups}" blendmethods="{methods}">'
            f"{multis}</m:multiproperties>")


def settings(tag, attributes, inside="", **values):
    """An element of a slicer's settings."""
    entries = "".join(f'<metadata key="{key}" value="{value}"/>' for key, value in values.items())
    return f"<{tag} {attributes}>{entries}{inside}</{tag}>"


def bambu(objects="", filaments='"#FF0000", "#00FF00", "#0000FF"'):
    return {"Metadata/model_settings.config": f"<config>{objects}</config>",
            "Metadata/project_settings.config": f'{{"filament_colour": [{filaments}]}}'}


def prusa(objects=""):
    """Its filaments are red, green and blue too."""
    return {"Metadata/Slic3r_PE_model.config": f"<config>{objects}</config>",
            "Metadata/Slic3r_PE.config":
            '; extruder_colour = "";#00FF00;""\n; filament_colour = #FF0000;#FFFFFF;#0000FF\n'}
