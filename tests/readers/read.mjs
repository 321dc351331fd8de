// Opens a .binvox, .schem or .glb with other people's readers, and prints what they found as JSON.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { extname } from "node:path";
import { gunzipSync } from "node:zlib";

const require = createRequire(import.meta.url);

async function binvox(bytes) {
  const { Parser } = require("binvox");
  const { dimension, translate, scale, voxels } = new Parser().parse(new Uint8Array(bytes).buffer);
  return { size: Object.values(dimension), translate: Object.values(translate), scale,
           cells: voxels.map(({ x, y, z }) => [x, y, z]) };
}

async function schem(bytes) {
  const { decode } = await import("@enginehub/nbt-ts");
  const { loadSchematic } = require("@enginehub/schematicjs");
  const { name, value } = decode(gunzipSync(bytes), { useMaps: true });
  const schematic = loadSchematic(value);
  const cells = [];
  for (const place of schematic) {
    const block = schematic.getBlock(place);
    if (block && block.type !== "air") cells.push([place.x, place.y, place.z, block.type, block.properties]);
  }
  return { root: name, version: Number(value.get("Version")), palette_max: Number(value.get("PaletteMax")),
           palette: [...value.get("Palette").keys()],
           size: [schematic.width, schematic.height, schematic.length], cells };
}

async function glb(bytes) {
  const { Vector3 } = await import("three");
  const { GLTFLoader } = await import("three/addons/loaders/GLTFLoader.js");
  const { issues } = await require("gltf-validator").validateBytes(new Uint8Array(bytes));
  const { scene } = await new GLTFLoader().parseAsync(new Uint8Array(bytes).buffer, "");
  scene.updateMatrixWorld();
  const corners = [];
  const ids = [];
  scene.traverse(({ geometry, material, matrixWorld }) => {
    for (const index of geometry?.index.array ?? []) {
      const { position, normal, color, _feature_id_0 } = geometry.attributes;
      if (_feature_id_0) ids.push(_feature_id_0.getX(index));
      corners.push([...new Vector3().fromBufferAttribute(position, index).applyMatrix4(matrixWorld),
                    ...new Vector3().fromBufferAttribute(normal, index),
                    color.getX(index), color.getY(index), color.getZ(index),
                    material.transparent ? color.getW(index) : 1]);
    }
  });
  return { issues: issues.messages, corners, ids };
}

const path = process.argv[2];
console.log(JSON.stringify(await { binvox, schem, glb }[extname(path).slice(1)](readFileSync(path))));
