// Prints as JSON what CesiumJS makes of a .glb's property table, or its frame for each LONGITUDE,LATITUDE,HEIGHT,HEADING.
import { readFileSync } from "node:fs";
import { Cartesian3, HeadingPitchRoll, Matrix4, MetadataSchema, Transforms, parseGlb, parseStructuralMetadata } from "cesium";

function rows(path) {
  const gltf = parseGlb(new Uint8Array(readFileSync(path)));
  const buffer = gltf.buffers[0].extras._pipeline.source;
  const bufferViews = gltf.bufferViews.map((view) => buffer.subarray(view.byteOffset, view.byteOffset + view.byteLength));
  const extension = gltf.extensions.EXT_structural_metadata;
  const schema = MetadataSchema.fromJson(extension.schema);
  const table = parseStructuralMetadata({ extension, schema, bufferViews }).getPropertyTable(0);
  return Array.from({ length: table.count }, (_, row) => [table.getProperty(row, "id"), table.getProperty(row, "name")]);
}

function frame(text) {
  const [longitude, latitude, height, heading] = text.split(",").map(Number);
  const origin = Cartesian3.fromDegrees(longitude, latitude, height);
  return Matrix4.toArray(Transforms.headingPitchRollToFixedFrame(origin, HeadingPitchRoll.fromDegrees(heading, 0, 0)));
}

console.log(JSON.stringify(process.argv.slice(2).map((text) => (text.endsWith(".glb") ? rows : frame)(text))));
