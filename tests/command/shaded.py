"""Made-up values for every shading channel, to add to a .svoz."""
import math

from svoz import Svoz


def normal_at(cell):
    """Turns slowly along x and z, and jumps every few cells of y."""
    x, y, z = cell
    vector = (math.sin(x / 70) * (-1) ** (y // 5), 0.3 + math.cos(z / 60), math.cos(x / 70) - 0.5)
    return tuple(round(127 * part / math.hypot(*vector)) for part in vector)


VALUE_AT = {"normal": normal_at, "metallic": lambda cell: 255 * (cell[0] // 3 % 2),
            "roughness": lambda cell: (7 * cell[1] + cell[2] // 8) % 256,
            "emission": lambda cell: tuple((step * along + 3) % 256 for step, along in zip((9, 5, 31), cell))}


def shaded(path, **others):
    """The file with all four channels. A keyword replaces a channel's function; None leaves it out."""
    file = Svoz.parse(path.read_bytes())
    for name, value_at in {**VALUE_AT, **others}.items():
        if value_at:
            file.add_channel(name, value_at)
    return file
